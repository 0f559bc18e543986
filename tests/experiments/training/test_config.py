import pytest

from experiments.games import built_in_game
from experiments.training import config as configs
from experiments.training.experiment import train
from tabletop import InputError
from tests.experiments.training.runs import TINY, tiny_config
from tests.manual import ROOT


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("minuets = 3", "did you mean 'minutes'"),
        ("[ppo]\nlearning_rat = 1", "ppo has an unknown key 'learning_rat': did you mean 'learning_rate'"),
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
        ("[sweep]\nppo.clp = [0.1]", "sweep: ppo has an unknown key 'clp': did you mean 'clip'"),
        ("[sweep]\nclip = [0.1]", "did you mean 'ppo.clip'"),
        ("[sweep]\nppo.gamma = [0.5, 2]", "sweep: ppo.gamma cannot be 2: .* <= 1"),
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
        ("format_version = 3", "format version 3"),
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
    assert configs.read_settings(tmp_path / "saved.toml") == configs.read_settings(tiny_config(tmp_path))


def test_no_break_spaces_from_a_copied_page_count_as_spaces(tmp_path):
    (tmp_path / "copied.toml").write_text("minutes\u00a0=\u00a03", encoding="utf-8")
    assert configs.read_settings(tmp_path / "copied.toml") == {"minutes": 3}


def test_a_file_changes_only_the_settings_that_it_names():
    base = {"minutes": 15, "ppo": {"gamma": 1, "hidden": [8, 8]}}
    assert configs.overlay(base, {"steps": 9, "ppo": {"hidden": [4]}}) == {
        "steps": 9,
        "ppo": {"gamma": 1, "hidden": [4]},
    }


def test_a_whole_number_may_be_written_with_an_exponent():
    assert configs.make_config({"steps": 2e6}, "test").steps == 2_000_000


def test_a_path_in_a_config_is_looked_for_beside_it(tmp_path):
    (tmp_path / "own.csv").touch()
    settings = configs.anchored({"options": {"deck": "own.csv", "mode": "coop"}}, tmp_path)
    assert settings == {"options": {"deck": str(tmp_path.resolve() / "own.csv"), "mode": "coop"}}


def test_the_manual_names_every_setting():
    text = "".join((ROOT / "docs" / f"{page}.md").read_text("utf-8") for page in ("training", "learning"))
    keys = [key for key, _ in configs.flattened(configs.Config()) if not key.startswith("td.")]
    assert [key for key in keys if f"`{key}`" not in text] == []


@pytest.mark.parametrize("path", sorted(configs.CONFIGS.rglob("*.toml")), ids=lambda path: path.stem)
def test_a_shipped_config_is_sound_and_leaves_one_style_a_stranger(path):
    settings = configs.read_settings(path)
    game, version = settings.get("game", "noria"), settings["format_version"]
    config = configs.make_config(
        configs.overlay(configs.default_settings(game, "td" if "td" in settings else "ppo", version), settings), "test"
    )
    assert built_in_game(game, config.options).name == game
    assert "heuristic:balanced" not in config.player_names
