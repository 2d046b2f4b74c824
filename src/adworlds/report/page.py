"""Pages: the `report.html` on one world, a results folder's README, and what a notebook shows."""

import base64
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from adworlds.files.settings import Settings
from adworlds.graph.features import NOT_IDENTIFIED, adjustment_set
from adworlds.graph.file import GraphFile
from adworlds.report import names
from adworlds.report.figures.selection import direct, put_first
from adworlds.report.style import Drawing, Published
from adworlds.report.tables import markdown
from adworlds.study.probes.regret import KEEP, NONE
from adworlds.study.run import Results
from adworlds.world.world import World

GALLERY = "README.md"
GALLERY_MARK = "<!-- Written by adworlds reproduce, which rewrites it. -->"
SHOWN_ROWS, SHOWN_COLUMNS = 6, 12


def render(template: str, **values: Any) -> str:
    """Fill a Jinja template. HTML escapes all text; Markdown escapes what passes the filter `text`."""
    is_html, loader = template.endswith(".html"), PackageLoader("adworlds.report")
    templates = Environment(
        loader=loader, undefined=StrictUndefined, autoescape=is_html, trim_blocks=not is_html
    )
    templates.filters["text"] = markdown
    return templates.get_template(template).render(names=names, known=pd.notna, **values)


def embedded(image: Path) -> str:
    return base64.b64encode(image.read_bytes()).decode()


def write_page(results: Results, figures: list[Published], folder: Path) -> None:
    """A self-contained `report.html`. The figures are read from `folder`/figures, and embedded."""
    world, effects = results.study.scenarios[0].world, direct(results, "effects")[0].to_dict("records")
    images = [(each, embedded(folder / "figures" / f"{each.name}.png")) for each in figures]
    page = render(
        "compare.html",
        world=world,
        answers=answers(results),
        results=results,
        figures=images,
        effects=effects,
    )
    (folder / "report.html").write_text(page, encoding="utf-8")


def answers(results: Results) -> list[str]:
    """What a comparison found, in plain words."""
    world = results.study.scenarios[0].world
    settings, said = world.settings, []
    if adjustment_set(world.graph) is None:
        chosen = "the observed nodes that descend from no channel"
        if settings.analyst_graph is not None:
            chosen = "those that the analyst's graph calls for"
        said.append(
            f"The effect of spend is {NOT_IDENTIFIED}: no set of observed columns is valid. Here, causal features "
            f"are {chosen}, and may be biased."
        )
    effects, _ = direct(results, "effects")
    if "regret" in results.tables and effects["rmse"].notna().any():
        for problem, rows in results.tables["regret"].groupby("problem", sort=False):
            if problem == "free" or len(settings.channels) > 1:
                said.append(_budget_answer(settings, problem, rows.dropna(subset="regret_pct")))
    for channel, rows in effects.dropna(subset="rmse").groupby("channel", sort=False):
        # Feature sets that coincide tie exactly, and the graph's choice is the one to name.
        rows = put_first(rows, "features", "causal")
        best, worst = rows.loc[rows["rmse"].idxmin()], rows.loc[rows["rmse"].idxmax()]
        said.append(
            f"One more unit spent on {names.node(settings, channel)} truly brings {names.number(best['truth'])} in "
            f"{names.node(settings, settings.outcome)}. Closest is {names.method(best)}, typically off by "
            f"{names.number(best['rmse'])}; furthest is {names.method(worst)}, off by {names.number(worst['rmse'])}."
        )
    return said


def _budget_answer(settings: Settings, problem: str, rows: pd.DataFrame) -> str:
    """The range over the methods, and no winner: at a bound many tie, the misreadings among them."""
    keeping = _loses(settings, rows[rows["reading"] == KEEP].iloc[0])
    lines = [f"With {names.PROBLEMS[problem]}, keeping today's budget loses {keeping}."]
    readings = {"marginal_effect": "the marginal effect", "shap_slope": "the slope of the SHAP plot"}
    for reading, how in readings.items():
        part = rows[(rows["reading"] == reading) & (rows["features"] == "causal")].sort_values("regret_pct")
        losses = [f"{max(row.regret_pct, 0):.1f}% with {names.model(row.model)}" for row in part.itertuples()]
        if losses:
            lines.append(f"On causal features, a budget from {how} loses {names.listing(losses)}.")
    fitted = put_first(rows[rows["model"] != NONE], "features", "causal")
    if len(fitted) and fitted["regret_pct"].max() > 0.05:
        worst = fitted.loc[fitted["regret_pct"].idxmax()]
        method = f"{names.method(worst)}, {names.reading(worst['reading'])}"
        lines.append(f"The costliest advice (such as from {method}) loses {_loses(settings, worst)}.")
    return " ".join(lines)


def _loses(settings: Settings, row: pd.Series) -> str:
    money = names.money(settings, max(row["per_year"], 0))
    return f"{money} a year, {max(row['regret_pct'], 0):.1f}% of spend"


def write_gallery(studies: dict[str, Any], folder: Path, existing: Path) -> None:
    """Every figure in the manifest's entries, with its caption, the command that remakes it, and a citation.

    A README in `existing` that is someone's own is left alone.
    """
    old = existing / GALLERY
    if not old.exists() or old.read_bytes().startswith(GALLERY_MARK.encode()):
        page = render("gallery.md", mark=GALLERY_MARK, studies=dict(sorted(studies.items())))
        (folder / GALLERY).write_text(page, encoding="utf-8")


def tables_html(paragraphs: Sequence[str], tables: Mapping[str, pd.DataFrame]) -> str:
    """Some sentences, then the start of each table."""
    parts = [f"<p>{escape(text)}</p>" for text in paragraphs if text]
    for name, table in tables.items():
        corner = table.iloc[:SHOWN_ROWS, :SHOWN_COLUMNS]
        start = corner.to_html(index=False, na_rep="", float_format="{:.3g}".format)
        parts.append(f"<details><summary>{escape(name)}: {len(table):,} rows</summary>{start}</details>")
    return "".join(parts)


def world_html(subject: World | GraphFile, found: dict[str, Any], graph: Drawing) -> str:
    """The DAG, each node's role and equation, and the truth, from the subject's description."""
    image = base64.b64encode(graph._repr_png_()).decode()
    parts = [f"<p>{escape(found['description'])}</p>"]
    parts.append(f'<img alt="{escape(graph.title)}" width="700" src="data:image/png;base64,{image}">')
    if isinstance(subject, World):
        settings = subject.settings
        rows = [(node, found["roles"][node], text.strip()) for node, text in settings.nodes.items()]
        rows += [(name, "parameter", f"{value:g}") for name, value in settings.parameters.items()]
        rows += [(name, "by group", ", ".join(map(str, each))) for name, each in settings.by_group.items()]
        cells = "".join(
            f"<tr><td>{escape(node)}</td><td>{role}</td>"
            f"<td style='text-align: left'><code>{escape(text)}</code></td></tr>"
            for node, role, text in rows
        )
        truth = pd.DataFrame(found["truth"]).T.add_prefix("true ")
        truth = truth.join(pd.DataFrame(found["best_budget"]).add_prefix("best multiple, "))
        parts += [f"<table>{cells}</table>", truth.to_html(float_format="{:.2f}".format)]
    return "".join(parts)
