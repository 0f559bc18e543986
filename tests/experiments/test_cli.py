import pytest

from experiments.cli import main
from tests.experiments.training.runs import tiny_config


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "required"),
        ("trian noria", "trian"),
        ("train nora", "did you mean 'noria'"),
        ("train noria --players 9", "num_players"),
        ("train noria --set colour", "NAME=VALUE"),
        ("train noria --set rewards=win", "did you mean 'reward'"),
        ("train noria --set components=missing.toml", "missing.toml"),
        ("train noria --minutes -1", "minutes"),
        ("train noria --minutes nan", "minutes"),
        ("train noria --minutes 1 --steps 5", "--minutes"),
        ("train noria --seed -1", "seed"),
        ("train noria --resume", "--out"),
        ("train noria --against nobody", "nobody"),
        ("train noria --config missing.toml", "missing.toml"),
        ("bench noria --rounds 0", "rounds"),
        ("bench noria --compare missing.json", "missing.json"),
    ],
)
def test_a_mistake_gets_one_line_and_status_2(tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    assert main(arguments.split()) == 2
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert cause in error
    assert not list(tmp_path.iterdir())


def test_train_shows_progress_and_prints_its_new_folder(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["train", "wavelength", "--config", str(tiny_config(tmp_path)), "--minutes", "0.002"]) == 0
    out, error = capsys.readouterr()
    assert (tmp_path / out.strip() / "checkpoints" / "best.safetensors").exists()
    assert "100%" in error
