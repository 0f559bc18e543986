import re

import numpy as np
import pytest

import noria_env
import wavelength_env
from tabletop import InputError
from tabletop.display import drawing
from tabletop.display.rendering import pixels, render
from tests.records import MARKUP, words_in


@pytest.mark.parametrize("package", [noria_env, wavelength_env])
def test_rgb_array_keeps_its_size_and_follows_the_game(package):
    env = package.env(render_mode="rgb_array")
    env.reset(seed=0)
    before = env.render()
    env.step(env.game_state.legal_actions()[0])
    after = env.render()
    assert before.dtype == np.uint8 and before.shape == after.shape and before.shape[2] == 3
    assert min(before.shape[:2]) >= 400 and (before != after).any()


def test_ansi_returns_the_text_and_human_prints_it(capsys):
    state = noria_env.game().new(0)
    assert render(state, "ansi") == str(state) and render(state, "human") is None
    assert capsys.readouterr().out == f"{state}\n"


def test_a_notebook_is_given_the_picture_and_a_bad_seat_is_refused():
    state = noria_env.game().new(0)
    assert state._repr_svg_() == state.to_svg()
    with pytest.raises(InputError, match="seat must be"):
        state.to_svg(-1)


def test_a_game_with_no_picture_is_drawn_as_its_text(pig):
    state = pig.game().new(0)
    assert [line.replace("\xa0", " ") for line in words_in(state.to_svg())] == str(state).splitlines()
    assert min(render(state, "rgb_array").shape[:2]) >= 400


def test_letters_appear_with_the_shipped_font_alone(monkeypatch):
    monkeypatch.setattr("tabletop.display.rendering._NOT_IN_OUR_FONT", re.compile("never"))
    blank, one, other = (
        pixels(drawing.document(80, 40, "", drawing.text(5, 20, words, 20))).tobytes() for words in ("", "è", "é")
    )
    assert len({blank, one, other}) == 3


def test_words_stay_words_whatever_they_hold():
    svg = drawing.document(9, 9, MARKUP, drawing.tip(MARKUP, drawing.text(0, 0, MARKUP + "\x00\ud800")))
    assert words_in(svg) == [MARKUP, MARKUP + "  "]


@pytest.mark.parametrize("words", ["W" * 500, "many small words " * 30, "波" * 80])
def test_long_words_are_fitted_to_their_box(words):
    svg = drawing.document(400, 120, "", drawing.paragraph(drawing.Box(100, 30, 200, 60), words, 20))
    image = np.array(pixels(svg))
    rows, columns = (image != image[0, 0]).any(axis=2).nonzero()
    assert columns.min() >= 98 and columns.max() <= 302 and rows.min() >= 28 and rows.max() <= 92
