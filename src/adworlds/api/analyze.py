"""`analyze`: the recommended workflow on a user's own table."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from adworlds.analysis import starter
from adworlds.data.tables import read_table
from adworlds.errors import InputError
from adworlds.files.bundled import FOLDER
from adworlds.files.output import check_folder
from adworlds.files.settings import names_in
from adworlds.files.signed import was_edited
from adworlds.graph.file import GraphFile, graph_from, load_graph
from adworlds.report.own_data.files import FILES, TWIN

if TYPE_CHECKING:
    from adworlds.api.analysis import Analysis

EXAMPLE = "example"


def analyze(
    table: str | Path | pd.DataFrame,
    graph: str | Path | GraphFile | None = None,
    out: str | Path | None = None,
    *,
    outcome: str | None = None,
    channels: Sequence[str] = (),
    controls: Sequence[str] = (),
    date: str | None = None,
    group: str | None = None,
    margin: float | None = None,
    total: float | None = None,
    what_if: Sequence[str] = (),
    sheet: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
) -> "Analysis":
    """Estimate each channel's effect and recommend budgets; with `out`, write the report there.

    `table` is a DataFrame, a file, or "example". Without a `graph`, the columns named by `outcome`,
    `channels`, `controls`, `date` and `group` make a starter graph. `margin` replaces the graph's.
    `total` is the spend a period to share, and each `what_if` a plan to price, such as "TV=+20%, Radio=-10%".
    """
    if isinstance(table, str) and table == EXAMPLE:
        table = FOLDER / "data" / f"{EXAMPLE}.csv"
        graph = graph or (None if outcome else table.with_suffix(".yaml"))
    text, notes = "", []
    if graph is None:
        if not outcome or not channels:
            raise InputError("give a --graph file, or name the columns with --outcome and --channels")
        document = starter.starter_document(
            outcome, names_in(channels), names_in(controls), date=date, group=group, margin=margin
        )
        source, text = graph_from("starter", document), starter.starter_text(document)
        edit = (
            f". If that is wrong, edit the {starter.FILE} in the results, and pass it as --graph"
            if out
            else ""
        )
        notes.append(f"with no graph given, this assumes that {starter.ASSUMES}{edit}")
    elif outcome or channels or controls or date or group:
        raise InputError(
            "the graph file names the columns; leave out --outcome, --channels, --controls, --date and --group"
        )
    else:
        source = graph if isinstance(graph, GraphFile) else load_graph(graph)
        if margin is not None:
            source = graph_from(source.name, source.settings.model_dump() | {"margin": margin})
    if out is not None:
        _check_out(Path(out), [each for each in (table, graph) if isinstance(each, str | Path)], bool(text))

    settings = source.settings
    numbers = [settings.outcome, *settings.channels]
    read = read_table(
        table,
        numbers=numbers,
        controls=[
            node for node in source.graph.observed if node not in (*numbers, settings.date, settings.group)
        ],
        date=settings.date,
        group=settings.group,
        sheet=sheet,
        decimal=decimal,
        date_order=date_order,
    )
    # Only now, so that a fault in the files shows before the modelling libraries take seconds to load.
    from adworlds.analysis.dataset import Dataset
    from adworlds.analysis.findings import find
    from adworlds.api.analysis import Analysis, write_analysis

    # On matrices this small, threads only compete, and would change the order of sums.
    with threadpool_limits(1), np.errstate(all="ignore"):
        found = Analysis(
            **vars(find(Dataset.of(read.frame, source), total, names_in(what_if), [*notes, *read.notes]))
        )
    if out is not None:
        write_analysis(
            found, "Your table" if isinstance(table, pd.DataFrame) else Path(table).name, text, Path(out)
        )
    return found


def _check_out(out: Path, inputs: list[str | Path], writes_starter: bool) -> None:
    check_folder(out)
    if writes_starter and was_edited(out / starter.FILE, "starter"):
        raise InputError(
            f"{out / starter.FILE}: has been edited, so it is not replaced. "
            "Use it with --graph, or choose another --out"
        )
    if was_edited(out / TWIN, "twin"):
        raise InputError(
            f"{out / TWIN}: has been edited, or is not this release's, so it is not replaced. "
            "Rename it, or choose another --out"
        )
    for given in map(Path, inputs):
        if given.exists() and any((out / name).exists() and given.samefile(out / name) for name in FILES):
            raise InputError(f"{given}: the results would replace this file; choose another --out")
