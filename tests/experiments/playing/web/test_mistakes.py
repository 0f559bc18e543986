import numpy as np
import pytest

import noria_env
from agents.search.master import Turn
from experiments.playing.sitting import narrated
from experiments.playing.web import mistakes
from tabletop.display.replays import GameRecord
from tests.experiments.playing.web.browsing import SEED, scripted, until_round
from tests.experiments.playing.web.screens import answer, client_of
from tests.noria_env.positions import game_with
from tests.records import random_record

GAME = noria_env.game(num_players=2)
OPENING = [*["start energy", "start research"] * 2, *["end turn"] * 4]  # seat 0 then has its journey disc in m0
EXPLORING = ["use m0", "explore"]


@pytest.fixture(scope="module")
def client():
    return client_of()


def opened(client, record):
    return f"records/{client.post('records', json=record.to_dict()).json()['key']}"


def test_a_turn_that_master_was_made_to_throw_away_is_found_and_ask_agrees_with_the_graph(client):
    opening = scripted(GAME, until_round(4), player="master")
    record = scripted(GAME, until_round(6), opening=[*opening.actions, "end turn"], player="master")
    path = opened(client, record)
    reply = answer(client, f"{path}/chances")
    chances = reply["chances"]
    assert [sum(row) for row in chances] == pytest.approx([1] * (len(record.actions) + 1))
    assert not reply["doubt"]
    assert [one["number"] for one in reply["rounds"]] == [1, 2, 3, 4, 5]
    worst = reply["mistakes"][0]
    assert (worst["seat"], worst["period"], worst["start"]) == (0, "Round 4", len(opening.actions))
    assert worst["played"]["moves"] == [worst["instead"]["played"]] == ["End the turn"] != worst["better"]["moves"]
    for one in reply["mistakes"]:
        after = chances[one["end"]][one["seat"]]
        assert chances[one["start"]][one["seat"]] > after == one["played"]["chance"] < one["better"]["chance"]
    for move in range(0, len(record.actions), 11):
        value = answer(client, f"{path}/analysis", {"move": move, "agent": "master"})["value"]
        assert value == pytest.approx(chances[move][record.scene_after(move).state.seat], abs=1e-6)


@pytest.mark.parametrize("moves", [0, 1, 2, 9])
def test_an_unfinished_record_is_judged_as_far_as_it_goes(client, moves):
    path = opened(client, random_record(GAME, moves=moves))
    assert len(answer(client, f"{path}/chances")["chances"]) == moves + 1


class Judge:
    """In round 3 it explores and takes a ship if it can. `chance(state)` is seat 0's once that turn is over."""

    def __init__(self, chance):
        self.chance = chance

    def chances(self, states):
        own = np.array([self.chance(one) if one.record.round_number == 3 and one.seat else 0.5 for one in states])
        return np.stack([own, 1 - own], axis=1)

    def best_turn(self, state):
        legal = [GAME.action_name(action) for action in state.legal_actions()]
        if not state.record.num_revealed:
            names = EXPLORING
        else:
            names = [next(name for name in legal if name.startswith(("take", "end")))]
        return Turn([GAME.action_id(name) for name in names], None, is_whole=names == ["end turn"])


def marked(chance, *turn, game=GAME):
    record = GameRecord(game, SEED, [*OPENING, *turn])
    return mistakes.judged(Judge(chance), record, narrated(record))


def ships(state):
    return state.record.players[0].ships.sum()


def true_tile():
    return GAME.new(SEED).to_dict()["island_stack"][0]


@pytest.mark.parametrize(
    ("played", "better", "is_marked"),
    [(0.3, 0.5, True), (0.3, 0.32, False), (0.5, 0.9, False), (0.6, 0.9, False)],
)
def test_a_mark_needs_a_line_that_fell_and_a_turn_that_is_clearly_better(played, better, is_marked):
    found = marked(lambda state: better if ships(state) > 3 else played, "end turn")["mistakes"]
    assert len(found) == is_marked
    for one in found:
        assert one["better"]["moves"] == ["Use the journey disc (m0)", "Explore a new island"]
        assert one["better"]["chance"] == pytest.approx(better) and not one["better"]["is_whole"]


def test_a_better_turn_is_not_judged_by_the_true_stack():
    tiles = []

    def chance(state):
        if not state.record.num_revealed:
            return 0.1
        tiles.append(state.to_dict()["islands"][0]["id"])
        return 0.9 if tiles[-1] == true_tile() else 0.3

    [found] = marked(chance, "end turn")["mistakes"]
    assert len(set(tiles)) > 2 and found["better"]["chance"] < 0.6


def test_bad_luck_in_exploring_is_no_mistake_whatever_came_before():
    def chance(state):
        return 0.1 if state.to_dict()["islands"][0]["id"] == true_tile() else 0.6

    for before in ([], ["inspect l1"]):
        assert not marked(chance, *before, *EXPLORING, "take obsidian", "end turn")["mistakes"]


def test_a_mistake_after_exploring_is_shown_from_where_the_turns_part():
    [found] = marked(lambda state: 0.5 if ships(state) > 3 else 0.2, *EXPLORING, "done", "end turn")["mistakes"]
    assert found["instead"]["played"] == "Take nothing" and found["instead"]["better"].endswith(" ship")
    assert found["better"]["moves"][:2] == found["played"]["moves"][:2]


def test_the_review_says_when_the_judge_was_trained_on_other_components():
    game = game_with(2, game={"dismiss_any_chamber": True})
    assert "not trained on these components" in marked(lambda state: 0.5, game=game)["doubt"]
