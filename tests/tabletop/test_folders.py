import errno

import pytest

from tabletop import InputError
from tabletop.storage import folders


def test_unfinished_writes_are_cleared_except_where_another_run_holds_the_folder(tmp_path):
    with folders.held(tmp_path / "seed-0"):
        for name in (".a.partial", "records/.b.partial", "records/c.json", "seed-0/.d.partial"):
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).touch()
        with folders.held(tmp_path):
            assert {path.name for path in tmp_path.rglob("*.*")} == {".lock", "c.json", ".d.partial"}


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_is_named_and_no_marker_file_stands_in(code, tmp_path, monkeypatch):
    def flock(*_):
        raise OSError(code, "No locks available")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", flock)
    with pytest.raises(InputError, match=f"{tmp_path}: .* no locks.* --out"), folders.held(tmp_path):
        pass
