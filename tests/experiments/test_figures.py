"""What a paper needs of a report."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

from experiments import cli, report
from experiments.reports import figures
from experiments.reports.figures import Curve, Panel
from tests.manual import ROOT

OLD_NORIA, ALONE = (ROOT / "tests/samples" / name for name in ("tournament-v1-champion", "tournament-v1-alone"))


def texts_in(pictures):
    return {text.get_text() for picture in pictures for text in picture.findobj(Text)}


def learning(runs):
    steps = np.array([1, 2])
    curves = [Curve(f"run {run}", steps, np.outer(steps, np.ones(3)) / 20 + run / 100) for run in range(runs)]
    return figures.curves([Panel("", "wins", curves, is_rate=True)])


def test_a_figure_is_also_a_pdf_with_true_fonts_and_an_svg_with_its_names_as_text():
    files = figures.saved(figures.dots(["<b>$x$"], np.array([[2, 1, 3]]), "points", {}))
    assert files["png"].startswith(b"\x89PNG") and files["pdf"].startswith(b"%PDF") and b"/Type3" not in files["pdf"]
    assert b">&lt;b&gt;$x$</text>" in files["svg"]


def test_a_few_runs_share_axes_that_fit_them_and_no_colour():
    (axes,) = learning(6).axes
    assert len({line.get_color() for line in axes.lines}) == 6
    assert 0.04 < axes.get_ylim()[0] < 0.05 and 0.15 < axes.get_ylim()[1] < 0.16


def test_nine_runs_each_have_a_plot_on_one_scale():
    plots = learning(9).axes
    assert [(axes.get_title("left"), len(axes.lines)) for axes in plots] == [(f"run {run}", 1) for run in range(9)]
    ((low, high),) = {axes.get_ylim() for axes in plots}
    assert 0.04 < low < 0.05 and 0.18 < high < 0.19


def test_the_paths_of_the_winners_are_those_of_the_games(tmp_path, quick):
    games = pd.read_csv(ALONE / "games.csv")
    levels = pd.concat(
        games[games[f"win_share_{seat}"] == 1].filter(regex=f"level_.*_{seat}").rename(columns=lambda name: name[6:-2])
        for seat in (0, 1)
    )
    highest = levels.eq(levels.max(axis=1), axis=0)
    sheet = pd.read_csv(report(ALONE, out=tmp_path).with_name("1-paths-of-the-winners.csv"), index_col=[0, 1])
    assert dict(sheet["mean"]["(all players)"]) == pytest.approx(dict(highest.div(highest.sum(axis=1), axis=0).mean()))
    assert len(levels) == 2 and sheet["mean"]["random"].isna().all()


def test_tournaments_are_compared_under_the_labels_that_the_user_chooses(tmp_path, quick):
    labels = {OLD_NORIA: "Printed", ALONE.name: "Boxed", "heuristic": "=Script", "Elo scale": "Strength"}
    flags = [word for name, text in labels.items() for word in ("--label", str(name), text)]
    assert cli.main(["report", str(OLD_NORIA), str(ALONE), "--out", str(tmp_path), *flags]) == 0
    assert {"Printed", "Boxed", "=Script", "Strength", "among copies of"} <= texts_in(quick)
    assert not {"heuristic", "Elo scale"} & texts_in(quick)
    rates = pd.read_csv(tmp_path / "3-compared-win-rates.csv", index_col=[0, 1])["mean"]
    assert (rates["Printed", "'=Script"], rates["Boxed", "'=Script"]) == (0, 1)
    assert pd.read_csv(tmp_path / "2-alone.csv").win_rate.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("name", "text", "cause"), [("heuristc", "x", "did you mean 'heuristic'"), ("heuristic", "champion", "two things")]
)
def test_a_label_that_is_a_slip_is_refused(name, text, cause, tmp_path, capsys, quick):
    assert cli.main(["report", str(OLD_NORIA), "--out", str(tmp_path / "out"), "--label", name, text]) == 2
    assert cause in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_a_pdf_beside_a_report_of_the_first_release_is_not_that_reports(tmp_path, capsys, quick):
    folder = shutil.copytree(OLD_NORIA, tmp_path / "old")
    plan = json.loads((folder / "tournament.json").read_text()) | {"env_id": "tabletop/mine-v0", "charts": []}
    (folder / "tournament.json").write_text(json.dumps(plan))
    page = report(folder)
    page.write_text(page.read_text().replace("1-ratings.pdf, 1-ratings.svg, ", ""))
    page.with_name("1-ratings.pdf").write_text("mine")
    assert cli.main(["report", str(folder)]) == 2 and "would be lost" in capsys.readouterr().err
