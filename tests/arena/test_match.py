import json
import math
import tracemalloc

import numpy as np
import pytest

import tictac
from tests.support.common import NIM, cli_json
from tictac.arena import ratings
from tictac.store.records import GameRecord


def estimate(points):
    return ratings.estimate(ratings.round_counts(points))


def first(position):
    return position.legal_moves()[0]


def last(position):
    return position.legal_moves()[-1]


def test_pairs_share_an_opening_and_swap_seats(tmp_path):
    path = tmp_path / "games.jsonl"
    result = tictac.match("greedy", "random", 20, seed=1, record=path)
    lines = path.read_text().splitlines(keepends=True)
    records = list(map(GameRecord.from_line, lines))
    assert " ".join(json.loads(lines[0])) == "format game start moves x o outcome termination match"
    assert [record.to_line() for record in records] == lines
    assert [record.seats[0] for record in records] == ["greedy", "random"] * 10
    assert [record.moves[:4] for record in records[::2]] == [
        record.moves[:4] for record in records[1::2]
    ]
    assert len({record.moves[:4] for record in records}) == 10
    assert all(record.positions()[-1].outcome == record.outcome for record in records)
    assert result.wins == sum(
        each.get(each["outcome"]) == "greedy" for each in map(json.loads, lines)
    )
    assert result.score == (result.wins + result.draws / 2) / 20
    assert result.elo_low < result.elo < result.elo_high


def test_each_seats_results_are_shown():
    result = tictac.match("random", "random", 100, game="ttt", seed=0, openings=0)
    x, o = result.seats
    assert (x.player, x.draws, x.wins + x.draws + x.losses) == ("x", result.draws, 100)
    assert (o.player, o.wins, o.draws, o.losses) == ("o", x.losses, x.draws, x.wins)
    assert f"X won {x.wins}, drew {x.draws} and lost {x.losses}" in str(result)
    [shown] = cli_json("match", "minimax", "minimax", "--game", NIM, "--games", 4, "--openings", 0)
    assert (shown["wins"], shown["losses"]) == (2, 2)
    assert shown["seats"] == [
        {"player": "x", "wins": 4, "draws": 0, "losses": 0, "share": 1},
        {"player": "o", "wins": 0, "draws": 0, "losses": 4, "share": 0},
    ]


def test_jobs_play_the_same_games(tmp_path):
    for jobs in (1, 2):
        tictac.match("greedy", "random", 9, seed=1, jobs=jobs, record=tmp_path / str(jobs))
    assert (tmp_path / "1").read_text() == (tmp_path / "2").read_text()


def test_the_interval_respects_the_pairs():
    split, swept = estimate([1, 0] * 100), estimate([1, 1, 0, 0] * 50)
    assert split.score == swept.score == 0.5
    assert split.high < 0.52
    assert swept.high == pytest.approx(0.5 + 1.96 * 0.5 / 10, abs=0.003)
    perfect = estimate([1] * 20)
    assert (ratings.elo(perfect.score), perfect.high) == (math.inf, 1)
    assert 0.6 < perfect.low < 0.9
    assert ratings.elo(0.75) == pytest.approx(190.85, abs=0.01)


def test_the_interval_covers_the_truth_95_times_in_100():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(1000):
        luck = rng.uniform(-0.3, 0.3, 50)  # of each opening, for whoever has X
        points = rng.random((50, 2)) < 0.65 + np.stack([luck, -luck], axis=1)
        _, low, high = estimate(points.ravel().astype(float))
        covered += low <= 0.65 <= high
    assert 935 <= covered <= 980


@pytest.mark.parametrize(
    ("a", "games", "verdict"),
    [("minimax", 500, "elo1"), ("random", 500, "elo0"), ("minimax", 2, "undecided")],
)
def test_sprt(a, games, verdict):
    result = tictac.match(a, "random", games, game="ttt", seed=0, sprt=(0, 80))
    assert result.sprt == verdict
    assert (result.games == games) == (verdict == "undecided")


@pytest.mark.parametrize(
    "agent", [lambda position: 1 / 0, lambda position: 99, lambda position: None]
)
def test_a_function_that_fails_forfeits(agent):
    result = tictac.match("random", agent, 4, game="ttt", seed=0)
    assert (result.wins, result.forfeits, result.ms_per_move[1]) == (4, (0, 4), None)


def test_ctrl_c_reports_the_games_so_far():
    moves = iter(range(30))

    def tiring(position):
        if next(moves, None) is None:
            raise KeyboardInterrupt
        return position.legal_moves()[0]

    result = tictac.match(tiring, "random", 100, game="ttt", seed=0)
    assert result.interrupted
    assert 5 <= result.games <= 15


@pytest.mark.parametrize("mine", ["mine", '{"format": 1, "game": "ttt", "method": "dqn"}\n'])
def test_a_record_is_never_added_to_another_kind_of_file(tmp_path, mine):
    (tmp_path / "notes").write_text(mine)
    with pytest.raises(tictac.TictacError, match="something other"):
        tictac.match("random", "random", 2, record=tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == mine


def test_records_go_on_after_an_editor_has_added_a_byte_order_mark(tmp_path):
    path = tmp_path / "games"
    tictac.match("random", "random", 2, game="ttt", record=path)
    path.write_text(path.read_text(), "utf-8-sig")
    tictac.match("random", "random", 2, game="ttt", record=path)
    assert len(list(map(GameRecord.from_line, path.read_text("utf-8-sig").splitlines()))) == 4


def test_repeated_games_count_once():
    many = tictac.match(first, last, 400, game="ttt", openings=0, sprt=(0, 15))
    two = tictac.match(first, last, 2, game="ttt", openings=0)
    assert (many.games, many.distinct_games, many.sprt) == (400, 2, "undecided")
    assert (many.elo_low, many.elo_high) == pytest.approx((two.elo_low, two.elo_high))
    assert many.elo_high - many.elo_low > 500
    standings = tictac.tournament([first, last], 400, game="ttt", openings=0)
    assert standings[0].elo_high - standings[0].elo_low > 150


@pytest.mark.parametrize("games", [100, 400])
def test_the_games_differ_by_default(game, games):
    assert tictac.match(first, last, games, game=game, seed=0).distinct_games >= 0.95 * games


def test_agents_of_one_name_get_labels_of_their_own(tmp_path):
    standings = tictac.tournament(["random", "random", "minimax"], 2, record=tmp_path / "games")
    records = map(GameRecord.from_line, (tmp_path / "games").read_text().splitlines())
    assert {each.name for each in standings} == {"random", "random#2", "minimax"}
    assert len({record.seats for record in records}) == 6


def test_a_killed_jobs_games_are_played_again(tmp_path):
    (tmp_path / "bot.py").write_text(
        "import os\nfrom pathlib import Path\n"
        "def move(position):\n"
        "    if position.plies > 4 and (flag := Path(__file__).with_name('die')).exists():\n"
        "        flag.unlink(missing_ok=True)\n"
        "        os.kill(os.getpid(), 9)\n"
        "    return position.legal_moves()[0]\n"
        "def doomed(position):\n"
        "    os.kill(os.getpid(), 9)\n"
    )
    (tmp_path / "die").touch()
    for name in ("killed", "unharmed"):
        bot = f"py:{tmp_path}/bot.py:move"
        result = tictac.match(bot, "minimax", 20, seed=0, jobs=2, record=tmp_path / name)
        assert (result.games, result.interrupted, (tmp_path / "die").exists()) == (20, False, False)
    assert (tmp_path / "killed").read_text() == (tmp_path / "unharmed").read_text()
    with pytest.raises(tictac.TictacError, match="took its process down"):
        tictac.match(f"py:{tmp_path}/bot.py:doomed", "minimax", 4, jobs=2)


def test_a_match_keeps_only_a_few_bytes_for_each_game():
    def peak(games):
        tracemalloc.start()
        try:
            tictac.match("random", "random", games, game="ttt", seed=0, openings=3)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    tictac.match("random", "random", 700, game="ttt", seed=0, openings=3)  # fills the rules' caches
    assert peak(700) - peak(100) < 600 * 100


@pytest.mark.parametrize(
    "options",
    [{"games": 0}, {"jobs": 0}, {"openings": 81}, {"sprt": (5, 0)}, {"seed": "x"}, {"record": 3.5}],
)
def test_settings_out_of_range(options):
    with pytest.raises(tictac.TictacError, match=next(iter(options))):
        tictac.match("random", "random", **options)


def test_a_tournament_ranks_its_agents():
    standings = tictac.tournament(["random", "minimax", "greedy", first], 60, seed=0)
    assert (standings[0].name, standings[-1].name) == ("minimax", "random")
    assert sum(each.elo for each in standings) == pytest.approx(0, abs=1e-6)
    assert all(each.elo_low < each.elo < each.elo_high for each in standings)
    assert standings[0].against[1] + standings[1].against[0] == pytest.approx(1)
    assert "<td>first</td>" in standings._repr_html_()
    assert len(str(standings).splitlines()) == 5


def test_ratings_are_recovered_from_their_expected_scores():
    true = np.array([-300, 50, 250])
    games = 10**6 * (1 - np.eye(3))
    points = games * np.vectorize(ratings.expected_score)(true[:, None] - true)
    np.testing.assert_allclose(ratings.fit_ratings(points, games), true, atol=0.1)
