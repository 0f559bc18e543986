import tomllib

import pytest

import noria_env
import wavelength_env
from experiments import cli
from experiments.commands import setting
from experiments.training import algorithms
from experiments.training.config import from_mapping, overlay, read_config
from experiments.training.experiment import train
from experiments.training.keys import Keys
from experiments.training.request import Request
from experiments.training.resolve import new_plan
from tabletop import InputError
from tests.agents import own
from tests.experiments.training.runs import SMALL, TINY, tiny_config
from tests.manual import ROOT


def spec_of(game, config=None, **settings):
    configs = [config or from_mapping({}, "none"), from_mapping(settings, "test")]
    return new_plan(Request(game, configs, {})).job.spec


@pytest.mark.parametrize(
    ("settings", "games"),
    [
        ({"minutes": 30}, 100),
        ({"minutes": 3}, 20),
        ({"minutes": 1}, 12),
        ({"minutes": 1, "evaluation.games": 50}, 50),
        ({"minutes": 1, "evaluation.opponents": ["random"]}, 100),
        ({"minutes": 1, "init": "champion"}, 100),
    ],
)
def test_a_short_run_spends_no_larger_share_on_evaluations_that_pick_nothing(settings, games):
    """Noria's recipe plays 100 games in a run of 15 minutes."""
    assert spec_of("noria", **settings).evaluation.games == games


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("minuets = 3", "did you mean 'minutes'"),
        ("[ppo]\nlearning_rat = 1", "unknown key 'ppo.learning_rat'.*did you mean 'ppo.learning_rate'"),
        ("gamma = 0.5", "did you mean 'ppo.gamma'"),
        ("[ppo]\ngamma = 2", "ppo.gamma cannot be 2: .* <= 1"),
        ("[ppo]\ngamma = nan", "ppo.gamma"),
        ("[ppo]\nhidden = [1e9]", r"ppo.hidden\[0\]"),
        ("[ppo]\nignore = ['nothing']", "matches no entry"),
        ("[reward]\nshaping = [{ observation = 'own_scor', weight = 1 }]", "did you mean 'own_score'"),
        ("[options]\nnum_player = 4", "did you mean 'num_players'"),
        ("[league]\nopponents = ['heuristik']", "did you mean 'heuristic'"),
        ("[league]\nopponents = ['this:s']", "cannot name code"),
        ("[imitation]\nuntil = 0.1\nteacher = 'this:s'", "cannot name code"),
        ("[imitation]\nteacher = 'this:s'", "cannot name code"),  # whom the default recipe would imitate
        ("[sweep]\nagainst = ['random', 'this:s']", "cannot name code"),
        ("[sweep]\nnetwork = ['this:s']", "network cannot be swept"),
        ("[sweep]\nppo.clp = [0.1]", "unknown key 'ppo.clp'.*did you mean 'ppo.clip'"),
        ("[sweep]\nclip = [0.1]", "did you mean 'ppo.clip'"),
        ("[sweep]\nppo.gamma = [0.5, 2]", "ppo.gamma cannot be 2: .* <= 1"),
        ("[sweep]\nppo.clip = 0.1", "sweep.ppo.clip must be a list"),
        ("[sweep]\nppo.clip = []", "sweep.ppo.clip must be a list"),
        ("[sweep]\nppo.clip = [0.1, 0.10]", "lists 0.1 twice"),
        ("[sweep]\noptions.num_players = [4, 3]", "num_players in teams mode must be"),
        (f"seeds = [0, 1]\n[sweep]\nsteps = {list(range(1, 502))}", "1,002 runs"),
        ("sweep = [1]", "sweep must be a table"),
        ("replicas = 0", "replicas cannot be 0: .* >= 1"),
        ("minutes = 1\nsteps = 5", "not both"),
        ("minutes = 0", "minutes"),
        ("seeds = [1, 1]", "must all differ"),
        ("game = 'noria'", "a config for 'noria'"),
        ("format_version = 4", "format version 4"),
        ("ppo = 3", "ppo must be a table"),
        ("'ppo.clip' = 1\nppo.clip = 2", "given twice"),
        ("algorithm = 'this:s'", "cannot name code"),
        ("init = 'this:s:x'", "cannot name code"),
        ("against = 'llm:m'", "or a language model"),
        ("[options]\nreader = 'llm:m'", "no effect on training"),
        ("device = 'abacus'", "'abacus' is not available"),
        ("minutes = 1,5", "line 1"),
    ],
)
def test_a_bad_config_gets_its_cause_and_makes_no_folder(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        train("wavelength", config=tiny_config(tmp_path, text), out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_config_saved_on_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "saved.toml").write_bytes(f"# café{TINY}".replace("\n", "\r\n").encode(encoding))
    assert read_config(tmp_path / "saved.toml").settings == read_config(tiny_config(tmp_path)).settings


def test_no_break_spaces_from_a_copied_page_count_as_spaces(tmp_path):
    (tmp_path / "copied.toml").write_text("minutes\u00a0=\u00a03", encoding="utf-8")
    assert read_config(tmp_path / "copied.toml").settings == {"minutes": 3}


def test_a_layer_changes_only_the_settings_that_it_names_and_one_length_replaces_the_other():
    base = {"minutes": 15, "ppo.gamma": 1, "ppo.hidden": [8, 8]}
    assert overlay(base, {"steps": 9, "ppo.hidden": [4]}) == {"steps": 9, "ppo.gamma": 1, "ppo.hidden": [4]}


def test_a_whole_number_may_be_written_with_an_exponent():
    assert spec_of("wavelength", steps=2e6).steps == 2_000_000


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("3", 3),
        ("007", 7),
        (".5", 0.5),
        ("True", True),
        ("coop", "coop"),
        ("2026-01-01", "2026-01-01"),
        ("'3'", "3"),
        ("[1, [2]]", [1, [2]]),
        ("[random, mcts:9]", ["random", "mcts:9"]),
    ],
)
def test_set_and_tune_read_a_value_alike(text, value):
    assert setting(f"key = {text}") == ("key", value)


def test_a_path_in_a_config_is_looked_for_beside_it_and_our_words_are_not(tmp_path):
    for name in ("own.csv", "rival", "random"):
        (tmp_path / name).touch()
    text = "options = { deck = 'own.csv', mode = 'coop' }\nleague.opponents = ['sample:rival', 'random']"
    assert Keys(algorithms.built_in("ppo")).checked(read_config(tiny_config(tmp_path, text))).settings == {
        "options.deck": str(tmp_path.resolve() / "own.csv"),
        "options.mode": "coop",
        "league.opponents": [f"sample:{tmp_path.resolve() / 'rival'}", "random"],
    }


@pytest.mark.parametrize("algorithm", algorithms.BUILT_IN)
def test_the_manual_names_every_setting(algorithm):
    text = "".join((ROOT / "docs" / f"{page}.md").read_text("utf-8") for page in ("training", "learning"))
    keys = Keys(algorithms.built_in(algorithm))
    assert [key for key in keys.settings(keys.spec({})) if f"`{key}`" not in text] == []


@pytest.mark.parametrize("path", sorted(algorithms.CONFIGS.rglob("*.toml")), ids=lambda path: path.stem)
def test_every_setting_of_a_shipped_config_takes_effect_and_one_style_stays_a_stranger(path):
    config = read_config(path)
    start = "master" if config.settings.get("algorithm") == "td" else "champion"
    flags = {"init": start} if "evaluation.start" in config.settings else {}
    plan = new_plan(Request(config.settings.get("game", "noria"), [config, from_mapping(flags, "test")], {}))
    assert plan.ignored == {}
    assert "heuristic:balanced" not in plan.job.players


@pytest.mark.parametrize("game", ["noria", "benchmarks.poker:game"])
def test_no_script_trains_or_picks_in_the_default_recipe(game):
    job = new_plan(Request(game, [], {})).job
    assert tuple(job.players) == job.spec.evaluation.held_out


TASTE = [{"observation": "own_score", "noise": 1}]


@pytest.mark.parametrize(
    ("given", "tune", "cause"),
    [
        ({}, {"ppo.magnet": 0.1}, "ppo.averaging is 0"),
        ({}, {"imitation.until": 0, "imitation.teacher": "random"}, "imitation.until is 0"),
        ({}, {"reward.shaping_until": 0.2}, "reward.shaping is empty"),
        ({}, {"tastes.share": 0.2}, "tastes.terms is empty"),
        ({}, {"league.opponents": [], "league.focus": 1}, "no opponents"),
        ({}, {"champion": 1}, "names no champion"),
        ({}, {"evaluation.start": True}, "there is no --init"),
        ({}, {"td.games": 3}, "unknown key 'td.games'"),
        ({"options": {"reward": "win"}}, {"tastes.own_score": "own_score"}, "reward is not the score"),
        ({"options": {"mode": "coop"}}, {"league.opponents": ["random"]}, "only as league.partners"),
        ({"options": {"mode": "coop"}}, {"evaluation.held_out": ["random"]}, "has no opponents"),
        ({"network": own.Net}, {"ppo.hidden": [3]}, "--network gives the layers"),
        ({"network": own.plain}, {"tastes.terms": TASTE}, "does not take extra_inputs"),
        ({"init": "champion"}, {"ppo.hidden": [3]}, "--init keeps its layers"),
        ({"init": "master", "game": "noria"}, {}, "only --algorithm td"),
        ({"against": "random"}, {"league.opponents": ["heuristic"]}, "league.opponents leaves it out"),
        ({"algorithm": "td", "game": "noria"}, {"reward.scale": 2}, "the algorithm td does not read"),
        ({"algorithm": "td", "game": "noria"}, {"league.past_selves": 2}, "the algorithm td does not read"),
        ({"algorithm": "td", "game": "noria"}, {"evaluation.sample": True}, "td does not take it"),
        ({"algorithm": "td", "game": "noria", "loss": own.kl_penalty}, {}, "loss would have no effect"),
        ({"algorithm": "td", "game": "noria", "device": "cuda"}, {}, "trains on the CPU"),
    ],
)
def test_a_setting_that_would_have_no_effect_is_refused(tmp_path, given, tune, cause):
    with pytest.raises(InputError, match=cause):
        train(**{"game": "wavelength"} | given, tune=tune, steps=1, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_the_stored_config_has_the_layers_that_are_trained_and_no_setting_that_is_not_read(tmp_path):
    small = {"ppo.games": 4, "ppo.rollout_steps": 4, "evaluation": {"games": 1, "held_out": []}}
    stored = tomllib.loads(
        (train("noria", init="champion", config=small, steps=1, out=tmp_path) / "config.toml").read_text()
    )
    assert stored["ppo"]["hidden"] == [256, 256]
    assert stored["imitation"] == {"until": 0, "entropy": 0}


@pytest.mark.parametrize(
    ("game", "options", "reward"),
    [
        (noria_env.game(reward="win"), {}, "win"),
        (noria_env.game(num_players=2), {}, "score"),
        (noria_env.game(reward="win"), {"reward": "score"}, "score"),
        (wavelength_env.game(reward="win"), {}, "win"),
    ],
    ids=str,
)
def test_the_options_that_a_game_was_made_with_stand(tmp_path, game, options, reward):
    config = SMALL | {"evaluation": {"games": 1, "held_out": ["random"]}}
    stored = read_config(train(game, options=options, config=config, steps=1, out=tmp_path) / "config.toml").settings
    assert (stored["options.reward"], stored["options.num_players"]) == (reward, game.num_players)
    with pytest.raises(InputError, match=r"options\.illegal = 'raise', not 'random'"):
        train(game.from_options(illegal="random"), out=tmp_path, resume=True)


def test_the_folder_is_printed_as_the_name_of_its_player(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert cli.main(["train", "wavelength", "--config", str(tiny_config(tmp_path)), "--steps=1", "--out=master"]) == 0
    assert capsys.readouterr().out == "./master\n"
