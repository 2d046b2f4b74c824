"""Publishing removes a file only if we wrote it, nobody changed it, and its part no longer has it."""

import json
import threading
import time
from hashlib import sha256

import pytest

from adworlds.files.folder import Ownership, publishing


def publish(out, **parts):
    with publishing(Ownership(out, "reproduce")) as folder_for:
        for part, names in parts.items():
            for name in names:
                (folder_for(part) / name).write_text(part)


def names(out):
    return "".join(sorted(path.name for path in out.iterdir() if path.is_file()))


def test_only_our_own_unchanged_leftovers_go(tmp_path, write):
    write("theirs", "z")
    publish(tmp_path, one="abc", two="d")
    write("edited", "b")
    publish(tmp_path, one="ce")
    assert names(tmp_path) == "bcdez"


def test_a_file_that_another_part_has_stays(tmp_path):
    publish(tmp_path, one="ab")
    with publishing(Ownership(tmp_path, "reproduce")) as folder_for:
        (folder_for("two") / "a").write_text("one")
    publish(tmp_path, one="b")
    assert names(tmp_path) == "ab"


def test_a_failure_changes_nothing_and_a_killed_runs_files_are_not_published(tmp_path):
    publish(tmp_path, one="a")
    with pytest.raises(KeyboardInterrupt), publishing(Ownership(tmp_path, "reproduce")) as folder_for:
        (folder_for("one") / "b").write_text("half")
        scratch = folder_for("one")
        raise KeyboardInterrupt
    assert names(tmp_path) == "a"
    scratch.mkdir(parents=True)
    (scratch / "b").write_text("half")
    publish(tmp_path, one="c")
    assert names(tmp_path) == "c"


@pytest.mark.parametrize(
    "ledger", ["", "[1]", '{"one": 2}', json.dumps({"one": {"../a": sha256(b"theirs").hexdigest()}})]
)
def test_an_unsound_record_removes_nothing(tmp_path, write, ledger):
    publish(tmp_path / "out", one="a")
    write("theirs", "a")
    write(ledger, "out/.adworlds/written.json")
    publish(tmp_path / "out", one="b")
    assert (names(tmp_path), names(tmp_path / "out")) == ("a", "ab")


def test_a_second_publisher_says_that_it_waits_and_then_has_its_turn(tmp_path, monkeypatch):
    said = []
    monkeypatch.setattr("sys.stderr.write", said.append)
    second = threading.Thread(target=publish, args=[tmp_path], kwargs={"two": "b"})
    with publishing(Ownership(tmp_path, "reproduce")) as folder_for:
        (folder_for("one") / "a").write_text("one")
        second.start()
        while not said:
            time.sleep(0.05)
        assert said[0].startswith("Waiting for another run")
        assert names(tmp_path) == ""
    second.join()
    assert names(tmp_path) == "ab"
