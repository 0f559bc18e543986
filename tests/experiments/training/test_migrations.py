"""What earlier releases stored opens, and runs with the settings that it had."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import experiments
from experiments.training import migrations, run_folder
from experiments.training.config import read_config
from experiments.training.request import Request
from experiments.training.resolve import new_plan
from tabletop import InputWarning
from tests.experiments.training.runs import weights

SAMPLES = Path(__file__).parents[2] / "samples"


def edited(folder, old, new):
    """The config of the oldest sample run, with one change."""
    (folder / "config.toml").write_text((SAMPLES / "run-v1/config.toml").read_text().replace(old, new))
    return folder / "config.toml"


def spec_of(path, game="wavelength"):
    plan = new_plan(Request(game, [migrations.migrated(read_config(path))], {}))
    assert plan.ignored == {}
    return plan.job.spec


@pytest.mark.parametrize("sample", ["run-v1", "run-v3"])
def test_a_sample_run_carries_on(tmp_path, sample):
    run = shutil.copytree(SAMPLES / sample, tmp_path / "run")
    before = run_folder.read_metrics(run)
    after = run_folder.read_metrics(experiments.train("wavelength", out=run, resume=True, steps=2000))
    assert after[: len(before)] == before
    assert before[-1]["steps"] < 2000 <= after[-1]["steps"]
    assert read_config(run / "config.toml").version == 3


def test_the_sample_sweep_of_version_2_carries_on_with_its_own_copies(tmp_path):
    sweep = shutil.copytree(SAMPLES / "sweep-v2", tmp_path / "sweep")
    run = sweep / "ppo.clip=0.1" / "seed-0"
    before = run_folder.read_metrics(run)
    experiments.train("wavelength", out=sweep, resume=True, steps=600)
    after = run_folder.read_metrics(run)
    assert after[: len(before)] == before and before[-1]["steps"] < 600 <= after[-1]["steps"]
    assert "win_rate/rival" in after[-1]


def test_a_job_script_may_repeat_a_setting_that_its_old_run_overruled(tmp_path):
    run = shutil.copytree(SAMPLES / "sweep-v2/ppo.clip=0.1/seed-0", tmp_path / "run")
    for _ in range(2):
        experiments.train("wavelength", out=run, resume=True, against="rival", tune={"league.self_play": 0.5})
    assert run_folder.read_summary(run).finished


def test_an_old_runs_config_repeats_its_run(tmp_path):
    """The sample was made by these settings, and Wavelength's recipe has changed in nothing else that it reads."""
    old = experiments.train("wavelength", config=SAMPLES / "run-v1/config.toml", out=tmp_path / "old")
    config = {"ppo": {"hidden": [2], "games": 8, "rollout_steps": 32}, "league": {"snapshots": 1, "past_selves": 1}}
    new = experiments.train("wavelength", config=config, steps=400, out=tmp_path / "new")
    np.testing.assert_equal(weights(old), weights(new))


def test_an_old_runs_config_takes_nothing_from_todays_recipe(tmp_path):
    text = (SAMPLES / "run-v1/config.toml").read_text().partition("[options]")[0]
    (tmp_path / "config.toml").write_text(text.replace("wavelength", "noria").replace('"last_turn.*",', ""))
    spec = spec_of(tmp_path / "config.toml", "noria")
    assert (spec.settings.tastes.terms, spec.settings.ppo.averaging, spec.evaluation.held_out) == ((), 0, ())


def test_an_old_best_response_keeps_its_champion_and_what_it_overruled(tmp_path):
    spec = spec_of(edited(tmp_path, 'against = ""', 'against = "sample:champion"'))
    league = spec.settings.league
    assert (spec.champion, league.opponents, league.self_play, league.past_selves) == (1, ("sample:champion",), 0, 0)


def test_an_old_run_from_a_start_keeps_its_rate_and_has_the_starts_layers(tmp_path):
    spec = spec_of(edited(tmp_path, 'init = ""', 'init = "champion"'))
    assert spec.settings.ppo.hidden == (128, 128) and spec.settings.ppo.learning_rate == (0.003, 0.0003)
    assert not (spec.settings.imitation.until or spec.evaluation.start)


def test_an_old_run_resumes_though_its_start_is_gone(tmp_path):
    run = shutil.copytree(SAMPLES / "run-v1", tmp_path / "run")
    config = edited(run, 'init = ""', 'init = "runs/gone"')
    config.write_text(config.read_text().replace("hidden = [\n    2,", "hidden = [\n    64,"))
    experiments.train("wavelength", out=run, resume=True, steps=1000)
    assert read_config(config).settings["ppo.hidden"] == [2]


def test_an_old_rival_that_was_a_folder_called_master_stays_that_folder(tmp_path):
    run = shutil.copytree(SAMPLES / "sweep-v2/ppo.clip=0.1/seed-0", tmp_path / "run")
    for path in (run / "config.toml", run / "inputs/index.json"):
        path.write_text(path.read_text().replace('"rival"', '"master"'))
    experiments.train("wavelength", out=run, resume=True, steps=600)
    assert read_config(run / "config.toml").settings["league.opponents"] == ["./master"]


def test_a_version_1_config_that_a_person_wrote_keeps_its_keys_and_gets_todays_defaults(tmp_path):
    (tmp_path / "mine.toml").write_text("format_version = 1\nagainst = 'champion'\nppo.clip = 0.3")
    spec = spec_of(tmp_path / "mine.toml", "noria")
    assert (spec.settings.ppo.clip, spec.settings.ppo.averaging, spec.champion >= 2) == (0.3, 0.08, True)


@pytest.mark.filterwarnings("error")
def test_an_old_run_says_that_it_carries_on_with_the_new_master(tmp_path):
    migrations.to_resume(read_config(edited(tmp_path, '"heuristic"', '"master:1"')), tmp_path)
    with pytest.warns(InputWarning, match="began with an earlier master, and carries on with this release's"):
        migrations.to_resume(read_config(edited(tmp_path, '"heuristic"', '"master"')), tmp_path)
