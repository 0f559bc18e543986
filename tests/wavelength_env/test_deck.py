import csv
import hashlib
import io
import itertools
import random
import statistics
import warnings
from pathlib import Path

import pytest

from tabletop.errors import InputError
from wavelength_env.clues.rules import check_clue
from wavelength_env.deck import rows as deck_module
from wavelength_env.deck.spectra import MAX_BYTES, MAX_SPECTRA, Clue, Deck, Spectrum, load_deck

SAMPLE = Path(__file__).parents[1] / "samples" / "deck-v1.csv"
TEXT = SAMPLE.read_text(encoding="utf-8")
ROWS = list(csv.reader(io.StringIO(TEXT)))
HEADER = "left,right,clue,position,spread\n"


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "mine.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_deck(path)

    return load


def saved(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def with_numbers(spell):
    return [ROWS[0], *([*row[:3], *(cell and spell(cell) for cell in row[3:])] for row in ROWS[1:])]


def test_a_version_one_deck_loads_in_tenths_with_22_for_a_blank_spread():
    whisper, crunch, pebble = load_deck(SAMPLE).spectra
    assert whisper.clues[1:3] == (Clue("Café chatter", 425, 205), Clue("Bells, whistles", 700, 220))
    assert crunch.clues[1] == Clue('A "ripe" pear', 613, 260)
    assert pebble == Spectrum("Pebble", "Boulder", (Clue("Bowling ball", 480, 220),))


SAVED_AS = {
    "semicolons": saved(delimiter=";"),
    "tabs": saved(delimiter="\t"),
    "sep line": "sep=;\n" + saved(delimiter=";"),
    "decimal commas": saved(with_numbers(lambda cell: cell.replace(".", ",")), delimiter=";"),
    "quoted decimal commas": saved(with_numbers(lambda cell: cell.replace(".", ","))),
    "percent signs": saved(with_numbers(lambda cell: f"{cell}\u00a0%")),
    "exponents": saved(with_numbers(lambda cell: f"{float(cell):.2E}")),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "UTF-16": saved(delimiter="\t").encode("utf-16"),
    "Windows-1252": TEXT.encode("cp1252"),
    "CRLF": TEXT.replace("\n", "\r\n"),
    "decomposed accents": TEXT.replace("é", "e\u0301"),
    "header in capitals": TEXT.replace(HEADER, "LEFT, Right ,Clue,Position (0-100),Spread %\n"),
    "longer names": TEXT.replace(HEADER, "Left end,RightEnd,Clue text,Position 0-100,Spread 0 to 100\n"),
    "pasted direction marks": TEXT.replace("Roar", "\u202aRoar\u202c"),
    "columns reversed": saved(row[::-1] for row in ROWS),
    "extra columns": saved([[*ROWS[0], "notes"], *([*row, "two\nlines"] for row in ROWS[1:])]),
    "index column": saved([number or "", *row] for number, row in enumerate(ROWS)),
    "spaces": saved([f"  {cell} " for cell in row] for row in ROWS),
    "spaces round quotes": TEXT.replace(',"Bells, whistles",', ', "Bells, whistles" ,'),
    "empty rows": TEXT.replace("\n", "\n\n,,,,\n"),
    "title": 'My "best deck, left to right\nSaved in 2024,,,,\n\n' + TEXT,
    "all quoted": saved(quoting=csv.QUOTE_ALL),
    "trailing delimiters": saved([ROWS[0], *([*row, ""] for row in ROWS[1:])]),
    "last cell left off": TEXT.replace("70,\n", "70\n"),
    "label typed another way": TEXT.replace("Whisper,Roar,Rocket", "whisper.,ROAR,Rocket"),
    "first label typed another way": TEXT.replace("Whisper,Roar,Falling", "WHISPER.,Roar,Falling"),
    "format version": saved([[*ROWS[0], "Format version"], [*ROWS[1], "1"], *ROWS[2:]]),
}


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.filterwarnings("error", "ignore:.*Windows-1252")
def test_a_deck_is_the_same_however_it_was_saved(load, way):
    deck, clean = load(SAVED_AS[way]), load_deck(SAMPLE)
    assert (deck, deck.fingerprint) == (clean, clean.fingerprint)


def test_spectra_keep_their_order_of_first_appearance(load):
    deck = load("left,right,clue,position\nUp,Down,Kite,5\nIn,Out,Kite,80\nUp,Down,Mole,94.95\n")
    assert deck.spectra == (
        Spectrum("Up", "Down", (Clue("Kite", 50, 220), Clue("Mole", 950, 220))),
        Spectrum("In", "Out", (Clue("Kite", 800, 220),)),
    )


def test_the_fingerprint_is_the_hash_of_the_content():
    deck = Deck((Spectrum("Up", "Down", (Clue("Kite", 50, 220),)),))
    assert deck.fingerprint == hashlib.sha256(b'[["Up","Down",[["Kite",50,220]]]]').hexdigest()


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        *((f"Up,Down,Mole,{bad},20", "position must be a number") for bad in ("nan", "inf", "-1", "100.01", "", "1_0")),
        *((f"Up,Down,Mole,90,{bad}", "spread must be a number") for bad in ("nan", "101", "1e999", "1.2.3", "n/a")),
        ("Up,Down,Mole,90,5,20", "6 cells under a header of 5"),
        ("Up,Down,Mole,90,5,", "6 cells under a header of 5"),
        ("Up,Down,Mole, blind,90,20", "6 cells under a header of 5"),
        ("up,down, KITE ,90,20", "repeated: line 2"),
        ('Up,Down,"Mole,90,20\nUp,Down,Worm,95,20', "quote is not closed"),
        ('Up,Down,"Mole,90,20\nUp,Down,Nail of 6",95,20', "quote is not closed"),
        (",,Mole,90,20", "left is blank"),
        ("Up,Down,,90,20", "clue is blank"),
        ("Up,UP,Mole,90,20", "both ends"),
        ("Up,Down,\x7fMole,90,20", "control character"),
        pytest.param(f"Up,Down,{'x' * 501},90,20", "500 characters", id="long cell"),
        pytest.param("," * 20_001, "20,000 characters", id="long line"),
    ],
)
def test_a_wrong_row_is_refused_with_its_file_line_and_cause(load, row, cause):
    with pytest.raises(InputError, match=rf"mine\.csv: line 4: .*{cause}"):
        load(f"{HEADER}Up,Down,Kite,5,20\n\n{row}\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "the deck is empty"),
        (HEADER + ",,,,\n", "the deck is empty"),
        ("Up,Down,Kite,5,20\n", "no header"),
        ("Up\nDown\n", "no header"),
        ("Up - Down\nIn - Out\nWet - Damp - Dry\n", "line 3: 'Wet - Damp - Dry' is not two ends"),
        ('[\n  ["Up", "Down"],\n  ["In", "Out"]\n]', "not CSV, but JSON"),
        ('{"left": "Up", "right": "Down"}\n{"left": "In", "right": "Out"}', "not CSV, but JSON"),
        ('["Up", "Down"]', "not CSV, but JSON"),
        ("Up,Down\nIn,Out\nWet,Dry,Towel\n", "line 3: 'Wet,Dry,Towel' is not two ends"),
        ("Up,Down\nIn\n", "line 2: 'In' is not two ends"),
        ("Up,Down\nIn,Out\nup,down\n", "line 3: the ends are repeated from line 1"),
        ("left,right,hint,place\nUp,Down,Kite,5\nUp,Down,Mole,90\n", "line 3: .*name their columns 'clue'"),
        ("Up,Down,\nIn,Out,\nleft,right,notes\nWet,Dry,\n", "line 1: cards stand above the header"),
        ("left,right,clue\nUp,Down,Kite\n", "line 1: the column 'position' is missing"),
        (HEADER + "Up,Down,Kite,5,20\nIn,Out,,,\n", "line 3: clue is blank"),
        ("left,right,clue,postion\n", "line 1: unknown column 'postion': did you mean 'position'"),
        ("left,right,clue,position,spred\n", "line 1: unknown column 'spred': did you mean 'spread'"),
        ("Title\nleft,right,position\n", "line 2: the column 'clue' is missing"),
        ("left,right,clue,position,Position\n", "line 1: the column 'position' appears more than once"),
        ("Up,Down,Kite,5,20\n" + HEADER + "Up,Down,Mole,90,20\n", "line 1: a clue stands above the header"),
        (HEADER + "Up,Down,Kite,0.05,0.2\nUp,Down,Mole,0.9,0.2\n", "line 2: .*not as fractions"),
        ("left,right,clue,position,format_version\nUp,Down,Kite,5,2\n", "line 2: format version '2' is unknown"),
        (b"Wet,Dry\nThin,\0Thick\n\n", "line 2: right holds a control character"),
        ("Up,Down\n\u201cx\u201d,y\n\n".encode("shift_jis"), "not a text file"),
        (b"PK\x03\x04\x14\x00\x06\x00\x08\x81\x8d", "not a text file"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(load, content, cause):
    with pytest.raises(InputError, match=rf"mine\.csv: {cause}"):
        load(content)


def test_a_path_that_is_no_file_is_refused(tmp_path):
    for path in (tmp_path, tmp_path / "absent.csv", 3):
        with pytest.raises(InputError):
            load_deck(path)


def test_a_deck_past_a_limit_is_refused(load, monkeypatch):
    rows = [f"Up,Down {number},Kite,5,20\n" for number in range(MAX_SPECTRA + 1)]
    assert len(load(HEADER + "".join(rows[:-1])).spectra) == MAX_SPECTRA
    with pytest.raises(InputError, match=r"line 4098: .*4,096 spectra"):
        load(HEADER + "".join(rows))
    with pytest.raises(InputError, match="32 MB"):
        load(b" " * (MAX_BYTES + 1))
    monkeypatch.setattr(deck_module, "MAX_CLUES", 3)
    with pytest.raises(InputError, match=r"line 5: .*3 clues"):
        load(HEADER + "".join(rows))


def test_clues_that_break_binding_rules_get_one_warning_with_their_lines(load):
    with pytest.warns(UserWarning) as caught:
        deck = load(HEADER + "Cold,Hot,Coldest day,5,20\nCold,Hot,Very old tea,40,20\nCold,Hot,70%,70,20\n")
    assert len(deck.spectra[0].clues) == 3
    assert len(caught) == 1
    assert str(caught[0].message).endswith("line 2 ('Coldest day', rule 4), line 4 ('70%', rule 5)")


def test_a_damaged_deck_loads_within_range_or_is_refused_in_one_line(load):
    rng = random.Random(0)
    pieces = [b"", b"nan", b"e9", b"left", b"\xef\xbb\xbf", *(bytes([byte]) for byte in b'",;\t\n\r\0\xff\x81%-.9 ')]
    loaded = 0
    for _ in range(400):
        data = bytearray(TEXT.encode())
        for place in rng.choices(range(len(data)), k=rng.randint(1, 3)):
            data[place : place + rng.randint(0, 3)] = rng.choice(pieces)
        try:
            with warnings.catch_warnings(action="ignore"):
                deck = load(data)
        except InputError as error:
            assert "mine.csv" in str(error) and str(error).isprintable()
            continue
        loaded += 1
        for clue in (clue for spectrum in deck.spectra for clue in spectrum.clues):
            assert clue.text and 0 <= clue.position <= 1000 and 0 <= clue.spread <= 1000
    assert 0 < loaded < 400


def test_the_shipped_deck_is_read_once():
    assert load_deck() is load_deck()


def test_every_shipped_spectrum_has_24_clues_that_cover_the_dial():
    assert len(load_deck().spectra) >= 62
    for spectrum in load_deck().spectra:
        positions = sorted(clue.position for clue in spectrum.clues)
        assert len(positions) >= 24 and positions[0] <= 50 and positions[-1] >= 950, spectrum.left
        assert max(after - before for before, after in itertools.pairwise(positions)) <= 80, spectrum.left


def test_shipped_spreads_run_from_11_to_33_and_average_22():
    spreads = [clue.spread for spectrum in load_deck().spectra for clue in spectrum.clues]
    assert (min(spreads), max(spreads)) == (110, 330)
    assert statistics.mean(spreads) == pytest.approx(220, abs=3)


def test_no_shipped_clue_breaks_any_rule():
    clues = [(clue.text, spectrum.left, spectrum.right) for spectrum in load_deck().spectra for clue in spectrum.clues]
    assert [clue for clue in clues if check_clue(*clue)] == []
