"""A real Dask scheduler and workers, each a process of its own on 127.0.0.1."""

import json
import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from sklearn.linear_model import Ridge

import adworlds

distributed = pytest.importorskip("distributed", reason="needs the extra `cluster`")
LOCAL = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
SILENT = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


@pytest.fixture
def cluster(start, until, tmp_path):
    """A scheduler's process. Its `address` is known, and `add` starts workers and waits for them."""
    file = tmp_path / "scheduler.json"
    scheduler = start("dask", "scheduler", *LOCAL, "--port", 0, "--scheduler-file", file, **SILENT)
    until(lambda: file.exists() and file.read_text().endswith("}"))
    address = json.loads(file.read_text())["address"]

    def add(count, threads=1, **variables):
        (home := tmp_path / "elsewhere").mkdir()
        options = ("--no-nanny", "--nthreads", threads, "--local-directory", home)
        env = os.environ | variables
        workers = [
            start("dask", "worker", address, *LOCAL, *options, cwd=home, env=env, **SILENT)
            for _ in range(count)
        ]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=120)
        return workers

    scheduler.address, scheduler.add = address, add
    return scheduler


def test_a_worker_killed_midway_leaves_the_local_result(cluster, midway, tmp_path, published, undisturbed):
    doomed, _ = cluster.add(2)
    process = midway("--scheduler", cluster.address)
    doomed.kill()
    assert len(list((tmp_path / "out").rglob("*.gz"))) < 100
    _, err = process.communicate()
    assert process.returncode == 0, err
    assert published(tmp_path / "out") == undisturbed


def test_a_worker_with_threads_needs_none_of_our_files(cluster, write):
    cluster.add(1, threads=3)
    world = adworlds.load_world(path := write(adworlds.load_world("fair_weather").path.read_text()))
    path.unlink()
    hold = adworlds.Reading(rule=lambda view, kind, problem: problem.today)
    options = {"models": {"ridge": Ridge(), "xgboost": None}, "features": ["causal"]}
    options["readings"] = {"hold": hold, "shap_slope": None}
    there = adworlds.compare(world, 6, scheduler=cluster.address, **options)
    assert there.estimates.equals(adworlds.compare(world, 6, jobs=1, **options).estimates)
    assert not there.estimates["failure"].count()


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_worker_whose_code_was_edited_is_refused(cluster, tmp_path, when):
    file = shutil.copytree(Path(adworlds.__file__).parent, tmp_path / "theirs" / "adworlds") / "transforms.py"
    options = {"models": ["linear"], "readings": [], "scheduler": cluster.address}
    if when == "before":
        file.write_text(file.read_text() + "# edited\n")
    cluster.add(1, PYTHONPATH=str(tmp_path / "theirs"))
    if when == "after":
        adworlds.compare("m_bias", 1, **options)
        file.write_text(file.read_text() + "# edited\n")
    said = {"before": r"a worker has adworlds \w+, and this machine", "after": "has changed since it started"}
    with pytest.raises(adworlds.InputError, match=said[when]):
        adworlds.compare("m_bias", 1, **options)


def test_a_lost_scheduler_is_an_error_and_its_work_is_kept(cluster, midway, study, tmp_path, capsys):
    cluster.add(1)
    process = midway("--scheduler", cluster.address)
    cluster.kill()
    _, err = process.communicate()
    assert process.returncode == 2
    assert "the connection to the scheduler was lost" in err.splitlines()[-1]
    assert "Traceback" not in err
    adworlds.reproduce(study, tmp_path / "out", jobs=1, progress=True)
    assert "Reused" in capsys.readouterr().err


def test_an_address_that_leads_to_no_scheduler_is_named(monkeypatch):
    monkeypatch.setattr("adworlds.study.cluster.CONNECT_SECONDS", 1)
    with socket.socket() as closed, socket.create_server(("127.0.0.1", 0)) as mute:
        closed.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{each.getsockname()[1]}" for each in (closed, mute)):
            with pytest.raises(ConnectionError, match=f"{address}: no Dask scheduler answered"):
                adworlds.compare("m_bias", 2, models=["linear"], scheduler=address)
        for bad in ("", address.replace("tcp", "tpc"), address.replace("tcp", "tls"), "127.0.0.1:port"):
            with pytest.raises(adworlds.InputError, match=r"scheduler: .*such as tcp://host:8786"):
                adworlds.compare("m_bias", 2, models=["linear"], scheduler=bad)
