import base64
import html
import json
import re
import shutil

import pandas as pd
import pytest

from experiments import cli, report, tournament
from experiments.reports import figures
from experiments.reports.training_section import over_seeds
from experiments.training.run_folder import write_metrics
from tests.manual import ROOT

SAMPLE = ROOT / "tests/samples/tournament-v1"


def a_run(folder, seed, wins):
    folder.mkdir(parents=True)
    summary = {"env_id": "tabletop/noria-v0", "seed": seed, "steps": max(wins), "seconds": 60}
    (folder / "run.json").write_text(json.dumps(summary))
    write_metrics(folder, [{"steps": steps, "seconds": 1, "win_rate/random": win} for steps, win in wins.items()])


def names_in(page):
    return {path.stem for path in page.parent.glob("*.png")}


def test_a_notebook_shows_the_page_in_a_frame_of_its_own(tmp_path, quick):
    a_run(tmp_path / "run", 0, {100: 0.5})
    page = report(tmp_path / "run")
    (shown,) = re.fullmatch(r'<iframe srcdoc="([^"]*)" sandbox="".*</iframe>', page._repr_html_()).groups()
    assert html.unescape(shown) == page.read_text("utf-8")


def test_the_page_holds_every_figure_and_each_has_its_numbers(tmp_path, quick):
    a_run(tmp_path / "run", 0, {100: 0.5})
    page = report(SAMPLE, tmp_path / "run", out=tmp_path / "out")
    text, pictures = page.read_text(), sorted(page.parent.glob("*.png"))
    shown = ("ratings", "win-rates", "head-to-head", "seats", "cross-play", "distance-from-the-target")
    shown += ("distance-from-the-target-by-role", "points-from-the-wedges", "points-from-the-wedges-by-role")
    assert names_in(page) == {"1-win-rate", *(f"2-{name}" for name in shown)}
    sources = re.findall(r'(?:src|href)="([^"#]+)"', text)
    assert sorted(sources) == sorted(
        f"data:image/png;base64,{base64.b64encode(p.read_bytes()).decode()}" for p in pictures
    )
    assert all(len(pd.read_csv(picture.with_suffix(".csv"))) for picture in pictures)


def test_each_figure_has_four_files(tmp_path):
    a_run(tmp_path / "run", 0, {100: 0.5})
    files = report(tmp_path / "run").parent.glob("1-win-rate.*")
    starts = {".png": b"\x89PNG", ".pdf": b"%PDF", ".svg": b"<?xm", ".csv": b"run,"}
    assert {path.suffix: path.read_bytes()[:4] for path in files} == starts


def test_distances_are_those_of_the_games_and_stand_beside_the_human_figures(tmp_path, quick):
    games = pd.read_csv(SAMPLE / "games.csv")
    own = pd.concat(
        games[games[f"player_{k}"] == "heuristic"].rename(columns=lambda c, k=k: c.removesuffix(f"_{k}"))
        for k in (0, 1)
    )
    means = pd.read_csv(report(SAMPLE, out=tmp_path).with_name("1-distance-from-the-target.csv"), index_col=0)["mean"]
    assert means["heuristic"] == pytest.approx(own.distance_tenths.sum() / 10 / own.turns.sum())
    assert means.iloc[2:].tolist() == [14.3, 10.3, 7.2]


def test_a_curve_has_a_band_over_the_span_that_all_seeds_cover(tmp_path, quick):
    a_run(tmp_path / "run/seed-0", 0, {100: 0.1, 200: 0.3, 400: 0.5})
    a_run(tmp_path / "run/seed-1", 1, {100: 0.3, 300: 0.9})
    curve = pd.read_csv(report(tmp_path / "run").with_name("1-win-rate.csv"))
    assert curve[["steps", "seeds", "lowest", "mean", "highest"]].to_numpy().tolist() == [
        [100, 2, 0.1, 0.2, 0.3],
        [200, 2, 0.3, 0.45, 0.6],
        [300, 2, 0.4, 0.65, 0.9],
    ]


def test_seeds_that_were_each_evaluated_once_make_one_point():
    steps, estimates, seeds = over_seeds([[{"steps": 10, "x": 1}], [{"steps": 12, "x": 3}], []], "x")
    assert (steps.tolist(), estimates.tolist(), seeds) == ([10], [[2, 1, 3]], 2)


def test_noria_shows_paths_discs_and_politics_and_names_stay_text(tmp_path, quick):
    tournament("noria", {"<script>$\\x$": "random", "=cmd": "random"}, games=4, out=tmp_path / "<i>")
    page = report(tmp_path)
    assert {"1-paths", "1-discs", "1-politicians-seated", "1-politicians-dismissed"} <= names_in(page)
    assert "&lt;script&gt;" in page.read_text() and not re.search("<script|<i>", page.read_text())
    assert set(pd.read_csv(page.with_name("1-paths.csv")).player) == {"<script>$\\x$", "'=cmd"}


def test_coop_has_scores_in_place_of_ratings_and_an_earlier_report_is_cleared(tmp_path, quick):
    tournament("wavelength", ["random"], options={"mode": "coop"}, games=2, out=tmp_path / "coop")
    report(SAMPLE, out=tmp_path / "out")
    (tmp_path / "out/notes.csv").write_text("mine")
    page = report(tmp_path / "coop", out=tmp_path / "out")
    assert "1-scores" in names_in(page) and not {"1-ratings", "1-seats"} & names_in(page)
    assert page.with_name("notes.csv").read_text() == "mine"


@pytest.mark.parametrize(("lines", "words"), [(1, "No game has finished"), (2, "1 of 8 games")])
def test_an_unfinished_tournament_says_so(lines, words, tmp_path, quick):
    for path in shutil.copytree(SAMPLE, tmp_path / "t").glob("*games.csv"):
        path.write_text("".join(path.read_text().splitlines(keepends=True)[:lines]))
    assert words in report(tmp_path / "t").read_text()


def test_long_names_that_differ_in_the_middle_stay_apart():
    assert len(set(figures.shortened([f"{'a' * 40}{middle}{'z' * 40}" for middle in "12"]))) == 2


@pytest.mark.parametrize(
    ("folder", "present", "cause"),
    [
        ("missing", "a", "there is no folder"),
        (".", "a", "holds no run and no tournament"),
        (SAMPLE, "report.html", "would be lost"),
        (SAMPLE, "1-ratings.csv", "would be lost"),
    ],
)
def test_a_mistake_gets_one_line_and_loses_nothing(folder, present, cause, tmp_path, capsys, quick):
    (tmp_path / present).write_text("mine")
    assert cli.main(["report", str(tmp_path / folder), "--out", str(tmp_path)]) == 2
    error = capsys.readouterr().err
    assert cause in error and error.count("\n") == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
