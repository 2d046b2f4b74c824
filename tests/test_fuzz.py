"""The first inputs of each fuzzer in scripts/fuzz.py, judged as it judges them."""

import runpy
from collections import Counter
from pathlib import Path

import pytest

verdict = runpy.run_path(str(Path(__file__).parents[1] / "scripts" / "fuzz.py"))["verdict"]


@pytest.mark.parametrize(("target", "inputs"), [("equations", 500), ("tables", 120)])
def test_any_input_gives_finite_numbers_or_a_short_message(tmp_path, target, inputs):
    endings = Counter(verdict(target, 0, number, tmp_path / "input") for number in range(inputs))
    assert min(endings["accepted"], endings["refused"]) > inputs / 6
