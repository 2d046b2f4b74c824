"""After any fault, the same command resumes and gives the same bytes."""

import json
import os
import re
import signal
import subprocess
import sys

import pytest

import adworlds

resource = pytest.importorskip("resource", reason="these faults are made with POSIX signals and limits")


@pytest.fixture
def resumes(study, tmp_path, capsys, published, undisturbed):
    """Run the study again, check its files, and give the number of replicates that it said it reused."""

    def run():
        assert published(tmp_path / "out") == {}
        adworlds.reproduce(study, tmp_path / "out", jobs=1, progress=True)
        assert published(tmp_path / "out") == undisturbed
        said = re.search(r"Reused (\d+) of 100 replicates", capsys.readouterr().err)
        return int(said[1]) if said else 0

    return run


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c(midway, resumes, jobs):
    process = midway("--jobs", jobs)
    os.killpg(process.pid, signal.SIGINT)
    _, err = process.communicate()
    assert process.returncode == 130
    assert "the same command resumes" in err
    assert "Traceback" not in err
    assert "Warning" not in err
    assert 8 <= resumes() < 100


def test_kill_9_which_the_workers_do_not_outlive(midway, resumes):
    process = midway("--jobs", 2)
    process.kill()
    # The workers share the pipes, which close only when the last of them has gone.
    process.communicate(timeout=60)
    assert 8 <= resumes() < 100


def test_a_dead_worker(midway, resumes):
    process = midway("--jobs", 2)
    max(process.children(), key=lambda child: child.cpu_times().user).kill()
    _, err = process.communicate()
    assert process.returncode == 2
    assert re.search("^error: a worker process died.*the same command resumes$", err, re.MULTILINE)
    assert "Traceback" not in err
    assert 8 <= resumes() < 100


@pytest.mark.parametrize(("room", "reused"), [(100, 0), (8000, 100)], ids=["in a chunk", "in a figure"])
def test_a_disk_with_no_room(start, study, tmp_path, resumes, room, reused):
    """A limit on the size of a file fails a write halfway, as a full disk does, and needs no privileges."""
    process = start(
        *("adworlds", "reproduce", study, "--out", tmp_path / "out", "--jobs", 1),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    _, err = process.communicate()
    assert process.returncode == 2
    assert re.fullmatch("error: .*File too large.*the same command resumes", err.splitlines()[-1])
    assert resumes() == reused


def test_three_runs_at_once_into_one_folder(start, study, write, tmp_path, published, undisturbed):
    other = write(study.read_text().replace("seed: 9000", "seed: 9001"), "other.yaml")
    runs = [
        start("adworlds", "reproduce", each, "--out", tmp_path / "out", "--jobs", 1)
        for each in (study, study, other)
    ]
    assert [(run.communicate(), run.returncode)[1] for run in runs] == [0, 0, 0]
    found = published(tmp_path / "out")
    assert list(json.loads(found["manifest.json"])["studies"]) == ["long", "other"]
    assert all(found[name] == content for name, content in undisturbed.items() if "long" in name)


def test_workers_have_one_thread_whatever_the_environment_says():
    code = """
import numba, sklearn, threadpoolctl
from adworlds.study.workers import Workers
def threads():
    import numba, scipy.linalg, sklearn.ensemble
    return {numba.config.NUMBA_NUM_THREADS, *(each["num_threads"] for each in threadpoolctl.threadpool_info())}
Workers(2).finished([threads] * 2, "", lambda place, counts: print(counts))
"""
    many = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"], "2")
    done = subprocess.run([sys.executable, "-c", code], env=os.environ | many, capture_output=True, text=True)
    assert done.stdout.split() == ["{1}", "{1}"], done.stderr
