import os
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from adworlds.cli import main

# Tests run side by side, one a core. The variable reaches the libraries that load later.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
threadpool_limits(1)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Keeps the hashes of the files that tests write out of the developer's cache."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def keys():
    """The folder of answers computed with other tools."""
    return Path(__file__).parent / "keys"


@pytest.fixture(scope="session")
def outside_data():
    """Find another maker's data set by file name, or skip the test."""

    def find(name):
        folder = os.environ.get("ADWORLDS_DATA")
        if not folder or not (Path(folder) / name).exists():
            pytest.skip(f"{name} is not ours to ship; set ADWORLDS_DATA to a folder that holds it")
        return Path(folder) / name

    return find


@pytest.fixture
def write(tmp_path):
    """Save text as a file, and give its path."""

    def save(text, name="mine.yaml"):
        path = tmp_path / name
        path.write_text(text, encoding="utf-8")
        return path

    return save


@pytest.fixture
def command(capsys, monkeypatch):
    """Run a command, and give its status and what it printed to each stream."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["adworlds", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


class Formula:
    """A response given by a function of planned spend (plans × rows × channels)."""

    def __init__(self, spend, function):
        self.spend, self.function = np.asarray(spend, dtype=float), function
        self.channels = tuple(f"c{index}" for index in range(self.spend.shape[1]))

    def outcomes(self, plans):
        return self.function(plans.applied(self.spend))


@pytest.fixture(scope="session")
def formula():
    return Formula


@pytest.fixture(scope="session")
def make_data():
    """The dataset of a table, whose other columns all cause `y`; or of a world's data."""
    from adworlds.data.dataset import Dataset
    from adworlds.graph.features import feature_set
    from adworlds.graph.file import graph_from
    from adworlds.world.world import load_world

    def make(source, channels=("x",), features="causal", seed=9000, periods=None, table=None):
        if isinstance(source, pd.DataFrame):
            parents = {"y": [name for name in source if name not in ("y", "date")]}
            date = "date" if "date" in source else None
            table, graph = (
                source,
                graph_from("", {"outcome": "y", "channels": [*channels], "parents": parents, "date": date}),
            )
        else:
            world = load_world(source)
            table, graph = world.simulate(seed, periods) if table is None else table, world.graph_file
        return replace(Dataset.of(table, graph), features=feature_set(graph.graph, features), seed=seed)

    return make
