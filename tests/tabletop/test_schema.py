from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import pytest
from msgspec import Meta

from tabletop import InputError
from tabletop.storage.schema import Stored, check


@dataclass
class Plain:
    count: int = 1


class Inner(Stored, frozen=True):
    rate: Annotated[float, Meta(ge=0, le=1)] = 0.5
    sizes: tuple[int, ...] = ()
    mode: Literal["fast", "slow"] = "fast"


class Outer(Stored, frozen=True):
    steps: int | None
    inner: Inner = Inner()
    by_name: dict[str, list[int]] | None = None
    plain: Plain | None = None


def test_whole_floats_and_numpys_numbers_are_taken_at_any_depth():
    inner = {"rate": np.float32(0.25), "sizes": [np.int64(8), 1e1]}
    data = {"steps": 2e6, "inner": inner, "by_name": {"a": (3.0,)}, "plain": {"count": 4.0}}
    found = check(data, Outer, "mine.toml")
    assert found == Outer(2_000_000, Inner(0.25, (8, 10)), {"a": [3]}, Plain(4))
    assert type(found.steps) is int


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"steps": 2.5}, "steps cannot be 2.5: "),
        ({"inner": {"rate": 2}}, "inner.rate cannot be 2: "),
        ({"inner": {"sizes": [1, "2"]}}, "inner.sizes[1] cannot be '2': "),
        ({"inner": {"mode": "fsat"}}, "inner.mode cannot be 'fsat': did you mean 'fast'?"),
        ({"inner": {"rat": 1}}, "inner has an unknown key 'rat': did you mean 'rate'?"),
        ({"by_name": {"b\n": [None]}}, "by_name.b\\n[0] cannot be None: "),
    ],
)
def test_a_refusal_names_the_file_and_the_key(changes, message):
    with pytest.raises(InputError) as caught:
        check({"steps": 1} | changes, Outer, "mine.toml")
    assert str(caught.value).startswith(f"mine.toml: {message}")
