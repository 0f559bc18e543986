import itertools

import pytest

import noria_env
from noria_env.rules.words import CHAMBERS, PATHS, RESOURCES
from tests.noria_env.positions import game_with, knowledge, own, position
from tests.playing import legal, play

LAST_TURN = {"round": 14, "to_move": 3}


def seated(**counts):
    return {name: {"waiting": 0, "seated": counts.get(name, 0)} for name in CHAMBERS}


def test_each_player_starts_with_a_ship_of_each_resource_and_one_knowledge():
    state = noria_env.game().new(0)
    for seat in range(4):
        assert (own(state, "ships", seat), own(state, "knowledge", seat)) == (dict.fromkeys(RESOURCES, 1), 1)
        assert not any(own(state, key, seat) for key in ("resources", "goods", "empty_warehouses", "levels"))
        assert (own(state, "factories_built", seat), own(state, "island", seat)) == (0, None)


def test_four_politicians_wait_in_each_chamber():
    assert noria_env.game().new(0).to_dict()["chambers"] == {name: {"waiting": 4, "seated": 0} for name in CHAMBERS}


def test_the_resource_discs_lie_in_a_different_order_for_each_player():
    game, first_orders = noria_env.game(), set()
    for seed in range(40):
        wheels = [player["wheel"] for player in game.new(seed).to_dict()["players"]]
        orders = [(wheel.pop("m0"), wheel.pop("l2"), wheel.pop("l5")) for wheel in wheels]
        assert len(set(orders)) == 4
        for wheel in wheels:
            assert {slot: disc for slot, disc in wheel.items() if disc} == {"s1": "city", "m2": "journey", "l3": "tool"}
        first_orders.add(orders[0])
    assert first_orders == set(itertools.permutations(RESOURCES))


@pytest.mark.parametrize(("num_players", "stock", "in_play"), [(2, 4, 5), (3, 5, 6), (4, 6, 7)])
def test_the_market_and_the_island_stack_grow_with_the_players(num_players, stock, in_play):
    data = noria_env.game(num_players=num_players).new(0).to_dict()
    assert list(data["market"].values()) == [stock] * 7
    assert (len(set(data["island_stack"])), data["islands"]) == (in_play, [])


def test_any_of_the_nine_islands_may_lie_on_top():
    game = noria_env.game(num_players=2)
    assert {game.new(seed).to_dict()["island_stack"][0] for seed in range(80)} == set(range(9))


def test_each_seat_takes_a_resource_and_then_a_free_level_before_the_next():
    state = noria_env.game(num_players=2).new(0)
    for seat in range(2):
        assert (state.to_move, legal(state)) == (seat, {f"start {resource}" for resource in RESOURCES})
        play(state, "start energy")
        assert (state.to_move, legal(state)) == (seat, {f"start {path}" for path in PATHS})
        play(state, "start research")
        assert (own(state, "resources", seat), own(state, "levels", seat)) == ({"energy": 1}, {"research": 1})
    assert (state.to_move, state.to_dict()["round"]) == (0, 1)
    assert "end turn" in legal(state)


def test_start_choices_come_as_often_as_the_options_say_with_repeats():
    state = game_with(game={"start_resources": 2, "start_steps": 3}).new(0)
    play(state, "start energy", "start energy", "start research", "start refinement", "start research")
    assert (own(state, "resources"), own(state, "levels")) == ({"energy": 2}, {"refinement": 1, "research": 2})
    assert state.to_move == 1


def test_with_no_start_choices_the_first_turn_comes_at_once():
    assert "end turn" in legal(game_with(game={"start_resources": 0, "start_steps": 0}).new(0))


def test_ending_a_turn_turns_all_three_rings_one_step():
    state = play(position("s0=city s1=tool m1=journey m3=bonus l0=energy l5=obsidian+"), "end turn")
    after = {"s1": "city", "s0": "tool", "m2": "journey", "m0": "bonus", "l1": "energy", "l0": "obsidian+"}
    assert (own(state, "wheel"), state.to_move) == (after, 1)


@pytest.mark.parametrize(("built", "income"), list(enumerate([0, 1, 1, 2, 2, 3, 3, 4])))
def test_factories_pay_knowledge_at_the_end_of_a_turn(built, income):
    assert knowledge(play(position(factories_built=built), "end turn")) == income


def test_bought_discs_are_placed_plain_and_in_order_after_the_wheel_has_turned():
    state = play(position("s0=city+"), "use s0", "buy energy", "again", "buy obsidian", "end turn")
    assert legal(state) == {f"place {slot}" for slot in state.to_dict()["players"][0]["wheel"]} - {"place s1"}
    play(state, "place s0")
    assert state.to_move == 0 and "s0" not in legal(state, "place")
    play(state, "place l4")
    assert (own(state, "wheel"), state.to_move) == ({"s0": "energy", "s1": "city+", "l4": "obsidian"}, 1)


@pytest.mark.parametrize(("num_players", "rounds"), [(2, 16), (3, 15), (4, 14)])
def test_the_game_ends_after_the_last_seat_of_the_last_round(num_players, rounds):
    state = position(num_players=num_players)
    for turn in range(rounds * num_players):
        assert (state.to_dict()["round"] - 1, state.to_move) == divmod(turn, num_players)
        play(state, "end turn")
    assert (state.is_over, state.is_truncated, legal(state)) == (True, False, set())
    assert (state.to_dict()["round"], state.to_dict()["to_move"]) == (rounds, None)


def test_even_the_final_turn_places_its_discs():
    state = position(rivals=[{}, {}, {"wheel": {"s0": "city"}}], table=LAST_TURN)
    assert not play(state, "use s0", "buy energy", "end turn").is_over
    assert play(state, "place l1").is_over


def test_the_score_is_levels_times_values_with_the_highest_and_the_lowest_again():
    chambers = seated(refinement=1, settlement=2, exploration=3, research=4, specialization=2, division=1)
    state = position(levels=dict(zip(PATHS, (5, 2, 7, 3), strict=True)), table={"chambers": chambers})
    assert own(state, "score") == state.scores()[0] == 5 * 2 + 2 * 4 + 7 * 9 + 3 * 16 + 7 * 6 + 2 * 3


def test_an_untouched_path_is_the_lowest_for_division():
    levels = dict(zip(PATHS, (5, 5, 5, 0), strict=True))
    assert own(position(levels=levels, table={"chambers": seated(division=4)}), "score") == 0


@pytest.mark.parametrize(
    ("levels", "returns"),
    [
        ((1, 3, 2, 0), [-1 / 3, 1, -1 / 3, -1 / 3]),
        ((3, 1, 3, 0), [1 / 3, -1 / 3, 1 / 3, -1 / 3]),
        ((2, 2, 2, 2), [0, 0, 0, 0]),
    ],
)
def test_the_highest_score_wins_and_a_tie_shares_the_win(levels, returns):
    first, *rivals = ({"levels": {"research": level}} for level in levels)
    state = position(**first, rivals=rivals, table=LAST_TURN | {"chambers": seated(research=1)})
    assert not state.returns().any()
    assert play(state, "end turn").returns() == pytest.approx(returns)


def test_the_score_reward_is_the_lead_over_the_rivals_mean():
    game = noria_env.game(num_players=3, reward="score")
    state = position(game=game, knowledge=1, levels={"research": 3}, rivals=[{"levels": {"research": 1}}])
    assert play(state, "seat research").returns() == pytest.approx([12 - 4 / 2, 4 - 12 / 2, 0 - 16 / 2])
