"""Dropping a reply's marked reasoning, and its markup."""

import re

_THINKING = "think|thought|reason|analy|scratch|reflect"
_MARK = re.compile(  # <notes>, <|im_end|>, <seed:think>, [/NOTES], [Begin reasoning], and such in other brackets
    r"[<\u25c1\u3010][/|\uff5c]{0,2}[^\W\d][\w:\u2581-]*(?: [\w-]+=[^<>\n]{0,100})?(?: ?/|[|\uff5c])?[>\u25b7\u3011]"
    rf"|[<\[{{]/?(?:(?:begin|start|end)[ _](?:of[ _])?)?(?:{_THINKING})[\w ]{{0,14}}[>\]}}]|\[(?:/\w+|eos|end)\]",
    re.IGNORECASE,
)
_ANSWERS = {"answer", "final", "final answer", "move", "action", "solution", "box", "guess", "dial", "clue"}
_PLAIN = {"response", "reply", "output", "assistant", "b", "i", "em", "strong", "code", "span", "p", "div", "br"}
_OTHER_MARKS = {  # as tags
    r"\A.*(?:<\|channel\|>final<\|message\|>|assistantfinal)|<s>": "",
    rf"```(?:{_THINKING}).*?(?:```|\Z)|<!--.*?(?:-->|\Z)": "\n",
    rf"(?i)[(\[](?:{_THINKING})\w*:[^)\]]*[)\]]?": "\n",
    r'\\boxed\{(?:\\text\{)?([^{}]*)\}+|"(?:answer|move|action)": ?"([^"]*)"[^}]*': r"<answer>\1\2</answer>",
    "</s>": "<eos>",
}


def answer_in(reply: str) -> str:
    """A reply without its tags, its special tokens, and any section that is marked as other than the answer."""
    for pattern, replacement in _OTHER_MARKS.items():
        reply = re.sub(pattern, replacement, reply, flags=re.DOTALL)
    text = _MARK.sub(_plain_tag, reply)
    # A section may never be closed, as by an end-of-text token, or have been opened by the chat template.
    text = re.sub(r"(?s)<think>.*?(?:</think>|\Z)", "\n", text).rpartition("</think>")[2]
    text = re.sub(r"(?s)<other>.*?(?:</other>|\Z)|</other>\s*\Z", "\n", text).rpartition("</other>")[2]
    text = re.sub(r"(?s)\A.*?<answer>|</?answer>", "\n", text)
    lines = (" ".join(line.split()) for line in text.splitlines())
    return "\n".join(line.lstrip("\u200e\u200f\ufeff") for line in lines if line)


def _plain_tag(mark: re.Match[str]) -> str:
    words = re.findall("[a-z]+", mark[0].lower().partition("=")[0])
    name = " ".join(word for word in words if word not in ("begin", "start", "end", "of"))
    slash = "/" if re.match(r".\|?/|<\w+\|>", mark[0]) else ""
    if re.search(_THINKING, name):
        return "</think>" if slash or "end" in words else "<think>"
    if name in _ANSWERS:
        return "</answer>" if slash or "end" in words else "<answer>"
    if name.partition(" ")[0] in _PLAIN:
        return "\n" if name in ("p", "div", "br") else ""
    return f"<{slash}other>"
