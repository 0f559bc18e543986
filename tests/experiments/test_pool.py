import os
import threading

import pytest

from experiments.workers.pool import open_pool
from tabletop import InputError


def test_a_task_that_always_kills_its_worker_ends_in_one_line():
    with open_pool(os._exit, workers=2, ray=None) as pool, pytest.raises(InputError, match="a worker died 3 times"):
        pool.submit(1)
        list(pool.results())


def test_a_task_may_print_and_its_error_comes_back():
    with open_pool(lambda task: print("noise") or 6 // task, workers=2, ray=None) as pool:
        pool.submit(2)
        assert list(pool.results()) == [3]
        pool.submit(0)
        with pytest.raises(ZeroDivisionError):
            list(pool.results())


def test_what_cannot_be_sent_is_refused_with_advice():
    with pytest.raises(InputError, match="module:factory"):
        open_pool(threading.Lock().acquire, workers=2, ray=None)
