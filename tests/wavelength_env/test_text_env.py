import copy
import pickle

import pytest

import wavelength_env
from tabletop import InputError

REST_OF_A_TURN = ("heckle stay", "dial 60", "heckle left", "dial 60", "left", "right")


@pytest.fixture
def deck(tmp_path):
    (tmp_path / "deck.csv").write_text("left,right,clue,position\nCold,Hot,Ice,5\nCold,Hot,Tea,70\nCold,Hot,Lava,99\n")
    return tmp_path / "deck.csv"


@pytest.fixture
def table(deck):
    def table(*moves, **options):
        env = wavelength_env.text_env(deck=deck, **options)
        env.reset(seed=0)
        for move in moves:
            env.step(move)
        return env

    return table


def first_legal(env):
    return env.game.action_name(env.game_state.legal_actions()[0])


def test_an_observation_is_text_with_the_role_the_spectrum_the_clue_and_the_scores(table):
    env = table("side 0", "clue 0")
    clue = env.game_state.to_dict()["clue"]
    for seat, role in enumerate(("the psychic", "a rival", "a teammate", "a rival")):
        text = env.observe(f"player_{seat}")
        assert env.observation_space(f"player_{seat}").contains(text)
        for part in (
            f"team {seat % 2}, {role}",
            "Cold (0) to Hot (100)",
            f"Clue: {clue}",
            "team 0 has 0, team 1 has 1",
        ):
            assert part in text


@pytest.mark.parametrize("moves", [("side 0",), ("side 0", "say Soup"), ("side 0", "say Soup", *REST_OF_A_TURN[:-1])])
def test_only_the_psychic_reads_the_target_and_the_hand(table, moves):
    env = table(*moves)
    target = str(env.game_state.to_dict()["target"])
    assert f"Target: {target}" in env.observe("player_0")
    for agent in env.agents[1:]:
        assert not any(secret in env.observe(agent) for secret in ("Target", target, "Ice", "Tea", "Lava"))


def test_a_free_clue_is_heard_by_all_scored_and_shown_in_the_reveal(table):
    env = table("side 0", "say Chicken soup: homemade", render_mode="ansi")
    assert all("Clue: Chicken soup: homemade" in text for text in (env.render(), *map(env.observe, env.agents)))
    target = env.game_state.to_dict()["target"]
    for move in ("heckle stay", "dial 0", "heckle stay", f"dial {round(target)}", "left", "left"):
        env.step(move)
    assert f'"Chicken soup: homemade" on Cold (0) to Hot (100); target {target}' in env.observe("player_2")
    assert env.game_state.scores()[0] == 4
    env.step("side 0")
    env.step("clue 0")
    assert "Clue: Chicken" not in env.observe("player_2")


@pytest.mark.parametrize(("clue", "rule"), [("The coldest day", 4), ("seventy percent", 5)])
def test_a_clue_with_a_binding_breach_is_refused_with_its_rule_and_the_psychic_tries_again(table, clue, rule):
    env = table("side 0")
    with pytest.raises(ValueError, match=f"breaks rule {rule}"):
        env.step(f"say {clue}")
    assert env.agent_selection == "player_0"
    env.step("say A very old hotel")  # a modifier is only advised against
    assert env.agent_selection == "player_1"


def test_clues_are_checked_in_the_tables_language(table):
    with pytest.raises(InputError, match="breaks rule 5"):
        table("side 0", "say settanta per cento", language="it")


def test_a_remark_after_a_colon_is_public_for_the_rest_of_the_turn(table):
    env = table("side 0", "clue 0", "heckle left: no\nway", " Dial 60 : louder than a kettle")
    for text in map(env.observe, env.agents):
        assert "player_1 (rival): heckle left: no way\nplayer_2 (teammate): dial 60: louder than a kettle" in text
    for move in (*REST_OF_A_TURN[2:], "side 0", "clue 0"):
        env.step(move)
    assert "kettle" not in env.observe("player_0")


@pytest.mark.parametrize(
    ("moves", "cause"),
    [
        (["side 0: go left"], "psychic may not add a remark"),
        (["side 0", "clue 0: about 70"], "psychic may not add a remark"),
        (["say Soup"], "'say' is illegal now"),
        (["side 0", "say"], "needs a clue"),
        (["side 0", "say " + "a" * 501], "at most 500 characters"),
        (["side 0", "clue 0", "say Soup"], "'say' is illegal now"),
        (["side 0", "clue 0", "dial 60"], "is illegal now; legal: 'heckle far left'"),
        (["side 0", "clue 0", "heckle stay: \x1b[2J"], "control characters"),
        (["sied 0"], "did you mean 'side 0'"),
        ([0], "a move is text"),
    ],
)
def test_a_refused_move_names_its_cause_and_changes_nothing(table, moves, cause):
    env = table(*moves[:-1])
    before = env.game_state.to_dict(), env.last()
    with pytest.raises(InputError, match=cause):
        env.step(moves[-1])
    assert (env.game_state.to_dict(), env.last()) == before


def test_with_illegal_random_a_refused_reply_is_replaced_and_flagged(table):
    env = table("I would rather not", illegal="random")
    assert env.infos["player_0"]["illegal"] and env.game_state.to_dict()["spectrum"]


def test_numeric_players_move_by_themselves_and_rule_out_free_clues(table):
    env = table("side 0", players={1: "heuristic", 3: "random"})
    assert env.agents == ["player_0", "player_2"] and "say" not in env.observe("player_0")
    with pytest.raises(InputError, match="numeric player"):
        env.step("say Soup")
    env.step("clue 0")
    assert env.agent_selection == "player_2" and "player_1 (rival): heckle stay" in env.observe("player_2")


@pytest.mark.parametrize("options", [{}, {"reward": "score"}, {"mode": "coop"}, {"max_turns": 2}], ids=str)
def test_a_whole_game_pays_each_agent_its_return(table, options):
    env, paid = table(players={0: "heuristic", 3: "heuristic"}, **options), {"player_1": 0, "player_2": 0}
    for agent in env.agent_iter():
        _, reward, terminated, truncated, _ = env.last()
        paid[agent] += reward
        env.step(None if terminated or truncated else first_legal(env))
    assert truncated == ("max_turns" in options)
    assert list(paid.values()) == env.game_state.returns()[1:3].tolist()


def test_words_play_the_same_game_as_numbers(table, deck):
    state = wavelength_env.game(deck=deck).new(0)
    for move in ("side 1", "clue 2", *REST_OF_A_TURN):
        state.apply(move)
    assert table("side 1", "clue 2", *REST_OF_A_TURN).game_state.to_dict() == state.to_dict()


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))], ids=["copy", "pickle"])
def test_a_copy_keeps_the_conversation_and_plays_on_apart(table, clone):
    env = table("side 0", "say Soup", "heckle left: brr")
    twin = clone(env)
    assert twin.last() == env.last()
    twin.step("dial 9")
    assert (twin.game_state.to_dict()["dial"], env.game_state.to_dict()["dial"]) == (9, 50)


def test_a_picture_shows_the_typed_clue(table):
    soup, stew = (table("side 0", f"say {clue}", render_mode="rgb_array").render() for clue in ("Soup", "Stew"))
    assert soup.shape == stew.shape and (soup != stew).any()
