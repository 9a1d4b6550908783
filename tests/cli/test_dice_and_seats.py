"""The commands that face a person, in games with luck, with one or three players, and scores."""

import csv
import io
import json
import re
from xml.etree import ElementTree

import pytest

import tictac
from tests.support.common import GAME_2048, ROOT
from tictac.agents.ugi_server import serve
from tictac.arena.review import review
from tictac.core.survey import random_games
from tictac_cli.web.app import create_app
from tictac_cli.web.roster import Roster

PIG = f"py:{ROOT}/examples/pig.py:Pig(goal=10,seats=3)"
PURSES = f"py:{__file__}:Purses"


class Purses(tictac.Rules):
    """Each takes a purse."""

    name, move_count, players, coins = "purses", 3, ("Ann", "Bob"), (1000, 990, 100)

    def start(self):
        return ()

    def turn(self, state):
        return self.players[len(state) % 2]

    def legal_moves(self, state):
        return [move for move in range(3) if move not in state]

    def play(self, state, move):
        return (*state, move)

    def outcome(self, state):
        return "over" if len(state) == 2 else None

    def returns(self, state):
        return [*(self.coins[move] for move in state), 0, 0][:2]

    def planes(self, state):
        return [move in state for move in range(3)] + [len(state)]

    def board(self, state):
        return ["".join("X" if move in state else "." for move in range(3))]


def rows_of(text):
    return list(map(json.loads, text.splitlines()))


def test_a_person_takes_any_seat_and_a_seed_fixes_the_game(run):
    def play(seed):
        return run("play", "random", "--game", PIG, "--as", "BLUE", "--seed", seed, stdin=typed)[1]

    typed = "roll\n" * 50
    said = play(0)
    assert said == play(0) != play(1)
    assert said.startswith("You are Blue, against random.")
    *positions, end = tictac.game(PIG).parse_all(said.split("Moves: ")[1])
    told = re.findall(r"(?m)^(\w+) (roll|play)s? \w+\.$", said)
    assert told == [
        ("You" if each.turn == "blue" else each.turn.title(), "roll" if each.chances() else "play")
        for each in positions
    ]
    assert ("You win!" if end.outcome == "blue" else "You lose.") in said
    assert end.caption() in said


@pytest.mark.parametrize(("game", "move"), [(PIG, "roll"), (GAME_2048, "left\nright")])
def test_undo_brings_no_other_roll(run, game, move):
    def moves(typed):
        return run("play", "greedy", "--game", game, "--seed", 3, stdin=typed)[1].split("Moves: ")[
            1
        ]

    assert moves(f"{move}\n") == moves(f"{move}\nundo\nundo\n" * 5 + f"{move}\n")


def test_a_game_for_one_is_played_with_the_agents_hints_and_ends_with_its_score(run):
    typed = "hint\n" + "left\nup\nright\ndown\n" * 300
    said = run("play", "greedy", "--game", GAME_2048, "--seed", 0, stdin=typed)[1]
    end = tictac.game(GAME_2048).parse(said.split("Moves: ")[1])
    assert re.match(r"You play alone, with hints from greedy\..*Hint: \w+\.", said, re.DOTALL)
    assert end.outcome
    assert f"{end.returns[0]:,g}.\n\nMoves: " in said


def test_analyze_gives_each_players_value_and_chooses_no_roll(run):
    status, said, _ = run("analyze", "minimax", "roll 4", "roll", "--game", PIG, "--json")
    choice, roll = rows_of(said)
    assert (status, roll["status"], roll["move"]) == (0, "a roll comes next", None)
    assert choice["values"] == pytest.approx([0.609, -0.223, -0.386], abs=1e-3)
    assert (choice["value"], choice["line"]) == (choice["values"][0], ["roll"])


def test_rolls_are_never_judged(run, tmp_path):
    moves = "roll 4 roll 1 roll 2 hold"
    rows = rows_of(run("analyze", "minimax", moves, "--game", PIG, "--each-move", "--json")[1])
    assert [(row["ply"], row["played"], row["verdict"]) for row in rows] == [
        (1, "roll", None),
        (3, "roll", None),
        (5, "roll", None),
        (7, "hold", "blunder"),
    ]
    record = {"format": 1, "game": "pig", "start": "start", "moves": moves.split()}
    (path := tmp_path / "games").write_text(json.dumps(record) + "\n")
    answers = rows_of(run("analyze", "minimax", "--file", path, "--game", PIG, "--json")[1])
    assert [row["position"] for row in answers] == [row["position"] for row in rows]


@pytest.mark.parametrize("analyst", ["minimax", "mcts,sims=20,seed=0"])
def test_verdicts_go_by_the_games_scale(analyst):
    game = tictac.game(PURSES)
    steps = [next(review(tictac.load(analyst, game), game.parse_all(move))) for move in "012"]
    assert [(round(step.cost), step.verdict) for step in steps] == [
        (0, None),
        (10, None),
        (900, "blunder"),
    ]


def test_tints_go_by_the_games_scale(run, tmp_path):
    run("analyze", "minimax", "--game", PURSES, "--svg", tmp_path / "a.svg")
    shapes = list(ElementTree.parse(tmp_path / "a.svg").getroot())
    high, _, low = (float(each.get("opacity")) for each in shapes if each.get("opacity"))
    assert 0.08 < low < 0.2 < high < 0.7


def test_moves_are_named_where_they_are_made(run):
    game = "openspiel:dots_and_boxes(num_rows=1,num_cols=1)"
    [row] = rows_of(run("analyze", "minimax", "--game", game, "--json")[1])
    assert [name[:2] for name in row["line"]] == ["P1", "P2", "P1", "P2"]
    [row] = rows_of(run("analyze", "mcts,sims=2", "e4", "--game", "openspiel:chess", "--json")[1])
    assert {"e5", "Nf6", row["square"]} <= row["scores"].keys()


def test_check_tells_each_players_wins_the_rolls_and_the_returns(run):
    found = tictac.check_game(PIG, 20)
    said = run("check", PIG, "--games", 20)[1]
    assert "Red won {}, Blue {} and Green {};".format(*found.wins) in said
    assert f"{found.rolls:.0%} of the plies are rolls." in said
    assert re.search(r"return was [\d.]+ for Ann and [\d.]+ for Bob\.", run("check", PURSES)[1])


def test_a_dataset_has_choices_with_their_returns_and_can_be_read_back(run, tmp_path):
    said = run("dataset", "--agent", "minimax", "--game", PIG, "--games", 5, "--openings", 0)[1]
    rows = list(csv.DictReader(io.StringIO(said)))
    for row in rows:
        has_won = tictac.game(PIG).parse(row["position"]).turn == row["outcome"]
        assert (row["move"] in ("roll", "hold"), row["result"]) == (True, ("-0.5", "1")[has_won])
    (path := tmp_path / "a.csv").write_text(said)
    answers = rows_of(run("analyze", "minimax", "--file", path, "--game", PIG, "--json")[1])
    assert [each["square"] for each in answers] == [row["move"] for row in rows]


def test_a_tables_player_column_knows_every_seat(run, tmp_path):
    (path := tmp_path / "a.csv").write_text("position,turn\nroll 1,Blue\nroll 1,green\n")
    complaint = run("analyze", "random", "--file", path, "--game", PIG)[2]
    assert "line 3: its player is Green, but Blue is to move" in complaint


def test_the_engine_knows_seats_by_number_and_never_rolls(monkeypatch):
    agent, said = tictac.load("random", PIG), []
    lines = ["position startpos moves roll", "go", "position startpos moves roll 1 roll 1"]
    lines += ["query p1turn", "query p3turn", "go p1time 1 p3time 2000", "uginewgame"]
    lines += ["position startpos moves roll 1 roll 1 roll 6 roll 6", "query result"]
    move, clocks = agent.move, []
    monkeypatch.setattr(agent, "move", lambda at, limits, _: clocks.append(limits) or move(at))
    serve(lambda: agent, lines, said.append)
    assert any("a roll comes next" in line for line in said)
    assert [line[9:] for line in said if "bestmove" in line] == ["none", "roll"]
    assert [line[9:] for line in said if "response" in line] == ["false", "true", "p3win"]
    assert clocks[1].ms == 100


def test_a_function_plays_any_seat_and_may_not_roll():
    position = tictac.game(PIG).parse("roll 1 roll 1 roll 5")
    assert tictac.load(lambda at: "hold" if at.turn == "green" else 0, PIG).move(position) == 1
    with pytest.raises(tictac.TictacError, match="moved illegally"):
        tictac.load(lambda _: "6", PIG).move(position)


@pytest.mark.parametrize("name", ["catch", "pig(winscore=4,players=3,horizon=6)"])
def test_openspiels_search_plays_for_its_own_seat(name):
    game = tictac.game(f"openspiel:{name}")
    agent, solver = tictac.load("openspiel,sims=500,seed=0", game), tictac.load("minimax", game)
    for position in (each for each in next(random_games(game))[:-1] if not each.chances()):
        best = solver.analyze(position)
        assert best.scores[agent.move(position)] == pytest.approx(best.value, abs=0.05)


def test_the_page_takes_any_two_names_and_a_score():
    client = create_app(Roster(["minimax"], PURSES)).test_client()
    shown = client.post("/api/game", json={"game": "purses", "moves": ["2", "0"]}).json
    assert ([each["turn"] for each in shown[:2]], shown[2]["outcome"]) == ([0, 1], 1)
    moves = client.post("/api/analysis", json={"game": "purses"}).json["moves"]
    assert (moves["0"]["score"], moves["2"]["verdict"]) == (1000, "blunder")


def test_the_page_names_the_agents_move_where_it_is_made():
    client = create_app(Roster(["random"], game := "openspiel:chess")).test_client()
    square = client.post("/api/move", json={"game": game, "opponent": "random"}).json
    assert re.fullmatch("N?[a-h][34]", square)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["play", "--game", PIG, "--as", "x"], "one of red, blue, green"),
        (["play", "openspiel", "--game", "openspiel:2048"], "pay nothing before their end"),
        (["analyze", "random", "2@a1 2@b1", "--each-move", "--game", GAME_2048], "needs the moves"),
    ],
)
def test_what_makes_no_sense_is_refused(run, arguments, cause):
    status, _, complaint = run(*arguments)
    assert (status, cause in complaint) == (2, True)
