"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import sys
from pathlib import Path

import pandas as pd
import pytest

from adworlds.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|yaml|sh)\n(.*?)^```", re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r"^(?:\.venv/bin/)?adworlds (.*)", re.MULTILINE)


def examples(page):
    blocks = BLOCK.findall(page.read_text("utf-8"))
    return [(kind, text) for kind, text in blocks if kind != "sh" or COMMAND.search(text)]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    """A block that starts with a file's name is saved under it. Any other YAML must be a world or a graph."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "simulations").symlink_to(ROOT / "simulations")
    names = {}

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["adworlds", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        assert stop.value.code == 0, arguments

    for kind, text in examples(page):
        if named := re.match(r"# (\S+\.(?:yaml|py))\n", text):
            Path(named[1]).write_text(text, "utf-8")
        elif kind == "python":
            exec(text, names)
        elif kind == "sh":
            for line in COMMAND.findall(text.replace("\\\n", " ")):
                words = shlex.split(line, comments=True)
                run(*words, *["--jobs", "1"] * (words[0] in ("compare", "reproduce")))
        else:
            Path("example.yaml").write_text(text, "utf-8")
            run("show", "example.yaml")


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "results" / "README.md"], ids=lambda page: str(page.relative_to(ROOT))
)
def test_links_lead_somewhere(page):
    text = BLOCK.sub("", page.read_text("utf-8"))
    for link in re.findall(r"(?:\]\(|src=\")(?!https?:)([^)\"]+)", text):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], (
                link
            )


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("budgets all free causal truth shap_slope", "{}% of spend on the true response"),
        ("budgets all free causal xgboost_tuned shap_slope", "{}% on tuned XGBoost"),
        ("budgets all free causal xgboost shap_slope", "{}% on default XGBoost"),
        ("budgets all free none none keep_budget", "{}% for doing nothing"),
        ("budgets all free predictive xgboost_tuned shap_slope", "raises its loss to {}%"),
        ("budgets all fixed causal xgboost_tuned shap_slope", "slope loses {}% and"),
        ("budgets all fixed none none keep_budget", "and doing nothing {}%"),
        ("budgets identified free causal recommended cautious", "workflow loses {}% of spend"),
        ("budgets all free causal recommended cautious", "worlds it loses {}%"),
        ("budgets all free causal media_mix marginal_effect", "{}% without the caution"),
        ("wide_bounds all free causal media_mix shap_slope", "{}% by its slope"),
        ("wide_bounds all free causal media_mix marginal_effect", "{}% by its own predictions"),
    ],
)
def test_the_readme_quotes_the_published_regrets(row, words):
    study, worlds, *method = row.split()
    table = pd.read_csv(ROOT / "results" / "tables" / f"{study}_regret.csv")
    table = table[table["identification"].str.startswith(worlds)]
    lost = table.set_index(["problem", "features", "model", "reading"])["regret_pct"][tuple(method)]
    assert words.format(f"{lost:.1f}") in " ".join(PAGES[0].read_text("utf-8").split())
