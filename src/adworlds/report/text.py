"""What the commands print."""

import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from adworlds.study.agreement import Agreement

MOST_DISAGREEMENTS = 10


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


def description_lines(found: dict[str, Any]) -> Iterator[str]:
    yield ": ".join(filter(None, [found["name"], found["description"]])) + "\n"
    nodes = [
        (node, role + " (hidden)" * (node in found["hidden"]), ", ".join(found["parents"][node]))
        for node, role in found["roles"].items()
    ]
    yield from _aligned([("Node", "Role", "Parents"), *nodes])
    controls = found["adjustment_set"]
    adjusted = found["identification"] if controls is None else ", ".join(controls) or "none is needed"
    yield "\nAdjustment set: " + adjusted
    if "analyst_graph" in found:
        arrows = (f"{node} from {', '.join(each)}" for node, each in found["analyst_graph"].items() if each)
        yield "Models are given another graph: " + "; ".join(arrows)
    yield "Causal features: " + ", ".join(found["causal_features"])
    if found.get("date_controls"):
        yield "Controls made from the date: " + ", ".join(found["date_controls"])
    if "truth" not in found:
        return
    if "groups" in found:
        yield f"A panel of {len(found['groups']):,} groups, by {found['group']}. The step is for each group."
    if found["today"] != "all":
        yield f"Today's spend is that of the last {found['today']:,} periods."

    def true(channel: str, estimand: str) -> str:
        value, mcse = (found[key][channel][estimand] for key in ("truth", "truth_mcse"))
        return "undefined" if value is None else f"{value:.4g} ({mcse:.1g})"

    best = found["best_budget"] or {}
    yield f"\nThe truth, as {found['outcome']} per unit spent (Monte Carlo SE),"
    yield "and the most profitable multiples of today's spend:"
    rows = [["Channel", "Step", "ATE", "Marginal ROI", "ROI", *(f"Best, {name} total" for name in best)]]
    for channel, estimands in found["truth"].items():
        effects = [true(channel, each) for each in estimands]
        multiples = [f"{each[channel]:.2f}" for each in best.values()]
        rows.append([channel, f"{found['step'][channel]:,.8g}", *effects, *multiples])
    yield from _aligned(rows)


def finding_lines(entries: dict[str, Any], folder: Path) -> Iterator[str]:
    """Each figure's finding, and where it is, from the studies' entries in the manifest."""
    for name, entry in entries.items():
        yield f"\n{name}: {entry['description']}"
        for figure, about in entry["figures"].items():
            finding = f"{about['finding']}  [{figure}.png]"
            yield textwrap.fill(finding, 110, initial_indent="  - ", subsequent_indent="    ")
    if any(entry["quick"] for entry in entries.values()):
        yield "\nThese findings rest on few replicates, so they are noisy."
    yield f"\nFigures are in {folder / 'figures'}, and tables in {folder / 'tables'}."


def agreement_lines(found: Agreement, published: Path) -> Iterator[str]:
    if found.disagreements:
        count = f"{len(found.disagreements):,} of {found.compared:,}"
        yield f"{count} means DISAGREE with {published} beyond Monte Carlo error:"
        yield from (f"  {line}" for line in found.disagreements[:MOST_DISAGREEMENTS])
    elif found.compared:
        yield (
            f"All {found.compared:,} means agree with {published} within Monte Carlo error "
            f"(|z| under about {found.limit:.1f}, which allows for that many comparisons)."
        )
    else:
        yield f"Nothing could be compared with {published}."
    if found.unpublished:
        yield f"Not in {published}: {', '.join(found.unpublished)}"
