import numpy as np
import pytest

import noria_env
import wavelength_env
from agents.learning.ppo import settings as sections
from agents.learning.ppo.league import LEARNER, League
from agents.learning.ppo.shaping import Shaping
from tabletop.core.players import RandomPlayer
from tests.agents.networks import untrained


def league(names="ab", **settings):
    return League(sections.League(**settings), {name: RandomPlayer() for name in names})


def seatings(league, game):
    return league.draw_seating(game, 20_000, np.random.default_rng(0))


def test_the_learner_is_in_every_game_and_alone_with_itself_in_its_share():
    is_learner = seatings(league(self_play=0.3), noria_env.game()) == LEARNER
    assert is_learner.any(axis=1).all()
    assert is_learner.all(axis=1).mean() == pytest.approx(0.3, abs=0.01)
    assert np.ptp(is_learner.mean(axis=0)) < 0.02


def test_an_opponent_takes_a_whole_team():
    seating = seatings(league(self_play=0), wavelength_env.game(num_players=5))
    assert (seating[:, 2:] == seating[:, :-2]).all()
    assert (seating[:, 0] != seating[:, 1]).all()


@pytest.mark.parametrize(("mode", "split"), [("coop", 1), ("teams", 8 / 9)])
def test_a_share_of_games_has_strangers_on_the_learners_team(mode, split):
    """With 1, 2 or 3 of four seats, the learner has just one whole team in a third of a third of those games."""
    is_learner = seatings(league(self_play=1, partners=0.45), wavelength_env.game(mode=mode)) == LEARNER
    assert is_learner.any(axis=1).all()
    teams = 1 if mode == "coop" else 2
    is_split = (is_learner[:, teams:] != is_learner[:, :-teams]).any(axis=1)
    assert is_split.mean() == pytest.approx(0.45 * split, abs=0.01)


def test_an_opponent_that_wins_more_is_met_more():
    rivals = league(self_play=0, focus=2)
    rivals.note_results(np.tile([[LEARNER, 0], [LEARNER, 1]], (347, 1)), np.tile([[9, 1], [1, 9]], (347, 1)))
    # 347 games halve what is left of a record of 0.5, since each takes a 500th.
    assert [one.record for one in rivals.opponents] == pytest.approx([0.75, 0.25], abs=0.001)
    weak, strong = 0.25**2 + 0.02, 0.75**2 + 0.02
    opponents = seatings(rivals, noria_env.game(num_players=2)).max(axis=1)
    assert opponents.mean() == pytest.approx(strong / (weak + strong), abs=0.01)


def test_a_new_past_self_replaces_the_one_that_is_easiest_to_beat():
    game = noria_env.game()
    rivals = league("a", past_selves=2)
    for name in ("first", "second"):
        rivals.admit(name, untrained(game))
    for opponent, record in zip(rivals.opponents, (0.99, 0.4, 0.8), strict=True):
        opponent.record = record
    rivals.admit("third", untrained(game))
    assert [one.name for one in rivals.opponents] == ["a", "first", "third"]


def test_shaping_weighs_entries_of_the_observation_and_fades_to_nothing():
    game, name = noria_env.game(), "players.self.levels.research"
    shaping = Shaping(game, sections.Reward(shaping=(sections.Term(observation=name, weight=3, power=0.5),)))
    observation = np.ones((1, game.observation_size), np.float32)
    observation[0, game.observation_names.index(name)] = 4 / 9
    assert shaping.potential(observation) == pytest.approx([3 * 2 / 3])
    assert [shaping.strength(progress) for progress in (0, 0.3, 0.6, 1)] == pytest.approx([1, 0.5, 0, 0])


def test_a_shaping_pattern_pays_for_each_entry_that_it_matches():
    game, terms = noria_env.game(), (("players.self.ships.*", 2), ("players.self.ships.energy", 1))
    shaping = Shaping(
        game, sections.Reward(shaping=tuple(sections.Term(observation=name, weight=w) for name, w in terms))
    )
    assert shaping.potential(np.full((1, game.observation_size), 0.5, np.float32)) == pytest.approx([(3 * 2 + 1) / 2])
