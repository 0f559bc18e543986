import dataclasses
import io
import os
import re
import shutil
from pathlib import Path

import pytest
from PIL import Image

import noria_env
import wavelength_env
from experiments import replay
from experiments.cli import main
from tabletop import InputError
from tabletop.storage.files import write_json
from tests.records import random_record

SAMPLES = Path(__file__).parents[2] / "samples"


def saved(record, folder):
    record.save(folder / "game.json")
    return str(folder / "game.json")


def test_with_no_terminal_every_move_is_printed_and_names_cannot_steer_it(tmp_path, capsys):
    record = dataclasses.replace(random_record(noria_env.game(num_players=2)), players=["\x1b[2J", "a\nb"])
    assert replay(saved(record, tmp_path)).scores() == record.final_scores()
    printed = capsys.readouterr().out
    assert len(re.findall(r"^\d+\. ", printed, re.MULTILINE)) == len(record.actions)
    assert "Total" in printed and "\x1b" not in printed


def test_a_terminal_steps_forwards_and_back_and_jumps(tmp_path, capsys, monkeypatch):
    keys = io.StringIO("\n\nb\n5\nwhat\n999\nq\n")
    keys.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", keys)
    assert main(["replay", saved(random_record(wavelength_env.game(), moves=6), tmp_path), "--seat", "1"]) == 0
    printed = capsys.readouterr().out
    assert re.findall(r"\[move (\d+) of 6", printed) == list("0121556") and "Target" not in printed


@pytest.mark.parametrize(("flags", "frames"), [([], 2), (["--every-move"], 3)])
def test_a_gif_has_a_frame_for_each_seats_turn_or_each_move(tmp_path, flags, frames):
    record = saved(random_record(wavelength_env.game(), moves=2), tmp_path)  # the psychic makes both
    assert main(["replay", record, "--gif", str(tmp_path / "game.gif"), *flags]) == 0
    with Image.open(tmp_path / "game.gif") as gif:
        assert gif.n_frames == frames and min(gif.size) >= 400


def test_a_record_with_its_own_deck_replays_wherever_the_deck_has_gone(tmp_path):
    (tmp_path / "old").mkdir()
    deck = Path(shutil.copy(SAMPLES / "deck-v1.csv", tmp_path / "old" / "mine.csv"))
    record = saved(random_record(wavelength_env.game(deck=deck), moves=8), tmp_path)
    expected = replay(record).to_dict()
    deck = deck.rename(tmp_path / "mine.csv")
    assert replay(record).to_dict() == expected
    deck = deck.rename(tmp_path / "renamed.csv")
    with pytest.raises(InputError, match="--set deck=PATH"):
        replay(record)
    assert replay(record, options={"deck": deck}).to_dict() == expected
    with pytest.raises(InputError, match="another deck"):
        replay(record, options={"deck": None})


def test_a_record_cannot_make_the_command_wait_on_a_pipe(tmp_path, capsys):
    os.mkfifo(tmp_path / "pipe")
    data = random_record(noria_env.game(), moves=1).to_dict() | {"options": {"components": str(tmp_path / "pipe")}}
    write_json(tmp_path / "game.json", data)
    assert main(["replay", str(tmp_path / "game.json")]) == 2
    assert "needs the file" in capsys.readouterr().err
