"""The kernel runs where nothing compiled can be kept."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import adworlds

SCRIPT = """
import adworlds, adworlds.models.media_mix.kalman, adworlds.trees.means
from sklearn.tree import DecisionTreeRegressor

rows = [[0.0], [1.0]]
found = adworlds.explain(DecisionTreeRegressor().fit(rows, [1, 5]), rows)
print(adworlds.__file__, adworlds.trees.kernel._add_values.stats.cache_path, found.values.tolist())
"""


def test_an_install_that_cannot_be_written_to_runs_without_a_home_folder(tmp_path):
    copy = tmp_path / "adworlds"
    shutil.copytree(Path(adworlds.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__"))
    # Permissions do not hold root back, but a file in the place of a folder does.
    for folder in [copy, *copy.glob("**/")]:
        (folder / "__pycache__").touch()
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("NUMBA_", "XDG_"))}
    variables = kept | {"HOME": str(copy / "__pycache__" / "home"), "PYTHONPATH": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", SCRIPT], env=variables, capture_output=True, text=True)
    assert done.stdout == f"{copy / '__init__.py'} None [[-2.0], [2.0]]\n", done.stderr
