import threading

import numpy as np
import pytest

from tabletop.core.threads import spread


@pytest.mark.parametrize("light", [False, True])
@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize("count", [0, 1, 1023, 1024, 8193, 100_001])
def test_every_row_is_in_exactly_one_part(count, threads, light):
    parts = spread(threads, np.copy, np.arange(count), light=light)
    assert np.array_equal(np.sort(np.concatenate(parts)), np.arange(count))


def test_a_thread_that_is_held_up_leaves_its_other_parts_to_the_rest():
    rows, caller, done, rest_done = np.arange(16_000), threading.current_thread(), [], threading.Event()

    def kernel(part):
        if threading.current_thread() is not caller:
            assert rest_done.wait(60)
            return
        done.extend(part)
        if len(done) >= len(rows) - len(part):
            rest_done.set()

    spread(2, kernel, rows)
    assert len(done) >= 15_000


def test_a_fault_in_another_thread_reaches_the_caller():
    caller, has_begun = threading.current_thread(), threading.Event()

    def kernel(part):
        if threading.current_thread() is caller:
            assert has_begun.wait(60)
        else:
            has_begun.set()
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        spread(2, kernel, np.arange(16_000))
