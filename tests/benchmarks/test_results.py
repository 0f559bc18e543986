import json
from pathlib import Path

import numpy as np
import pytest

import agents
import noria_env
from agents.search.master import MasterPlayer
from benchmarks import players, results, timing
from benchmarks.timing import Case
from experiments.cli import main
from tabletop import Batch, InputError

SAMPLES = Path(__file__).parents[1] / "samples"


def test_cases_take_turns_and_set_up_is_not_timed(monkeypatch):
    clock, calls = [0.0], []
    monkeypatch.setattr(timing.time, "perf_counter", lambda: clock[0])

    def case(name, seconds):
        def work():
            clock[0] += seconds if name in calls else 1000
            calls.append(name)
            return 10

        return Case(name, lambda: work)

    assert timing.measure([case("a", 2), case("b", 5)], 2, 0) == {"a": [5, 5], "b": [2, 2]}
    assert calls[-4:] == ["a", "b", "a", "b"]


def test_a_ratio_is_taken_within_each_round():
    found = results.summarise([Case("ours", None, ("peer", "absent"))], {"ours": [10, 40, 90], "peer": [1, 20, 30]})
    assert found["results"][0] == {"name": "ours", "steps_per_second": 40, "low": 10, "high": 90}
    assert found["ratios"] == [{"name": "ours", "beside": "peer", "ratio": 3, "low": 2, "high": 10}]


@pytest.mark.parametrize(("rounds", "regression"), [([70, 80, 85], True), ([70, 80, 99], False), ([93, 94], False)])
def test_a_regression_is_a_fall_of_a_tenth_beyond_the_spread(rounds, regression):
    (change,) = results.compare(results.summarise([], {"a": rounds, "new": [1]}), {"a": (100, 95)})
    assert change["regression"] == regression


def test_the_sample_of_version_1_is_read_and_a_newer_one_refused(tmp_path):
    assert "noria batch" in results.read_speeds(SAMPLES / "bench-v1.json")
    (tmp_path / "new.json").write_text('{"format_version": 2}')
    with pytest.raises(InputError, match="format version 2"):
        results.read_speeds(tmp_path / "new.json")


def test_bench_measures_every_way_in_and_shows_a_regression(tmp_path, capsys):
    old = {"results": [{"name": "wavelength batch", "steps_per_second": 1e14, "low": 1e14}]}
    (tmp_path / "old.json").write_text(json.dumps(old))
    flags = f"--set mode=coop --rounds 1 --seconds 0 --compare {tmp_path}/old.json --out {tmp_path}"
    assert main(["bench", "wavelength", *flags.split()]) == 0
    assert capsys.readouterr().out.count("REGRESSION") == 1
    ways = ("batch", "batch, no observations", "rollouts", "AEC", "State", "champion", "champion, in NumPy", "training")
    names = [f"wavelength {way}" for way in ways]
    assert list(results.read_speeds(tmp_path / "bench.json")) == names
    assert (tmp_path / "bench.png").read_bytes().startswith(b"\x89PNG")


def test_the_champion_is_timed_beside_the_same_network_in_numpy():
    game = noria_env.game()
    batch = Batch(game, 64, seed=0)
    champion = agents.load("champion", game)
    for _ in range(40):
        batch.step(champion.act(batch.view(seed=0)))
    view = batch.view(seed=0)
    compiled = champion.network(view.observation, view.action_mask)
    plain = players.in_numpy(champion).network(view.observation, view.action_mask)
    np.testing.assert_allclose(compiled, plain, atol=1e-3)


def test_master_plans_its_turns_afresh_each_time_that_it_is_timed(monkeypatch):
    searched = []
    search = MasterPlayer._searches

    def counted(player, game, states, seats):
        searched.append(len(states))
        return search(player, game, states, seats)

    monkeypatch.setattr(MasterPlayer, "_searches", counted)
    monkeypatch.setattr(players, "_TURNS", 2)
    work = players.master_work(noria_env.game())
    assert work() == 2
    first = sum(searched)
    assert work() == 2
    assert sum(searched) == 2 * first >= 4
