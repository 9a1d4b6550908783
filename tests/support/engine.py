"""A UGI engine for `ttt` that plays the first empty cell, and behaves as its argument says."""

import os
import sys
import time

behaviour, played = sys.argv[1], []
for line in sys.stdin:
    if log := os.environ.get("ENGINE_LOG"):
        with open(log, "a") as file:
            file.write(line)
    command, *words = line.split()
    if command == "quit":
        break
    if command == "position":
        played = words
    elif command in ("ugi", "isready"):
        print("ugiok" if command == "ugi" else "readyok", flush=True)
    elif command == ("stop" if behaviour == "endless" else "go"):
        if behaviour == "complain":
            sys.exit(f"thinking\n\x1b[2Jno licence for {os.environ.get('KEY')} {sys.argv[2:]}\n")
        if behaviour == "slow":
            time.sleep(0.3)
        cells = (column + row for row in "123" for column in "abc")
        print("bestmove", next(cell for cell in cells if cell not in played), flush=True)
