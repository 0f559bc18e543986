"""Decks as people keep them: in other code pages, under other headers, on other scales, and without clues."""

import io
import pickle
import warnings
import zipfile

import pytest

import wavelength_env
from tabletop.display.replays import GameRecord, record_from
from tabletop.errors import InputError, InputWarning
from tabletop.storage.files import read_toml
from wavelength_env.deck.spectra import Deck, Spectrum, load_deck

HEADER = "left,right,clue,position"
SPREADS = HEADER + ",{}\nCold,Hot,Tea,80,5\nCold,Hot,Snow,5,7\n"
PAIRS = "Wet,Dry\nThin,Thick\n"


@pytest.fixture
def load(tmp_path):
    """A deck, and the warnings about it."""

    def load(content, name="mine.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        with warnings.catch_warnings(record=True, action="always") as caught:
            deck = load_deck(tmp_path / name)
        messages = [str(one.message) for one in caught if one.category is InputWarning]
        assert len(messages) == len(caught) and all(name in one and "\n" not in one for one in messages)
        return deck, messages

    return load


def spreads(deck):
    return [clue.spread for clue in deck.spectra[0].clues]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize(
    "word", ["€5", "£", "°", "Чай", "お茶", "\u0645\u06cc\u200c\u0631\u0648\u0645", "🫨", "charset=cp1252 é"]
)
def test_a_short_file_in_unicode_is_never_taken_for_anything_else(load, encoding, word):
    assert load(f"left\tright\r\nUp\t{word}\r\n".encode(encoding)) == (Deck((Spectrum("Up", word, ()),)), [])


@pytest.mark.parametrize(
    ("word", "encoding"),
    [("Thé", "cp1252"), ("½", "cp1252"), ("Gorąco", "cp1250"), ("Жара", "cp1251"), ("Ζεστό", "cp1253"), ("热", "gbk")],
)
@pytest.mark.parametrize("end", ["", "\n"])  # an even number of bytes could be UTF-16
def test_any_other_code_page_is_read_as_windows_1252_with_a_warning(load, word, encoding, end):
    as_read = word.encode(encoding).decode("cp1252")
    deck, [warning] = load(f"left;right\nDown;{word}{end}".encode(encoding))
    assert deck.spectra[0].right == as_read
    assert "Windows-1252" in warning and repr(as_read) in warning and "save it as CSV UTF-8" in warning


def test_the_warning_quotes_a_word_of_the_part_that_is_utf_8(load):
    _, [warning] = load("left,right\nEau,Thé\n".encode("cp1252") + "Lait,Crème\n".encode())
    assert "'CrÃ¨me'" in warning


def test_toml_in_windows_1252_gets_the_warning_too(tmp_path):
    (tmp_path / "mine.toml").write_bytes('name = "Caffè"'.encode("cp1252"))
    with pytest.warns(InputWarning, match="Windows-1252, with 'Caffè': .*save it as UTF-8"):
        assert read_toml(tmp_path / "mine.toml") == {"name": "Caffè"}


def test_a_workbook_is_told_to_be_saved_as_csv(load, tmp_path):
    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    for content in (zipped.getvalue(), b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(16), '<?xml version="1.0"?>\n<a/>'):
        for name in ("mine.xlsx", "mine.csv"):
            with pytest.raises(InputError, match=r"a workbook.*save it as CSV"):
                load(content, name)
    (tmp_path / "mine.numbers").mkdir()
    with pytest.raises(InputError, match="a workbook: save it as CSV"):
        load_deck(tmp_path / "mine.numbers")
    assert load(PAIRS, "mine.xls")[0].spectra  # text is read whatever it is called


@pytest.mark.parametrize("title", ["Spread 0-100", "spread_0_100", "Spread in dial units", "ClueSpread", "Spreads"])
def test_spreads_are_found_under_a_longer_title(load, title):
    deck, messages = load(SPREADS.format(title))
    assert (spreads(deck), messages) == ([50, 70], [])


@pytest.mark.parametrize("title", ["SD", "Std. dev.", "sigma", "Spred 0-100", "+/-", "Deviazione", ""])
def test_a_column_that_may_hold_spreads_is_ignored_with_a_warning(load, title):
    deck, [warning] = load(SPREADS.format(title))
    assert spreads(deck) == [220, 220] and f"column {repr(title) if title else 5} is ignored" in warning


def test_other_columns_stay_ignored(load):
    plain = load(SPREADS.format("votes"))
    assert (spreads(plain[0]), plain[1]) == ([220, 220], [])
    assert load(SPREADS.format("Spreadsheet row")) == plain
    assert load(HEADER + ",Spread notes\nCold,Hot,Tea,80,wide\nCold,Hot,Snow,5,\n") == plain
    deck, [warning] = load(SPREADS.format("Spread 0-100").replace(",7", ",n/a"))
    assert deck == plain[0] and "is ignored" in warning


def test_what_was_stored_when_the_spreads_were_lost_opens_as_it_was_read(tmp_path):
    def game(title):
        (tmp_path / "mine.csv").write_text(SPREADS.format(title))
        return wavelength_env.game(deck=tmp_path / "mine.csv")

    then, now = game("ignored"), game("Spread 0-100")
    assert now.fingerprint == game("spread").fingerprint != then.fingerprint
    found = pickle.loads(pickle.dumps(now.stored_as(then.fingerprint)))
    assert (found.fingerprint, found.board.tobytes()) == (then.fingerprint, then.board.tobytes())
    assert now.board.tobytes() == game("spread").board.tobytes()
    state = then.new(0)
    state.apply("side 0")
    assert now.from_dict(state.to_dict()).to_dict() == state.to_dict() | {"fingerprint": now.fingerprint}
    assert now.stored_as("0" * 64) is None and game("spread").stored_as(then.fingerprint) is None


@pytest.mark.parametrize(
    ("titles", "numbers", "doubt"),
    [
        ("position", ["1", "4", "10"], "the positions seem to be on a scale of 0 to 10,"),
        ("position", ["1", "5"], "on a scale of 0 to 5,"),
        ("position", ["1", "4", "7"], "on a scale of 0 to 7,"),
        ("position", ["1", "6", "11", "16", "20"], "on a scale of 0 to 20,"),
        ("position", ["0.8"], "the positions seem to be fractions"),
        ("Position (0-180)", ["20", "90"], "on a scale of 0 to 180,"),
        ("position,spread", ["80,0.2", "5,0.12", "40,"], "the spreads seem to be fractions, on a scale of 0 to 1,"),
        ("position,Spread (out of 10)", ["80,2", "5,1"], "the spreads seem to be on a scale of 0 to 10,"),
        ("position,spread", ["80,0", "5,1"], None),
        ("Position (1-100)", ["5", "15"], None),
    ],
)
def test_another_scale_is_named_in_a_warning(load, titles, numbers, doubt):
    rows = "".join(f"Slow,Fast,Car {letter},{number}\n" for letter, number in zip("UVWYZ", numbers, strict=False))
    _, messages = load(f"left,right,clue,{titles}\n{rows}")
    assert [doubt in message for message in messages] == [True] * bool(doubt)


def test_one_spectrum_on_another_scale_is_named(load):
    _, [warning] = load(f"{HEADER}\nCold,Hot,Tea,80\nLow,High,Mole,1\nLow,High,Cat,3\nLow,High,Kite,9\n")
    assert "the positions of 'Low' / 'High' seem to be on a scale of 0 to 10," in warning


WET_AND_THIN = (Spectrum("Wet", "Dry", ()), Spectrum("Thin", "Thick", ()))


@pytest.mark.parametrize(
    "content",
    [
        *(f"{header}\n{PAIRS}" for header in ("left,right", "Left side,Right side", "End 1,End 2", "Sinistra,Destra")),
        "My cards, 2024\n\nleft,right\n" + PAIRS,
        "id,Right,Left\n1,Dry,Wet\n2,Thick,Thin\n",
        f"{HEADER},spread\nWet,Dry,,,\nThin,Thick\n",
        "left / right\nWet / Dry\nThin / Thick\n",
        "1\tWet - Dry\n2\tThin - Thick\n",
        "No.,Spectrum\n1,Wet / Dry\n2,Thin / Thick\n",
        "#;Links;Rechts\n1;Wet;Dry\n2;Thin;Thick\n",
        "1. Wet \u2013 Dry\n2. Thin \u2013 Thick\n",
        "1) Wet, Dry\n2) Thin, Thick\n",
    ],
)
def test_pairs_of_ends_load_as_spectra_without_clues(load, content):
    deck, messages = load(content)
    assert (deck.spectra, messages) == (WET_AND_THIN, [])
    assert not deck.has_clues


@pytest.mark.parametrize(
    "content",
    [
        PAIRS,
        "My cards\n\n" + PAIRS,
        "sep=;\nWet;Dry;\n;;\nThin ; Thick\n",
        ",Wet,Dry\n,Thin,Thick\n",
        *(f"Wet{mark}Dry\nThin{mark}Thick" for mark in (" / ", "/", " - ", "-", "\u2014", " vs. ", " <-> ", " | ")),
        "Cards\n- Wet - Dry\n- Thin - Thick\n",
        "Wet - Dry;;\nThin - Thick;;\n",
    ],
)
def test_the_first_line_of_a_list_with_no_header_is_a_card_and_is_quoted(load, content):
    deck, [warning] = load(content)
    assert deck.spectra == WET_AND_THIN
    assert "is read as the card 'Wet' / 'Dry': if it is a header, replace it" in warning


@pytest.mark.parametrize(
    ("first", "ends"),
    [
        *((line, line.split(";")) for line in ("Left-handed;Right-handed", "Hot, dry;Cold", "1900;2000")),
        ("French L;French R", ["French L", "French R"]),
        ("Easy to do - Hard to do", ["Easy to do", "Hard to do"]),
        ("Hot, dry - Ice-cold", ["Hot, dry", "Ice-cold"]),
    ],
)
def test_no_card_is_taken_for_a_header_or_a_title(load, first, ends):
    second = "Wet;Dry" if ";" in first else "Wet - Dry"
    deck, [warning] = load(f"{first}\n{second}\n")
    assert deck.spectra[0] == Spectrum(*ends, ()) and repr(ends[0]) in warning


@pytest.mark.parametrize(
    ("content", "doubt"),
    [
        (PAIRS + "Left,Right\nUp,Down\n", "line 3 is read as a card"),
        ("Tea,80\nSnow,5\n", "every right end is a number"),
        ("Wet - Dry,Up - Down\nIn - Out,Hot - Cold\n", "its ends look like pairs"),
        ("1,Wet - Dry\n2,Thin\n", "line 1 is read as the ends '1' and 'Wet - Dry'"),
        ("left,right,back left,back right\nWet,Dry,Up,Down\n", "without the columns 'back left', 'back right':"),
        ("id,left,right,word,score,notes\n1,Wet,Dry,Towel,20,\n", "without the columns 'word', 'score':"),
        ("left,right,target\nWet,Dry,20\n", "without the columns 'target':"),
    ],
)
def test_what_a_list_of_cards_may_have_lost_is_named(load, content, doubt):
    assert doubt in load(content)[1][-1]


@pytest.mark.parametrize(
    "content",
    [
        "left,right,hint,target\nCold,Hot,Tea,80\nCold,Hot,Snow,0\n",
        'left,right,clue,target,guess_list,guess_mean\nCold,Hot,Tea,80,"[7, 9]",8\nCold,Hot,Snow,0,"[1, 2]",1.5\n',
        "left,right,clue,target,position\nCold,Hot,Tea,1,80\nCold,Hot,Snow,2,0\n",
    ],
)
def test_hint_and_target_stand_for_clue_and_position(load, content):
    assert load(content) == load(f"{HEADER}\nCold,Hot,Tea,80\nCold,Hot,Snow,0\n")


@pytest.mark.parametrize(
    ("content", "as_read_then"),
    [
        ("1\tWet - Dry\n2\tThin - Thick\n", "1,Wet - Dry\n2,Thin - Thick\n"),
        ("No,Card\n1,Wet / Dry\n2,Thin / Thick\n", "No,Card\n1,Wet / Dry\n2,Thin / Thick\n"),
        ("1. Wet,Dry\n2. Thin,Thick\n", "1. Wet,Dry\n2. Thin,Thick\n"),
        ("left,right,hint,target\nWet,Dry,Towel,20\nThin,Thick,Wall,90\n", PAIRS),
    ],
)
def test_a_record_keeps_the_cards_that_it_was_played_with(tmp_path, content, as_read_then):
    path = tmp_path / "mine.csv"
    path.write_text("left,right\n" + as_read_then)
    played = GameRecord(wavelength_env.game(deck=path), 0, ["side 0", "clue 0"], words={2: "Zeppelin"})
    stored = played.to_dict()
    path.write_text(content)
    assert wavelength_env.game(deck=path).fingerprint != played.game.fingerprint
    opened = record_from(stored, "game.json", lambda name, options: wavelength_env.game(**options))
    assert opened.last_scene().text(None) == played.last_scene().text(None)
    assert opened.game.needs_words
    state = played.last_scene().state.to_dict()
    assert wavelength_env.game(deck=path).from_dict(state).to_dict() == state
