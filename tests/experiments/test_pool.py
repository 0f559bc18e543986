import multiprocessing
import os
import subprocess
import sys
import threading
import time

import pytest

from experiments.workers.pool import open_pool
from tabletop import InputError
from tests.manual import ROOT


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


def test_one_death_leaves_the_other_workers_at_their_tasks(tmp_path):
    def work(name):
        with (tmp_path / name).open("a") as starts:
            starts.write("x")
        while name == "survivor" and not (tmp_path / "replaced").exists():
            time.sleep(0.01)
        while name == "victim" and not (tmp_path / "survivor").exists():
            time.sleep(0.01)
        if name == "victim" and (tmp_path / name).read_text() == "x":
            os._exit(1)
        (tmp_path / "replaced").touch()
        return name

    with open_pool(work, workers=2, ray=None) as pool:
        pool.submit("survivor")
        pool.submit("victim")
        assert sorted(pool.results()) == ["survivor", "victim"]
    assert [(tmp_path / name).read_text() for name in ("survivor", "victim")] == ["x", "xx"]
    assert not multiprocessing.active_children()


def test_a_file_in_the_current_folder_hides_no_module_from_the_workers(tmp_path):
    (tmp_path / "signal.py").write_text("open('imported', 'w')")
    script = "import sys; del sys.path[0]; from experiments.workers.pool import open_pool\n"
    script += "with open_pool(abs, workers=2, ray=None) as pool:\n"
    script += "    pool.submit(-1); print(*pool.results())"
    settings = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(ROOT)}, "capture_output": True, "text": True}
    assert subprocess.run([sys.executable, "-c", script], **settings).stdout == "1\n"
    assert not (tmp_path / "imported").exists()
