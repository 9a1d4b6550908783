"""Matches, tournaments and records with luck, with scores, and with one or three seats."""

import json
import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import tictac
from tests.support.common import PIG, cli_json
from tictac.arena import ratings
from tictac.store.record_files import claimed
from tictac.store.records import GameRecord, rules_digest

TWO, THREE = tictac.game(f"{PIG}(goal=10)"), tictac.game(f"{PIG}(goal=10,seats=3)")


class Bids(tictac.Rules):
    """Each in turn throws a die, and then scores it or scores 3."""

    name, move_count = "bids", 8

    def __init__(self, seats=1, turns=1, sign=1, max_plies=100_000):
        self.players, self.turns, self.sign = tuple("abc"[:seats]), turns * seats, sign
        self.max_plies = max_plies

    def start(self):
        return (0,) * len(self.players), 0, 0

    def turn(self, state):
        return self.players[state[1] % len(self.players)]

    def chances(self, state):
        return None if state[2] else dict.fromkeys(range(1, 7), 1 / 6)

    def legal_moves(self, state):
        return [0, 7]

    def play(self, state, move):
        scores, turn, die = list(state[0]), *state[1:]
        if not die:
            return state[0], turn, move
        scores[turn % len(scores)] += self.sign * (die if move else 3)
        return tuple(scores), turn + 1, 0

    def outcome(self, state):
        return "over" if state[1] == self.turns else None

    def returns(self, state):
        return state[0]

    def planes(self, state):
        return state[1:]


def first(position):
    assert not position.chances()
    return position.legal_moves()[0]


def last(position):
    return position.legal_moves()[-1]


def broken(position):
    raise ValueError


def recorded(path, game):
    return [GameRecord.from_line(line, tictac.game(game)) for line in path.read_text().splitlines()]


def rolls(record, seat):
    steps = zip(record.positions(), record.moves, strict=False)
    return [move for position, move in steps if position.chances() and position.seat == seat]


def test_a_round_turns_a_through_the_seats_with_the_same_rolls(tmp_path):
    result = tictac.match(first, last, 30, game=THREE, seed=0, record=tmp_path / "games")
    records = recorded(tmp_path / "games", THREE)
    assert [each.seats.index("first") for each in records] == [0, 1, 2] * 10
    assert {each.seats.count("last") for each in records} == {2}
    assert {each.place.terms.openings for each in records} == {0}
    for start in range(0, 30, 3):
        for seat in range(3):
            *others, longest = sorted((rolls(r, seat) for r in records[start : start + 3]), key=len)
            assert all(each == longest[: len(each)] for each in others)
    assert len({tuple(rolls(each, 0)) for each in records[::3]}) > 7
    winners = [THREE.players.index(each.outcome) for each in records]
    assert result.wins == sum(seat == number % 3 for number, seat in enumerate(winners))
    assert [seat.share for seat in result.seats] == [winners.count(at) / 30 for at in range(3)]
    assert (result.score, result.forfeits) == (result.wins / 30, (0, 0))
    assert result.mean_returns == pytest.approx(np.array([1, -0.5]) * (1.5 * result.score - 0.5))
    assert result.elo == pytest.approx(400 * math.log10(2 * result.wins / result.losses))
    assert "where equal players would get 33.3%" in str(result)


def test_the_dice_are_fair_and_owe_nothing_to_an_agents_seed(tmp_path):
    class Seer(tictac.Agent):
        def move(self, position, limits=None, stop=None):
            guesses.append(position.game.start().random_move(self.rng))
            return 0

    game, guesses = tictac.game(Bids()), []
    seer = Seer("seer", game)
    tictac.match(seer, seer, 600, seed=0, record=tmp_path / "games")
    faces = [each.moves[0] for each in recorded(tmp_path / "games", game)]
    assert faces[::2] == faces[1::2]
    assert all(70 < count < 130 for count in Counter(faces[::2]).values())
    assert np.mean(np.equal(faces, guesses)) == pytest.approx(1 / 6, abs=0.04)


def test_openings_count_choices_and_not_rolls(tmp_path):
    game = tictac.game(Bids(seats=2, turns=3))
    tictac.match(first, last, 20, game=game, openings=3, seed=0, record=tmp_path / "games")
    records = recorded(tmp_path / "games", game)
    for one, other in zip(records[::2], records[1::2], strict=True):
        assert one.moves[:7] == other.moves[:7]
        assert (one.moves[7], other.moves[7]) == (7, 0)


def test_jobs_roll_alike_and_the_json_has_shares(tmp_path):
    options = "--game", THREE.text, "--games", 7, "--seed", 1, "--jobs", 2
    [shown] = cli_json("match", "greedy", "random", *options, "--record", tmp_path / "2")
    result = tictac.match("greedy", "random", 7, game=THREE, seed=1, record=tmp_path / "1")
    assert (tmp_path / "1").read_text() == (tmp_path / "2").read_text()
    assert (shown["games"], shown["mean_returns"]) == (7, list(result.mean_returns))
    assert sum(seat["share"] for seat in shown["seats"]) == pytest.approx(1)


def test_alone_both_play_the_same_deals():
    result = tictac.match(last, first, 300, game=Bids(), seed=0)
    assert (result.games, result.wins + result.draws + result.losses) == (300, 300)
    assert result.score_low < 7 / 12 < result.score_high
    assert (result.elo, result.elo_low, result.mean_returns[1]) == (None, None, 3)
    low, high = result.mean_returns_low[0], result.mean_returns_high[0]
    assert low < 3.5 < high
    assert high - low == pytest.approx(2 * 1.97 * math.sqrt(35 / 12 / 300), rel=0.06)
    assert "Elo" not in str(result)
    assert "against 3 (3 to 3)" in str(result)
    with pytest.raises(tictac.TictacError, match="a game for one"):
        tictac.match(last, first, game=Bids(), sprt=(0, 10))


def test_those_who_lead_share_the_win():
    result = tictac.match(first, first, 6, game=Bids(seats=3))
    assert (result.draws, result.score, result.elo) == pytest.approx((6, 1 / 3, 0), abs=1e-9)
    assert result.mean_returns == (3, 3)


def test_a_forfeit_loses_all_of_an_agents_seats():
    mine, theirs = (
        tictac.match(*each, 6, game=Bids(3)) for each in [(broken, first), (first, broken)]
    )
    assert (mine.losses, mine.score, mine.forfeits) == (6, 0, (6, 0))
    assert (theirs.wins, theirs.forfeits) == (6, (0, 6))
    assert [seat.share for seat in mine.seats + theirs.seats] == pytest.approx([1 / 3] * 6)
    pig = tictac.match(broken, last, 3, game=f"{PIG}(seats=3)")
    assert pig.mean_returns == (-0.5, 0.25)


def test_alone_a_forfeit_loses_the_deal_and_escapes_no_costs():
    result = tictac.match(broken, first, 4, game=Bids(turns=20, sign=-1))
    assert (result.losses, result.forfeits, result.mean_returns[1]) == (4, (4, 0), -60)
    assert result.mean_returns[0] < -50
    assert tictac.match(broken, broken, 2, game=Bids()).draws == 2


def test_a_game_that_is_cut_off_keeps_its_scores():
    shared = tictac.match(first, first, 3, game=Bids(seats=3, turns=9, max_plies=2))
    assert (shared.cut_off, shared.draws, shared.mean_returns) == (3, 3, (1, 1))
    alone = tictac.match(last, first, 20, game=Bids(turns=9, max_plies=4), seed=0)
    assert (alone.cut_off, alone.mean_returns[1]) == (40, 6)
    assert alone.wins > alone.draws


def test_the_interval_of_three_seats_covers_the_truth():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(500):
        points = rng.random((30, 3)) < 0.4 * rng.dirichlet([9, 9, 9], 30) * 3
        _, low, high = ratings.of_rounds(points)
        covered += low <= 0.4 <= high
    assert 465 <= covered <= 492
    assert ratings.elo(1 / 8, seats=8) == pytest.approx(0)
    assert ratings.expected_score(ratings.elo(0.5, 3), 3) == pytest.approx(0.5)


@pytest.mark.parametrize(("a", "verdict"), [("minimax", "elo1"), ("random", "elo0")])
def test_sprt_stops_after_a_whole_round(a, verdict):
    result = tictac.match(a, "random", 3000, game=Bids(3, turns=1), seed=0, sprt=(0, 60))
    assert (result.sprt, result.games % 3) == (verdict, 0)


def test_a_tournament_of_three_seats_gives_each_the_single_seat():
    standings = tictac.tournament([first, "minimax", last], 90, game=Bids(3), seed=0)
    assert [(each.name, each.games) for each in standings] == [
        (name, 180) for name in ("minimax", "last", "first")
    ]
    match = tictac.match(last, first, 90, game=Bids(3), seed=0)
    assert standings[1].against[2] == pytest.approx(match.score)
    assert standings[0].mean_return_low < 4 < standings[0].mean_return_high
    assert standings[0].elo_low > 0 > standings[2].elo_high


def test_a_tournament_for_one_ranks_by_return_and_plays_each_deal_once(tmp_path):
    def play(**options):
        agents = [first, "minimax", last]
        return tictac.tournament(agents, 60, game=game, record=tmp_path / "games", **options)

    game = tictac.game(Bids())
    standings = play(seed=0)
    assert [(each.name, each.games, each.elo) for each in standings] == [
        (name, 60, None) for name in ("minimax", "last", "first")
    ]
    assert standings[2].mean_return == 3
    assert ("Elo" in str(standings), "mean return" in str(standings)) == (False, True)
    assert play(resume=True) == standings
    assert (tmp_path / "games").read_text().count("\n") == 180


def fickle(position):
    return position.legal_moves()[0] if position.last_move != 6 else None


@pytest.mark.parametrize(
    "game", [TWO, THREE, Bids(turns=2), Bids(3)], ids=["2", "3", "1", "scores"]
)
def test_a_match_goes_on_from_anywhere(tmp_path, game):
    game = tictac.game(game)

    def play(**options):
        result = tictac.match("greedy", fickle, 14, game=game, record=path, **options)
        return replace(result, ms_per_move=None)

    path = tmp_path / "games"
    whole, lines = play(seed=2), path.read_bytes()
    assert whole.forfeits[1]
    assert "".join(each.to_line() for each in recorded(path, game)).encode() == lines
    path.write_bytes(lines[: len(lines) // 2])
    assert (play(resume=True), path.read_bytes()) == (whole, lines)
    line = lines.splitlines(keepends=True)[0]
    for kept in range(0, len(line) - 1, 7):
        path.write_bytes(line + line[:kept])
        with claimed(path) as file:
            assert len(list(file.lines())) == 1


@pytest.mark.parametrize(("mine", "other"), [("(goal=12)", "(goal=13)"), ("(goal=50)", "()")])
def test_other_parameters_make_another_game(tmp_path, mine, other):
    path = tmp_path / "games"
    tictac.match("random", "greedy", 2, game=PIG + mine, seed=0, record=path)
    assert json.loads(path.read_text().splitlines()[1]).keys() >= {"x", "o", "seats", "returns"}
    with pytest.raises(tictac.TictacError, match="other rules"):
        recorded(path, PIG + other)
    result = tictac.match("random", "greedy", 2, game=PIG + other, record=path, resume=True)
    assert (result.seed != 0, path.read_text().count("\n")) == (True, 4)


def test_the_digest_of_the_rules_never_changes():
    assert rules_digest(tictac.game(Bids(3))) == "69d2d7a1a8b4982a"


def test_a_long_game_reads_back_and_only_by_its_own_rules(tmp_path):
    path = tmp_path / "games"
    result = tictac.match(first, last, 1, game=Bids(turns=5000), record=path)
    mine, _ = recorded(path, Bids(turns=5000))
    assert (len(mine.moves), mine.returns, result.mean_returns[0]) == (10_000, (15_000,), 15_000)
    with pytest.raises(tictac.TictacError, match="other rules"):
        recorded(path, Bids(turns=5001))


@pytest.mark.parametrize("name", ["chess", "backgammon", "pig(players=3,winscore=10)", "catch"])
def test_openspiels_moves_are_recorded_by_name(tmp_path, name):
    path, game = tmp_path / "games", tictac.game(f"openspiel:{name}")
    tictac.match(first, "random", 1, game=game, seed=0, openings=0, record=path)
    line = path.read_text().splitlines()[0]
    record, names = GameRecord.from_line(line), json.loads(line)["moves"]
    assert record.positions()[-1].outcome == record.outcome
    assert names[:2] == game.notation.names_along(record.moves[:2])
    assert name != "chess" or names[0] == "a3"
