import multiprocessing
import os
import subprocess
import sys
import threading
import time

import psutil
import pytest

from experiments.workers.executors import completed, open_executor
from tabletop import InputError
from tests.manual import ROOT

_SCRIPT = "import sys; del sys.path[0]; from experiments.workers.executors import open_executor\n"
_SETTINGS = {"env": os.environ | {"PYTHONPATH": str(ROOT)}, "stdout": subprocess.PIPE, "text": True}


def on_two_workers(work, tasks):
    with open_executor(workers=2) as executor:
        return sorted(completed(executor, work, tasks, at_once=2))


def test_a_task_that_always_kills_its_worker_ends_in_one_line():
    with pytest.raises(InputError, match="a worker died 3 times"):
        on_two_workers(os._exit, [1])


def test_a_task_may_print_and_its_error_comes_back(capfd):
    with open_executor(workers=2) as executor:
        assert executor.submit(lambda: print("noise") or 3).result() == 3
        with pytest.raises(ZeroDivisionError):
            executor.submit(divmod, 1, 0).result()
    assert not capfd.readouterr().out


def test_what_cannot_be_sent_is_refused_with_advice():
    with pytest.raises(InputError, match="module:factory"):
        on_two_workers(threading.Lock().acquire, [True])


def test_a_death_loses_no_task_and_repeats_no_result(tmp_path):
    def work(number):
        if number == 2 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return number

    assert on_two_workers(work, range(6)) == list(range(6))
    assert (tmp_path / "died").exists()
    assert not multiprocessing.active_children()


def test_a_task_gets_time_to_save_though_another_worker_is_idle(tmp_path):
    def work():
        try:
            (tmp_path / "started").touch()
            while True:
                time.sleep(0.01)
        except KeyboardInterrupt:
            time.sleep(0.3)
            (tmp_path / "saved").touch()

    with open_executor(workers=2, tasks_save=True) as executor:
        future = executor.submit(work)
        while not (tmp_path / "started").exists() and not future.done():
            time.sleep(0.01)
    assert (tmp_path / "saved").exists()
    assert not multiprocessing.active_children()


def test_no_worker_outlives_a_parent_that_is_killed(tmp_path):
    script = _SCRIPT + "with open_executor(workers=2) as executor:\n"
    script += "    print(executor.submit(abs, -1).result(), flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, **_SETTINGS) as parent:
        assert parent.stdout.readline() == "1\n"
        children = psutil.Process(parent.pid).children()
        parent.kill()
    _, alive = psutil.wait_procs(children, timeout=20)
    assert len(children) >= 2
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)


def test_a_file_in_the_current_folder_hides_no_module_from_the_workers(tmp_path):
    (tmp_path / "signal.py").write_text("open('imported', 'w')")
    script = _SCRIPT + "with open_executor(workers=2) as executor:\n"
    script += "    print(executor.submit(abs, -1).result())"
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path, **_SETTINGS).stdout == "1\n"
    assert not (tmp_path / "imported").exists()
