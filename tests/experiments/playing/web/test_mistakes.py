import pytest

import noria_env
from tests.experiments.playing.web.browsing import scripted
from tests.experiments.playing.web.screens import client_of
from tests.records import random_record

GAME = noria_env.game(num_players=2)


@pytest.fixture(scope="module")
def judged():
    client = client_of()
    return lambda record: client.get(
        f"records/{client.post('records', json=record.to_dict()).json()['key']}/chances"
    ).json()


def test_the_one_turn_that_master_was_made_to_throw_away_is_found(judged):
    opening = scripted(GAME, lambda state: state.record.round_number == 8, player="master")
    record = scripted(GAME, opening=[*opening.actions, "end turn"], player="master")
    reply = judged(record)
    assert [sum(row) for row in reply["chances"]] == pytest.approx([1] * (len(record.actions) + 1), abs=1e-3)
    assert reply["chances"][-1] == record.last_scene().state.win_shares()
    worst = reply["mistakes"][0]
    assert (worst["seat"], worst["period"], worst["start"]) == (0, "Round 8", len(opening.actions))
    assert worst["played"]["moves"] == ["End the turn"] != worst["better"]["moves"]
    assert worst["better"]["chance"] > worst["played"]["chance"] == reply["chances"][worst["end"]][0]


@pytest.mark.parametrize("moves", [0, 1, 2, 9])
def test_an_unfinished_record_is_judged_as_far_as_it_goes(judged, moves):
    assert len(judged(random_record(GAME, moves=moves))["chances"]) == moves + 1
