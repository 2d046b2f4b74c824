"""An editor and mypy can see every public name, and its docstring's example runs."""

import doctest
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import adworlds
from adworlds import shapley, trees
from adworlds.api.show import Shown

NAMES = {
    name: getattr(home, name)
    for home in (adworlds, shapley, trees)
    for name in home.__all__
    if name != "KINDS"
}
METHODS = {
    "World": "changed simulate experiment",
    "Report": "figure",
    "Analysis": "figure",
    "Drawing": "save",
    "MediaMixModel": "fit predict inputs_of contributions effects response_curves",
}
NAMES |= {
    f"{owner}.{name}": getattr(NAMES[owner], name)
    for owner, names in METHODS.items()
    for name in names.split()
}
NAMES["Shown"] = Shown


def section(text, title):
    found = re.search(rf"^{title}\n-+\n(.*?)(?=^\w+\n-+\n|\Z)", text, re.DOTALL | re.MULTILINE)
    return found and found[1]


@pytest.mark.parametrize("name", NAMES)
def test_its_docstring_is_whole_and_its_example_runs(name, tmp_path, monkeypatch):
    thing, text = NAMES[name], inspect.cleandoc(NAMES[name].__doc__)
    if inspect.isclass(thing):
        assert section(text, "Parameters") or section(text, "Attributes")
    else:
        listed = re.findall(
            r"\w+", " ".join(re.findall(r"^[^\s:][^:\n]*", section(text, "Parameters"), re.MULTILINE))
        )
        assert set(listed) == set(inspect.signature(thing).parameters) - {"self"}
        assert section(text, "Returns") or thing.__annotations__["return"] is None
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(text, {"adworlds": adworlds, name: thing}, name, None, 0)
    failed, tried = doctest.DocTestRunner().run(example)
    assert tried
    assert not failed


def test_importing_the_package_loads_no_modelling_library():
    code = "import sys, adworlds; assert 'compare' in dir(adworlds) and not {'numpy', 'pandas'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_mypy_sees_the_names_and_no_others(tmp_path):
    lines = [
        "import adworlds",
        *(f"reveal_type(adworlds.{name})" for name in adworlds.__all__),
        "adworlds.compaer",
    ]
    (tmp_path / "use.py").write_text("\n".join(lines))
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", "--ignore-missing-imports", "use.py"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert said.count('Revealed type is "def (') == len(adworlds.__all__)
    assert 'has no attribute "compaer"' in said


def test_no_two_classes_share_a_name():
    files = Path(adworlds.__file__).parent.rglob("*.py")
    names = [
        name for path in files for name in re.findall(r"^class (\w+)", path.read_text("utf-8"), re.MULTILINE)
    ]
    assert sorted(names) == sorted(set(names))
