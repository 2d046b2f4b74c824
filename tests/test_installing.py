"""What installing asks of a user's environment. `.ci/lowest` runs these with the oldest libraries allowed."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
REQUIRED = [
    Requirement(line)
    for lines in (PROJECT["dependencies"], *PROJECT["optional-dependencies"].values())
    for line in lines
    if not line.startswith("adworlds[")
]


def test_no_other_build_of_xgboost_overwrites_the_users_own():
    assert [each.name for each in REQUIRED if "xgboost" in each.name] == ["xgboost"]


def test_each_library_has_a_lower_bound_and_no_other():
    assert [str(each) for each in REQUIRED if [bound.operator for bound in each.specifier] != [">="]] == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("show", "Missing argument"),
        ("simulate edtech", "Missing option"),
        ("show edtech --jsno", "No such option"),
        ("simulate edtech --out a.csv --seed x", "Invalid value"),
        ("shw", "No such command"),
    ],
)
def test_a_usage_error_is_no_traceback(arguments, message, tmp_path):
    command = [sys.executable, "-c", "from adworlds.cli import main; main()", *arguments.split()]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 2
    assert message in done.stderr
    assert "Traceback" not in done.stderr
