"""What a player is told comes from the position."""

import re

import pytest

import noria_env
from tests.noria_env.positions import game_with, islands, position
from tests.playing import play, walk

# The words that would lead a reader to look for a move with each verb.
NAMES = {
    "again": r"\bagain\b",
    "use": r"\buse\b(?! the upgraded disc again)",
    "inspect": r"\binspect",
    "rotate": r"turn a ring|rearrange",
    "swap": r"\bswap",
    "sell": r"\bsell",
    "trade": r"buy a resource",
    "seat": r"\bseat\b",
    "dismiss": r"\bdismiss",
    "end": r"end your turn",
    "invest": r"\bclimb",
    "buy": r"buy a disc",
    "explore": r"\bexplore",
    "travel": r"\btravel",
    "take": r"take a ship",
    "build": r"\bbuild",
    "produce": r"\bproduce\b",
    "upgrade": r"\bupgrade\b",
    "repeat": r"\brepeat",
    "place": r"\bplace\b",
    "pay": r"\bpay\b",
}


def named(words):
    return {verb for verb, pattern in NAMES.items() if re.search(pattern, words, re.IGNORECASE)}


def verbs(state):
    return {state.game.action_name(action).split()[0] for action in state.legal_actions()} & NAMES.keys()


def moves(state):
    return {move.action: move for move in state.game.scene(state).moves()}


@pytest.mark.parametrize(("num_players", "share"), [(2, 0.0), (3, 0.5), (4, 0.8)])
def test_advice_names_the_moves_on_offer_and_no_other(num_players, share):
    game = noria_env.game(num_players=num_players)
    for state in walk(game.new(num_players), seed=2, heuristic_share=share):
        if state.is_over:
            break
        scene = game.scene(state)
        assert named(scene.advice()) == verbs(state)
        for action in map(game.action_name, state.legal_actions()):
            if action.startswith(("use", "again", "repeat")):
                promised = named(scene.move(game.action_id(action)).effect.partition(";")[0])
                after = play(state.clone(), action)
                assert promised <= verbs(after)
                assert promised == verbs(after) or after.to_dict()["stage"] not in ("city", "tool")


@pytest.mark.parametrize(
    ("waiting", "told"),
    [(0, "can never have a value"), (1, "can still reach 4 a level"), (2, "can still reach 8 a level")],
)
def test_a_climb_and_the_picture_say_how_far_a_chamber_can_rise(waiting, told):
    table = {"chambers": {"research": {"seated": 0, "waiting": waiting}}}
    state = play(position("s0=city", goods={"lamp": 1}, table=table), "use s0")
    assert told in moves(state)["invest research"].effect
    for picture in (state.to_svg(0), "".join(state.game.scene(state).panels(0))):
        assert picture.count("data-lost") == picture.count('data-lost="research"') == 4 - waiting


def test_exactly_the_moves_that_forfeit_a_second_action_warn_of_it():
    state = play(position("s0=energy+ m0=energy", knowledge=9, goods={"sail": 1}), "use s0")
    for action, move in moves(state).items():
        forfeits = action != "again" and not play(state.clone(), action).record.turn.may_go_again
        assert ("second action" in move.effect) == (forfeits or action == "end turn")
    assert not any("second action" in move.effect for move in moves(play(state, "again")).values())
    alone = moves(play(position("s0=energy+"), "use s0"))["end turn"]
    assert "second action" in alone.effect and "other discs" not in alone.effect


FULL = " ".join(f"{slot}=energy+" for slot in ("s1", "m0", "m1", "m2", "m3", "l0", "l1", "l2", "l3", "l4", "l5"))
SOLD_OUT = {"market": dict.fromkeys(("obsidian", "mycelium", "energy"), 0)}


@pytest.mark.parametrize(
    ("wheel", "settings", "why"),
    [
        (f"s0=city {FULL}", {}, "your wheel is full"),
        ("s0=city", {"table": SOLD_OUT}, "for no disc in the market"),
        ("s0=journey", {"table": islands(), "islands": {"in_play": [0] * 3}}, "no island is left"),
        ("s0=tool", {}, "no empty warehouse"),
        ("s0=tool", {"empty_warehouses": {"sail": 1}}, "lack the resources"),
        ("s0=bonus", {}, "you have used none"),
    ],
)
def test_a_disc_that_cannot_be_used_says_why(wheel, settings, why):
    game = game_with(islands=settings["islands"]) if "islands" in settings else None
    state = position(wheel, game=game, **{key: value for key, value in settings.items() if key != "islands"})
    [blocked] = state.game.scene(state).blocked()
    assert blocked.action == "use s0" and why in blocked.effect and "use s0" not in moves(state)
