"""No command replaces what is not its own, and each runs on a machine that is set up otherwise."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import adworlds
from adworlds.files import folder
from adworlds.files.folder import Ownership, publishing

RUNS = {
    "analyze": lambda out: adworlds.analyze("example", out=out),
    "compare": lambda out: adworlds.compare("edtech", 2, models=["linear"], readings=[], jobs=1, out=out),
    "reproduce": lambda out: adworlds.reproduce("identities", out, quick=True, jobs=1),
}


def files(out):
    return {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    root = tmp_path_factory.mktemp("written")
    for name, run in RUNS.items():
        run(root / name)
    return root


@pytest.fixture
def refused(monkeypatch):
    """Check that a command stops before it fits, and changes nothing."""

    def check(name, out, message):
        for step in ("analysis.findings.find", "api.compare.run_study", "api.reproduce.run_study"):
            module, _, function = f"adworlds.{step}".rpartition(".")
            monkeypatch.setattr(sys.modules[module], function, None)
        before = files(out)
        with pytest.raises(adworlds.InputError, match=message):
            RUNS[name](out)
        assert files(out) == before

    return check


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("analyze", "budget.csv"),
        ("analyze", "report.html"),
        ("analyze", "figures/curves.png"),
        ("compare", "summary.csv"),
        ("compare", "figures/pdp.svg"),
        ("reproduce", "tables/identities.csv"),
    ],
)
def test_a_users_own_file_is_not_replaced(written, refused, tmp_path, name, file):
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).write_text("mine")
    refused(name, tmp_path, f"{Path(file).name}: was not written by")


@pytest.mark.parametrize(("first", "second"), [("analyze", "compare"), ("compare", "analyze")])
def test_another_commands_report_is_not_replaced(written, refused, first, second):
    refused(second, written / first, f"report.html: holds a result of `adworlds {first}`")


def test_an_edited_result_is_not_replaced(written, refused, tmp_path):
    out = shutil.copytree(written / "analyze", tmp_path / "out")
    (out / "budget.csv").write_text("mine")
    refused("analyze", out, "budget.csv: has been edited")


@pytest.mark.parametrize("name", RUNS)
def test_a_folder_that_was_copied_without_its_ledger_takes_a_rerun(written, tmp_path, name):
    out = shutil.copytree(written / name, tmp_path / "out", ignore=shutil.ignore_patterns(".adworlds"))
    names = set(files(out))
    RUNS[name](out)
    assert names < set(files(out))


def test_a_page_of_format_1_vouches_only_for_the_files_that_it_had(written, refused, tmp_path):
    (tmp_path / "report.html").write_text("<title>shop.csv: what to do with the budget</title>")
    for name in ("budget.csv", "baseline.csv"):
        (tmp_path / name).write_text("")
    refused("analyze", tmp_path, "baseline.csv")


def test_files_that_a_killed_run_moved_in_are_still_ours(tmp_path, monkeypatch):
    def publish(text):
        with publishing(Ownership(tmp_path, "compare")) as folder_for:
            (folder_for("compare") / "a").write_text(text)

    publish("first")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(folder, "move_files", lambda *given, move=folder.move_files: (move(*given), 1 / 0))
        publish("second")
    publish("third")
    assert (tmp_path / "a").read_text() == "third"


@pytest.mark.parametrize("words", ["simulate {} --out a.csv", "show {} --figure a.svg"])
def test_a_lone_file_replaces_only_one_of_ours(command, tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    assert [command(*words.format(world).split())[0] for world in ("edtech", "funnel")] == [0, 0]
    (file,) = tmp_path.iterdir()
    file.write_text("mine")
    status, _, error = command(*words.format("edtech").split())
    assert (status, file.read_text()) == (2, "mine")
    assert "is not as adworlds wrote it" in error


def test_output_in_a_windows_code_page(tmp_path):
    table = adworlds.load_world("seasonal_budget").simulate().rename(columns={"spend": "テレビ"})
    table.to_csv(tmp_path / "a.csv")
    words = ["analyze", "a.csv", "--outcome", "sales", "--channels", "テレビ", "--out", "out"]
    done = subprocess.run(
        [sys.executable, "-c", "from adworlds.cli import main; main()", *words],
        cwd=tmp_path,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert done.returncode == 0
    assert r"\u30c6\u30ec\u30d3" in done.stdout.decode("cp1252")
