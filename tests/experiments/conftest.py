import pytest


@pytest.fixture
def quick(monkeypatch):
    """A report's figures are built, and then not drawn: a PNG's header stands for each. Gives the figures."""
    drawn = []

    def saved(figure):
        drawn.append(figure)
        return {"png": b"\x89PNG" + bytes(20 + len(drawn))}

    monkeypatch.setattr("experiments.reports.figures.saved", saved)
    return drawn
