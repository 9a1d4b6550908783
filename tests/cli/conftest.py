import io

import pytest

from tictac_cli import main


@pytest.fixture
def run(monkeypatch, capfd):
    """Runs the command line in this process. It returns the exit status, stdout and stderr."""
    monkeypatch.setattr(main, "_set_up_process", lambda: None)

    def run(*arguments, stdin=""):
        monkeypatch.setattr("sys.argv", ["tictac", *map(str, arguments)])
        monkeypatch.setattr("sys.stdin", io.StringIO(stdin))
        with pytest.raises(SystemExit) as end:
            main.main()
        return end.value.code, *capfd.readouterr()

    return run
