import numpy as np
import pytest

from tests.manual import ROOT, blocks


def test_the_manuals_data_set_is_that_of_its_games_replayed_one_by_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (recipe,), made = (block.text for block in blocks(ROOT / "docs/tournaments.md") if "savez" in block.text), {}
    exec(recipe, made)
    data = dict(np.load("data.npz"))
    for game in (0, 7):
        state, rows, before = made["game"].new(made["batch"].seeds[game]), np.flatnonzero(made["games"] == game), []
        for row in rows:
            assert (data["observations"][row] == state.observe(state.to_move)).all()
            assert data["masks"][row].nonzero()[0].tolist() == state.legal_actions()
            before.append(state.returns()[state.to_move])
            state.apply(data["actions"][row])
        assert state.is_over and data["returns"][rows] == pytest.approx(state.returns()[made["seats"][rows]] - before)
