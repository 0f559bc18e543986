"""A run knows its files by their content, and holds what it needs."""

import errno
import shutil
from pathlib import Path

import numpy as np
import pytest

import experiments
import wavelength_env
from agents import Network, save_checkpoint
from agents.players.shipped import MASTERS
from experiments.training import run_folder
from tabletop import InputError
from tabletop.errors import InputWarning
from tests.experiments.entrants import untrained_checkpoint
from tests.experiments.training.runs import assert_same_run, contents, interrupt_each_update, train

DECK = "left,right,clue,position\n" + "".join(
    f"Cold,Hot,thing {name},{5 * place}\n" for place, name in enumerate("abcdefghijklmnopqrst")
)
FILES = {"options": {"deck": "deck.csv"}, "init": "start.safetensors", "against": "sample:rival.safetensors"}
OLDEST = FILES | {"tune": {"evaluation.start": False}}  # as runs were before they kept copies


def carry_on(out="run", **settings):
    return experiments.train("wavelength", out=out, resume=True, **settings)


@pytest.fixture(scope="module")
def begun(tmp_path_factory):
    """A project with a whole run, and the same one stopped after its first update."""
    folder = tmp_path_factory.mktemp("project")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        Path("deck.csv").write_text(DECK)
        for seed, name in enumerate(("start", "rival")):
            game = wavelength_env.game(deck="deck.csv")
            sizes = [game.observation_size, 8, game.num_actions + 1]
            save_checkpoint(f"{name}.safetensors", Network.untrained(sizes, np.random.default_rng(seed)), game)
        train(folder, "whole", steps=400, **FILES)
        interrupt_each_update(patch)
        with pytest.raises(KeyboardInterrupt):
            train(folder, steps=400, **FILES)
    return folder


@pytest.fixture
def project(begun, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(begun, tmp_path / "moved"))
    return tmp_path / "moved"


def respelt(project):
    files = {"init": project / "start.safetensors", "against": f"sample:{project}/./rival.safetensors"}
    return files | {"options": {"deck": project / "deck.csv"}}


def change_the_rival():
    untrained_checkpoint(Path("rival.safetensors"), wavelength_env.game(deck="deck.csv"), seed=9)


@pytest.mark.parametrize("given", [{}, FILES], ids=["bare", "as at first"])
def test_a_run_needs_none_of_the_files_that_it_began_with(project, given):
    for name in ("deck.csv", "start.safetensors", "rival.safetensors"):
        Path(name).unlink()
    assert_same_run(carry_on(**given), project / "whole")


def test_the_same_files_may_be_named_from_another_folder(project, monkeypatch):
    monkeypatch.chdir(project.parent)
    (project / "deck.csv").write_text(DECK.replace("\n", "\r\n"), "utf-8-sig", newline="")  # saved again
    assert_same_run(carry_on(project / "run", **respelt(project)), project / "whole")


@pytest.mark.filterwarnings("ignore::tabletop.errors.InputWarning")
def test_a_changed_file_is_refused_if_named_again_and_otherwise_never_read(project):
    change_the_rival()
    Path("deck.csv").write_text(DECK.replace("thing a,0", "thing a,1"))
    before = contents(project)
    for key, cause in (("against", "against = .* has changed"), ("options", "deck are not those")):
        with pytest.raises(InputError, match=cause):
            carry_on(**{key: FILES[key]})
    assert contents(project) == before
    with pytest.warns(InputWarning, match="has changed since this run began") as warned:
        assert_same_run(carry_on(), project / "whole")
    assert len(warned) == 2


@pytest.mark.parametrize(
    "other",
    [
        {"against": "rival.safetensors"},
        {"against": "sample:start.safetensors"},
        {"against": "random"},
        {"init": "rival.safetensors"},
        {"init": "missing.safetensors"},
    ],
    ids=str,
)
def test_another_player_is_refused(project, other):
    with pytest.raises(InputError, match="this run has"):
        carry_on(**other)


def test_a_damaged_copy_is_never_taken_for_the_file(project):
    Path("rival.safetensors").unlink()
    for copy in Path("run/inputs").glob("*.safetensors"):
        shutil.copy("whole/checkpoints/last.safetensors", copy)
    with pytest.raises(InputError, match="so is the run's own copy"):
        carry_on()


def test_a_run_that_has_no_copies_gains_them(project, monkeypatch):
    for name in ("run", "whole"):
        shutil.rmtree(name)
    train(project, "whole", steps=400, **OLDEST)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        interrupt_each_update(patch)
        train(project, steps=400, **OLDEST)
    shutil.rmtree("run/inputs")
    Path("start.safetensors").unlink()
    for name in ("deck.csv", "rival.safetensors"):
        Path(name).rename(f"new-{name}")
    with pytest.warns(InputWarning, match="rival.safetensors is gone.* unchecked"):
        run = carry_on(options={"deck": "new-deck.csv"}, against="sample:new-rival.safetensors")
    assert_same_run(run, project / "whole")
    for path in project.glob("new-*"):
        path.unlink()
    assert run_folder.read_summary(carry_on(steps=600)).steps >= 600


def test_the_weights_of_a_users_own_player_are_watched_too(project):
    settings = {
        "steps": 50,
        "resume": True,
        "options": FILES["options"],
        "against": "tests.experiments.training.runs:rival",
    }
    train(project, "own", **settings)
    change_the_rival()
    with pytest.raises(InputError, match=r"the weights of .*:rival' have changed"):
        train(project, "own", **settings)


def test_a_seed_that_had_not_begun_starts_from_the_kept_weights(project, monkeypatch):
    settings = FILES | {"steps": 400, "tune": {"seeds": [1, 0]}, "resume": True}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        interrupt_each_update(patch)
        train(project, "seeds", **settings)
    Path("start.safetensors").unlink()
    assert_same_run(train(project, "seeds", **settings) / "seed-0", project / "whole")


@pytest.mark.parametrize("length", [{"steps": 1}, {"minutes": 1e-9}], ids=str)
def test_a_length_already_passed_still_ends_with_an_evaluation_and_a_best_checkpoint(tmp_path, monkeypatch, length):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        interrupt_each_update(patch)
        train(tmp_path)
    assert not run_folder.checkpoint(tmp_path / "run", "best").exists()
    run = carry_on(tmp_path / "run", **length)
    first, last = run_folder.read_metrics(run)
    assert (first["steps"], "merit" in last, last["steps"]) == (0, True, run_folder.read_summary(run).steps)
    assert run_folder.checkpoint(run, "best").exists() and run_folder.read_summary(run).finished


@pytest.mark.parametrize("name", ["metrics.csv", "run.json"])
def test_a_view_that_another_program_has_open_stops_nothing(project, monkeypatch, capsys, name):
    def replace(partial, path):
        if path.name == name:
            raise PermissionError(errno.EACCES, "Access is denied")
        return partial.rename(path)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", replace)
        carry_on(project / "run")
    assert capsys.readouterr().err.count(f"{name} cannot be updated") == 1
    assert_same_run(carry_on(), project / "whole")


NORIA = {"ppo": {"hidden": [4], "games": 4, "rollout_steps": 13}, "evaluation": {"games": 1, "held_out": ["random"]}}


@pytest.mark.parametrize(
    "role",
    [{"imitation.teacher": "master:1", "imitation.until": 1}, {"league.opponents": ["master"], "league.self_play": 0}],
    ids=["teacher", "rival"],
)
def test_a_run_with_master_resumes_exactly_in_the_middle_of_its_turns(tmp_path, monkeypatch, role):
    settings = {"options": {"num_players": 2}, "config": NORIA, "tune": role, "steps": 250, "resume": True}
    whole = experiments.train("noria", out=tmp_path / "whole", **settings)
    interrupt_each_update(monkeypatch)
    while not run_folder.fingerprint_of([tmp_path / "run"]) or not run_folder.read_summary(tmp_path / "run").finished:
        with pytest.raises(KeyboardInterrupt):
            experiments.train("noria", out=tmp_path / "run", **settings)
    assert_same_run(tmp_path / "run", whole)


def test_a_critic_may_be_named_again_by_any_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(MASTERS / "noria.safetensors", "critic.safetensors")
    settings = {"config": NORIA, "out": "run", "resume": True}
    experiments.train("noria", tune={"reward.critic": "critic.safetensors"}, steps=1, **settings)
    experiments.train("noria", tune={"reward.critic": "./critic.safetensors"}, steps=200, **settings)
    assert run_folder.read_summary(Path("run")).steps >= 200
