import json
from pathlib import Path

import pytest

from benchmarks import results, timing
from benchmarks.timing import Case
from experiments.cli import main
from tabletop import InputError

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
    names = [f"wavelength {way}" for way in ("batch", "batch, no observations", "rollouts", "AEC", "State", "training")]
    assert list(results.read_speeds(tmp_path / "bench.json")) == names
    assert (tmp_path / "bench.png").read_bytes().startswith(b"\x89PNG")
