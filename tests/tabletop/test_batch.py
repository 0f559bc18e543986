import copy
import multiprocessing
import pickle
import tracemalloc

import numpy as np
import pytest

import noria_env
import wavelength_env
from tabletop import InputError
from tests.tabletop.tables import advance, an_illegal_action, both_games, contents, every_table


@every_table
def test_a_row_plays_its_seeds_game_and_restarts_without_losing_its_end(package, options):
    batch = package.batch(2, seed=0, **options)
    step, game, ended = batch.reset(), batch.game, 0
    states = [game.new(int(seed)) for seed in batch.seeds]
    while ended < 3:
        actions = batch.random_actions()
        step = batch.step(actions)
        for row, state in enumerate(states):
            state.apply(actions[row])
            assert (step.terminated[row], step.truncated[row]) == (
                state.is_over != state.is_truncated,
                state.is_truncated,
            )
            if state.is_over:
                _check_end(batch, step, row, state)
                states[row], ended = game.new(int(batch.seeds[row])), ended + 1
            else:
                assert not step.final_scores[row].any()
            assert step.to_move[row] == states[row].to_move
            assert np.array_equal(step.observation[row], states[row].observe(states[row].to_move))
            assert step.action_mask[row].nonzero()[0].tolist() == states[row].legal_actions()


def _check_end(batch, step, row, state):
    assert step.final_scores[row].tolist() == state.scores()
    assert step.win_shares[row] == pytest.approx(state.win_shares())
    assert batch.final_state(row).to_dict() == state.to_dict()
    for seat in range(batch.game.num_players):
        assert np.array_equal(batch.final_observation(seat, [row])[0], state.observe(seat))


def test_there_is_no_final_observation_before_a_game_has_ended():
    with pytest.raises(InputError, match="no game has finished yet in row 1"):
        noria_env.batch(2).final_observation(0, [1])


@both_games
def test_a_step_has_the_promised_shapes_and_reuses_its_arrays(package):
    batch = package.batch(5, seed=0)
    first, game = vars(batch.reset()).copy(), batch.game
    assert (first["observation"].shape, first["observation"].dtype) == ((5, game.observation_size), np.float32)
    assert (first["action_mask"].shape, first["action_mask"].dtype) == ((5, game.num_actions), np.int8)
    assert first["rewards"].shape == first["final_scores"].shape == (5, 4)
    assert all(array is first[name] for name, array in vars(advance(batch, 1)).items())


@both_games
def test_a_step_allocates_nothing_for_its_games(package):
    batch, actions = package.batch(8192, seed=0), np.zeros(8192, np.int64)
    batch.step(batch.random_actions(actions))
    tracemalloc.start()
    try:
        for _ in range(5):
            batch.step(batch.random_actions(actions))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < len(batch) / 2  # bytes: the call's own few tuples, and no array of even one flag for each game


@pytest.mark.parametrize(("package", "steps"), [(noria_env, 400), (wavelength_env, 150)])
def test_results_do_not_depend_on_threads(package, steps):
    one, three = (package.batch(8201, seed=7, threads=threads) for threads in (1, 3))
    first_deals = one.seeds
    for _ in range(steps):
        alone, shared = advance(one, 1), advance(three, 1)
        assert np.array_equal(alone.rewards, shared.rewards)
    assert contents(alone) == contents(shared)
    assert (one.seeds != first_deals).any()


def _send_more_steps(batch, pipe):
    pipe.send(advance(batch, 5).observation)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_batch_whose_threads_have_started_survives_a_fork():
    batch = noria_env.batch(2048, seed=0, threads=2)
    advance(batch, 5)
    ours, theirs = multiprocessing.Pipe()
    child = multiprocessing.get_context("fork").Process(target=_send_more_steps, args=(batch, theirs))
    child.start()
    try:
        assert ours.poll(60), "the child hangs"
        assert np.array_equal(ours.recv(), advance(batch, 5).observation)
    finally:
        child.kill()
        child.join()


def test_neighbouring_seeds_share_no_game_and_one_seed_repeats():
    def deals(seed):
        batch = wavelength_env.batch(64, seed=seed, max_turns=1)
        # A turn of four players is 8 steps: side, clue, a dial and two heckles, the final dial, two votes.
        return [int(deal) for _ in range(5) if advance(batch, 8).truncated.all() for deal in batch.seeds]

    assert len({deal for seed in range(4) for deal in deals(seed)}) == 4 * 5 * 64
    assert deals(1) == deals(1)


@both_games
def test_reset_starts_the_same_games_again_unless_given_a_new_seed(package):
    batch = package.batch(3, seed=4)
    start = batch.state(2).to_dict()
    advance(batch, 9)
    batch.reset()
    assert batch.state(2).to_dict() == start
    batch.reset(5)
    assert batch.state(2).to_dict() == package.batch(3, seed=5).state(2).to_dict() != start


@both_games
@pytest.mark.parametrize("games", [[3, 1], np.array([False, True, False, True])])
def test_stepping_some_games_leaves_the_others_alone(package, games):
    batch = package.batch(4, seed=0)
    advance(batch, 5)
    states, actions = [batch.state(row) for row in range(4)], batch.random_actions()
    batch.step(actions[games], games)
    for row in (1, 3):
        states[row].apply(actions[row])
    assert [batch.state(row).to_dict() for row in range(4)] == [state.to_dict() for state in states]


def test_a_game_that_was_not_stepped_does_not_report_its_ending_twice():
    batch = wavelength_env.batch(2, seed=0, max_turns=1)
    assert advance(batch, 8).truncated.tolist() == [True, True]
    step = batch.step([0], [0])
    assert not step.truncated.any()
    assert not step.final_scores.any()


@both_games
def test_any_seat_of_any_game_can_be_observed(package):
    batch = package.batch(3, seed=0)
    advance(batch, 12)
    assert np.array_equal(batch.observe([3, 0], [2, 2]), [batch.state(2).observe(3), batch.state(2).observe(0)])
    assert np.array_equal(batch.observe(1), [batch.state(row).observe(1) for row in range(3)])


@both_games
def test_one_illegal_action_changes_no_game(package):
    batch = package.batch(4, seed=0)
    step = advance(batch, 3)
    actions = batch.random_actions()
    actions[2] = an_illegal_action(batch.state(2))
    before = batch.to_dict(), contents(step)
    with pytest.raises(ValueError, match=f"game 2: '{batch.game.action_name(actions[2])}' .* legal: '"):
        batch.step(actions)
    assert (batch.to_dict(), contents(step)) == before


def test_a_forgiving_batch_replaces_only_the_illegal_action_and_says_so():
    batch = wavelength_env.batch(3, seed=0, illegal="random")
    expected = batch.state(0)
    expected.apply("side 1")
    step = batch.step([batch.game.action_id(name) for name in ("side 1", "left", "side 0")])
    assert step.illegal.tolist() == [False, True, False]
    assert batch.state(0).to_dict() == expected.to_dict()
    assert batch.state(1).to_dict()["target"] is not None
    assert not advance(batch, 1).illegal.any()


def test_random_actions_are_uniform_over_the_legal_ones():
    batch = wavelength_env.batch(8000, seed=0, hand_size=16)
    advance(batch, 1)
    counts = np.bincount(batch.random_actions(), minlength=batch.game.num_actions)
    legal = batch.state(0).legal_actions()
    assert counts.nonzero()[0].tolist() == legal
    assert abs(counts[legal] - 500).max() < 4 * 500**0.5


@both_games
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda batch: pickle.loads(pickle.dumps(batch))])
def test_a_copied_batch_keeps_its_games_in_progress(package, duplicate):
    batch = package.batch(3, seed=0)
    advance(batch, 20)
    other = duplicate(batch)
    assert contents(advance(other, 500)) == contents(advance(batch, 500))
