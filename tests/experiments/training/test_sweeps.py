import shutil

import pandas as pd
import pytest

import experiments
from experiments import cli
from experiments.training import run_folder, sweeps
from experiments.training.config import from_mapping, read_config
from tabletop import InputError
from tests.experiments.training.runs import (
    SMALL,
    TINY,
    assert_same_run,
    contents,
    interrupt_each_update,
    tiny_config,
    train,
)

SWEEP = f"seeds = [0, 1]{TINY}[sweep]\nppo.clip = [0.1, 0.3]\n'ppo.hidden' = [[8], [4, 4]]".replace("3000", "400")
NAMES = [f"ppo.clip={clip},ppo.hidden={hidden}" for clip in (0.1, 0.3) for hidden in ("4_4", "8")]


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    return experiments.train("wavelength", config=tiny_config(folder, SWEEP), out=folder / "out")


def test_each_combination_and_seed_is_the_run_of_those_settings(sweep, tmp_path):
    runs = sorted(path.parent.relative_to(sweep).as_posix() for path in sweep.rglob("run.json"))
    assert runs == [f"{name}/seed-{seed}" for name in NAMES for seed in (0, 1)]
    alone = train(tmp_path, seed=1, steps=400, tune={"ppo.clip": 0.3, "ppo.hidden": [4, 4]})
    assert_same_run(sweep / NAMES[2] / "seed-1", alone)


def test_a_sweep_resumes_without_its_config_and_may_gain_a_value(sweep, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        interrupt_each_update(patch)
        experiments.train("wavelength", config=tiny_config(tmp_path, SWEEP), out=tmp_path / "out")
    tuned = ["--tune", "sweep.ppo.clip=[0.1, 0.2]", "--tune", "sweep.ppo.hidden=[[8]]"]
    assert cli.main(["train", "wavelength", "--out", str(tmp_path / "out"), "--resume", *tuned]) == 0
    for run in (f"{NAMES[1]}/seed-0", f"{NAMES[1]}/seed-1"):
        assert_same_run(tmp_path / "out" / run, sweep / run)
    assert run_folder.read_summary(tmp_path / "out/ppo.clip=0.2,ppo.hidden=8/seed-1").finished


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"resume": False}, "already holds a run"),
        ({"tune": {"ppo.gamma": 0.9}}, "ppo.gamma = 0.3, not 0.9"),
        ({"tune": {"ppo.clip": 0.2}}, "ppo.clip is swept"),
        ({"config": {"sweep": {"ppo.gamma": [0.1]}}}, "a sweep over ppo.clip, ppo.hidden"),
    ],
)
def test_another_sweep_is_refused(sweep, settings, cause):
    before = contents(sweep)
    with pytest.raises(InputError, match=cause):
        experiments.train("wavelength", out=sweep, **{"resume": True} | settings)
    assert contents(sweep) == before


def test_a_run_that_diverges_stops_no_other(tmp_path):
    def loss(batch):
        return batch.values.sum() * (float("inf") if batch.settings.clip == 0.1 else 1)

    with pytest.raises(InputError, match=r"1 of 2 runs failed.*ppo.clip=0.1.seed-0: training diverged"):
        train(tmp_path, steps=400, loss=loss, tune={"sweep.ppo.clip": [0.1, 0.2]})
    assert run_folder.read_summary(tmp_path / "run/ppo.clip=0.2/seed-0").finished


def test_the_ways_to_write_a_sweep_agree(tmp_path):
    texts = "[sweep]\nppo.clip = [1, 2]\nseeds = [3]", "seeds = [3]\n[sweep.ppo]\nclip = [1, 2]"
    found = [read_config(tiny_config(tmp_path, text)).settings for text in texts]
    found.append(from_mapping({"sweep": {"ppo.clip": range(1, 3), "seed": (3,)}}, "config").settings)
    assert found == [{"seeds": [3], "sweep.ppo.clip": [1, 2]}] * 3


def test_folders_have_distinct_names_that_any_file_system_takes():
    against = ["../a/best", "b\\Best", "mcts:20", "..", ""]
    names = sweeps.Sweep([from_mapping({"sweep": {"against": against, "steps": [2e6]}}, "")], None).combinations()
    assert list(names) == [f"against={one},steps=2000000" for one in ("best", "Best~2", "mcts-20", "none", "none~2")]


def test_the_report_ranks_by_the_last_evaluation_with_students_interval(sweep, tmp_path, quick):
    copy = shutil.copytree(sweep, tmp_path / "copy")
    for name, wins in zip(NAMES, (0.3, 0.6, 0.5, 0.4), strict=True):
        for seed, shift in enumerate((-0.01, 0.01)):
            rows = [{"win_rate/a": one + 0.1, "win_rate/b": one - 0.1} for one in (1 - wins, wins + shift)]
            rows = [{"steps": step, "seconds": 1, "merit": 0, "score/a": 5} | row for step, row in enumerate(rows)]
            run_folder.write_metrics(copy / name / f"seed-{seed}", rows)
    page = experiments.report(copy)
    table = pd.read_csv(page.with_name("1-sweep.csv"))
    assert table.run.tolist() == [NAMES[index] for index in (1, 2, 3, 0)]
    assert table.columns[2:5].tolist() == ["ppo.hidden", "ppo.clip", "seeds"]
    assert table.win_rate_high.tolist() == pytest.approx([wins + 12.7062 * 0.01 for wins in (0.6, 0.5, 0.4, 0.3)])
    assert "<td>1</td><td>[8]</td><td>0.1</td><td>2</td><td>60.0%</td><td>47.3% to 72.7%</td>" in page.read_text()


def test_a_shared_setting_need_take_effect_in_only_one_combination_and_a_swept_one_in_all(tmp_path):
    config = SMALL | {"steps": 1, "sweep": {"ppo.averaging": [0, 0.5]}}
    out = experiments.train("wavelength", config=config, tune={"ppo.magnet": 0.3}, out=tmp_path / "out")
    magnets = [read_config(out / f"ppo.averaging={one}/config.toml").settings["ppo.magnet"] for one in (0, 0.5)]
    assert magnets == [0, 0.3]
    with pytest.raises(InputError, match=r"ppo\.magnet would have no effect"):
        experiments.train("wavelength", config=config, tune={"sweep.ppo.magnet": [0.3]}, out=tmp_path / "other")
