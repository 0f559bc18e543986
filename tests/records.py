"""Recorded games, and decks and pictures to test them with."""

import random
from xml.etree import ElementTree

from tabletop.display.replays import GameRecord

MARKUP = '<img src=x onerror="window.hacked=true">&amp;'


def random_record(game, seed=0, moves=None):
    state, rng, actions = game.new(seed), random.Random(seed), []
    while not state.is_over and len(actions) != moves:
        actions.append(game.action_name(rng.choice(state.legal_actions())))
        state.apply(actions[-1])
    return GameRecord(game, seed, actions)


def deck_of_markup(folder):
    """Every end and every clue is HTML."""
    quoted = MARKUP.replace('"', '""')
    clues = [
        f'"<b>Low{side}</b>","</text>High{side}","{quoted}{"z" * n}",{20 * n},10' for side in "ab" for n in range(6)
    ]
    (folder / "markup.csv").write_text("\n".join(["left,right,clue,position,spread", *clues]), encoding="utf-8")
    return folder / "markup.csv"


def words_in(svg):
    return [node.text for node in ElementTree.fromstring(svg).iter() if node.text]


def spots_in(svg):
    return [node.get("data-spot") for node in ElementTree.fromstring(svg).iter() if node.get("data-spot")]
