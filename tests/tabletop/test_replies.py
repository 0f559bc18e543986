"""Replies as models write them."""

import pytest

import noria_env
import wavelength_env
from tabletop import InputError

LEADS = {
    "side": (),
    "clue": ("side 0",),
    "heckle": ("side 0", "clue 0"),
    "dial": ("side 0", "clue 0", "heckle stay"),
    "vote": ("side 0", "clue 0", "heckle stay", "dial 50", "heckle stay", "dial 50"),
}


def due(kind):
    state = wavelength_env.game().new(0)
    for action in LEADS[kind]:
        state.apply(action)
    return state.game.conversation(state)


@pytest.mark.parametrize(
    "reply",
    [
        *("dial 60", "Dial 60.", "**dial 60**", "dial: 60", "60", "60.", "**60**", "DIAL  60!", "`dial 60`", "dial60"),
        *("'dial 60'", "[dial 60]", "- dial 60", "dial\n60", "**Dial:** 60", "dial = 60", "dial 60.0", "dial 060"),
        *("Answer: 60", "**Final answer:** dial 60", "```\ndial 60\n```", "\u200edial 60\r\n", "60%", "dial **60**."),
        *('{"move": "dial 60"}', "<answer>60</answer>", r"So it is $\boxed{60}$", "I'd move the dial to 60"),
        "A doorbell is louder than 40, and quieter than 80.\n\ndial 60",
        "1. It is loud.\n2. It is no roar.\n60",
        "They said dial 40, which is low. Dial 60.",
        "The dial is at 50 and the clue is to the right, so dial 60",
        *("P: 60", "Dial P: 60"),
        "Right. Dial 60.",
        "I'd say about 60.",
        "60 - it is fairly loud",
        "dial 60 (a little over 50)",
        "dial 60\nA doorbell is nearer to 70 than to 30.",
        *("dial 60 because it is over 50", "I would dial 60, since it is loud", "I wonder about dial 40.\ndial 60"),
        "It is louder than a whisper, so dial 60.",
        "<think>dial 10\nor dial 20</think>\ndial 60",
        "It is loud: perhaps 70, perhaps 50.</think>60",
    ],
)
def test_these_all_play_dial_60_and_tell_nobody_anything_else(reply):
    assert due("dial").understand(reply) == ("dial 60", "", None)


@pytest.mark.parametrize(
    "reply",
    [
        *("dial 60.5", "60.5", "dial 60,5", "dial 101", "dial -5", "-5", "dial 600", "dial 60-70", "dial 60 or 70", ""),
        *("dial 60 or dial 70", "dial 60\ndial 70", "dial 60, dial 70", "60 or 70", "60\n70", "dial", "dial 6e1"),
        *("I would not dial 60", "Dial 40 is too low.", "Maybe dial 40. Or maybe dial 60.", "left", "<think>dial 60"),
        "They said dial 55, but 70 is better",
        "dial 60\nActually, dial 70 is better",
        "I could dial 40, or I would dial 60.",
        "Dial 40: too low.\nDial 60 seems best",
        "They said dial 50.\ndial 60.5",
        "The dial is at 50",
        *("I say dial 80. No wait, dial 40", "Dial 80. No wait, 40.", "dial 80\nMake that 40", "dial 60 (or 70)"),
        *("dial 80: no wait, dial 40", "Should I dial 60?", "Let me try dial 20</think>", "<notes>dial 20"),
        *("<think>I would write <answer>20</answer> and", "<|channel|>analysis<|message|>Dial 20.", "[THINK]dial 20"),
        "dial 60 because dial 40 is low",
        "dial 40\nNo, louder.\nFinal answer: dial 60",
        "dial 40: too low\ndial 70: too high\ndial 60",
        "Not dial 40 but dial 60",
        "I thought of dial 40, but **dial 60** is best",
        "I thought of dial 40, but I'll go with dial 60.",
        "1. The clue is loud\n2. It is",
    ],
)
def test_an_ambiguous_or_impossible_reply_is_refused_with_the_legal_moves_and_no_other_number(reply):
    with pytest.raises(InputError, match="legal: 'dial 0' to 'dial 100'") as refusal:
        due("dial").understand(reply)
    assert "did you mean" not in str(refusal.value) and "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("kind", "reply", "action", "words"),
    [
        ("dial", "dial 60: I would pick dial 70, or dial 5", "dial 60", "I would pick dial 70, or dial 5"),
        ("dial", "**dial 60: a kettle**", "dial 60", "a kettle"),
        ("dial", "**Dial 60:** a *loud* kettle", "dial 60", "a loud kettle"),
        ("dial", "It is loud.\ndial 60: a kettle\nPrivately, I doubt it.", "dial 60", "a kettle"),
        ("dial", "dial 60: a kettle\nbecause I doubt it", "dial 60", "a kettle"),
        ("heckle", "Heckle: far-left!", "heckle far left", ""),
        ("heckle", "heckle left: No, that is silly", "heckle left", "No, that is silly"),
        ("heckle", "far right", "heckle far right", ""),
        ("heckle", "Left: go on", "heckle left", "go on"),
        ("vote", "Left.", "left", ""),
        ("vote", "I vote **right**", "right", ""),
        ("vote", "The target is to the left of the dial.", "left", ""),
        ("vote", "They chose dial 50, so I pick right", "right", ""),
        ("side", "1", "side 1", ""),
        ("side", "side 1 = Cold (0) to Hot (100)", "side 1", ""),
        ("clue", "Clue 3.", "clue 3", ""),
        ("clue", "clue: 3", "clue 3", ""),
        ("clue", "The target is 12, so\nclue 3\nIt lies near 15.", "clue 3", ""),
        ("clue", "say Doorbell\nThe target is 61.3, so they should dial 61.", "clue 0", "Doorbell"),
        ("clue", "The target is high.\n\n**say Doorbell** as it is loud", "clue 0", "Doorbell"),
        ("clue", 'Say: "Doorbell" (the target is 61)', "clue 0", "Doorbell"),
        ("clue", "say **Doorbell**.", "clue 0", "Doorbell"),
        ("clue", "**Say:** Doorbell.", "clue 0", "Doorbell"),
        ("clue", "say\nDoorbell", "clue 0", "Doorbell"),
        ("clue", "It is high, so I'll say Doorbell.", "clue 0", "Doorbell"),
        ("clue", '{"move": "say Doorbell", "why": "it is high"}', "clue 0", "Doorbell"),
        ("clue", "Clue: Doorbell", "clue 0", "Doorbell"),
        *[
            ("clue", f"say {clue}", "clue 0", clue)
            for clue in ("M*A*S*H", "Dr. No", "Washington D.C.", "Monsters, Inc.", '"Jaws" theme', "Target practice")
        ],
    ],
)
def test_each_kind_of_move_is_found_with_its_public_words(kind, reply, action, words):
    assert due(kind).understand(reply) == (action, words, None)


@pytest.mark.parametrize(
    ("kind", "reply", "cause"),
    [
        ("vote", "left or right", "ambiguous.*legal: 'left', 'right'"),
        ("vote", "All right then, who knows", "names no move"),
        ("clue", "say Doorbell\nsay Kettle", "ambiguous.*'clue 0' to 'clue 15'.*'say TEXT'"),
        ("clue", "say Doorbell\nclue 3", "ambiguous"),
        ("vote", "Right.\nI vote left.", "ambiguous"),
        ("clue", "say Doorbell. No wait, say Kettle", "in doubt"),
        ("clue", "say Doorbell (note: high)", "everyone would hear"),
        ("clue", "say Doorbell<|im_en", "holds markup"),
        ("clue", "clue 16", "'clue 16' is illegal now"),
        ("clue", "I'd say something loud", "names no move"),
        ("clue", "say Doorbell because it is loud", "everyone would hear"),
        ("clue", "say Doorbell. The target is high", "everyone would hear"),
        ("clue", "say Doorbell (target 61)", "everyone would hear"),
    ],
)
def test_other_replies_are_refused_with_their_cause(kind, reply, cause):
    with pytest.raises(InputError, match=cause):
        due(kind).understand(reply)


MARKED = [
    *(f"<{name}>{{}}</{name}>" for name in ("think", "thought", "Reasoning", "seed:think", "scratchpad", "musing")),
    *(
        "{}</think>",
        "{}</pondering>",
        "[THINK]{}[/THINK]",
        "[NOTES]{}[/NOTES]",
        "\u25c1think\u25b7{}\u25c1/think\u25b7",
    ),
    *("<|begin_of_thought|>{}<|end_of_thought|>", "<|START_THINKING|>{}<|END_THINKING|><|START_RESPONSE|>"),
    *("<|channel>thought\n{}<channel|>", "```thinking\n{}\n```\n", "<!-- {} -->", '<think effort="low">{}</thinking>'),
    *("[Begin reasoning]{}[End reasoning]", "<Reasoning Process>{}</Reasoning Process>", "(thinking: {})"),
    "\u3010\u601d\u8003\u3011{}\u3010/\u601d\u8003\u3011",
    "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>",
]
END_TOKENS = ["", "</s>", "<|im_end|>", "<|eot_id|>\nsay Lava", "<end_of_turn>", " [/INST]", "<turn|>", "[EOS]"]
END_TOKENS += ["<\uff5cend\u2581of\u2581sentence\uff5c>", "<think>dial 5\nsay Lava</think>", "<|END_RESPONSE|>"]


@pytest.mark.parametrize("marked", MARKED)
def test_marked_reasoning_is_dropped_whatever_its_marks_and_no_markup_is_public(marked):
    thought = marked.format("It is about 44.\nsay Kettle\nDial 30.\nOr not.")
    for end in END_TOKENS:
        assert due("clue").understand(f"{thought}say Doorbell{end}") == ("clue 0", "Doorbell", None)
        assert due("dial").understand(f"{thought}dial 70: <b>a</b> `bell`{end}") == ("dial 70", "a bell", None)
    with pytest.raises(InputError, match=r"names no move|in doubt"):
        due("dial").understand(thought)


def test_a_clue_of_the_hand_may_be_given_by_its_words():
    conversation = due("clue")
    held = conversation.position(0)["hand"][5]["clue"]
    for reply in (held, f"Clue: {held}", f"clue 5: {held}", f"clue 5 = {held}", f"**clue 5** ({held})"):
        assert conversation.understand(reply) == ("clue 5", "", None)
    assert conversation.understand(f"clue K = {held}").action == "clue 5"


def test_every_legal_move_of_a_game_of_noria_is_found_however_it_is_dressed():
    game = noria_env.game(num_players=2)
    state, seen = game.new(0), set()
    conversation = game.conversation(state)
    for step in range(300):
        for name in set(conversation.legal_names()) - seen:
            seen.add(name)
            for reply in (f"**{name.upper()}**", f"I am done with that, and will think again.\n{name}: it is best"):
                assert conversation.understand(reply).action == name
        state.apply(state.legal_actions()[step * 7 % len(state.legal_actions())])
        if state.is_over:
            break
    assert len(seen) > 60
