"""`analyze`: the recommended workflow on a user's own table."""

# So that help() can show a signature whose types are imported only for checking.
from __future__ import annotations

from collections.abc import Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from adworlds.analysis import starter
from adworlds.api.inputs import chosen_graph, command_of, is_reshaped, read_inputs
from adworlds.data.tables import Source
from adworlds.data.tables.experiments import read_experiments
from adworlds.errors import InputError
from adworlds.files.bundled import FOLDER
from adworlds.files.settings import names_in
from adworlds.graph.file import GraphFile
from adworlds.report.own_data.files import check_out

if TYPE_CHECKING:
    from adworlds.api.analysis import Analysis
    from adworlds.world.world import World

EXAMPLE = "example"


def analyze(
    table: Source | Sequence[Source],
    graph: str | Path | GraphFile | World | None = None,
    out: str | Path | None = None,
    *,
    outcome: str | None = None,
    channels: Sequence[str] = (),
    controls: Sequence[str] = (),
    date: str | None = None,
    group: str | None = None,
    by: str | None = None,
    every: str | None = None,
    margin: float | None = None,
    total: float | None = None,
    what_if: Sequence[str] = (),
    sheet: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    today: int | str | None = None,
    horizon: int | None = None,
    holidays: str | None = None,
    experiments: str | Path | pd.DataFrame | None = None,
    test_noise: float | None = None,
    model: Any = None,
    features: Sequence[str] = (),
) -> Analysis:
    """Estimate each channel's effect on your own table, and recommend budgets.

    Parameters
    ----------
    table : DataFrame, str or Path, or a list of them
        A table, a CSV, TSV, XLSX or Parquet file, or "example". Several are joined on the date.
    graph : str, Path, GraphFile or World, optional
        What causes what. Of a world, the graph and settings such as the margin are used, never the equations.
    out : str or Path, optional
        A folder for the tables, the figures, the twin world and report.html.
    outcome : str, optional
        With no `graph`: the column to explain.
    channels, controls : list of str
        With no `graph`: the columns of spend, and of other causes.
    date, group : str, optional
        With no `graph`: the column of dates, and that of a panel's regions.
    by : str, optional
        The column of a long table that names the channel. `channels` is then its column of spend.
    every : {"day", "week", "month"}, optional
        The period to sum to. Weeks start on Monday.
    margin : float, optional
        Profit for each unit of the outcome. It replaces the graph's.
    total : float, optional
        The spend a period that the fixed budget shares; by default, today's.
    what_if : str or list of str
        Plans to price, such as "TV=+20%, Radio=-500".
    sheet, decimal, date_order : str, optional
        Where the file leaves them in doubt: the workbook's sheet, "." or ",", and "dmy" or "mdy".
    today : int or "all", optional
        Today's spend is that of the last so many periods, or the table's mean. It replaces the graph's. By default
        it is the last year's, if there are dates.
    horizon : int, optional
        Plan a steady spend for so many periods after the table. By default, today's pattern is scaled.
    holidays : str, optional
        A country, such as "US", whose holidays are added to the events that are looked for. It replaces the graph's.
    experiments : DataFrame, str or Path, optional
        Results of lift tests: `channel`, `start`, `end`, `spend_change`, `lift` and `se`, and optionally
        `measured_until`, `groups`, `test` and `in_table`.
    test_noise : float, optional
        For planning the next test: the SD of its measured gap in one period, as a share of the mean outcome a
        period. By default it comes from the panel or from earlier tests, and else is 0.02.
    model : fitted model, function, str or Path, optional
        Your own model of the outcome, whose SHAP plot is audited in place of default XGBoost's: any model that
        `explain` takes, or a file in XGBoost's or LightGBM's own format. The table must hold its features.
    features : list of str, optional
        The table's columns in the model's order, if the model has no names for them, or other names.

    Returns
    -------
    Analysis

    Examples
    --------
    >>> table = adworlds.load_world("seasonal_budget").simulate()
    >>> found = adworlds.analyze(table, outcome="sales", channels=["spend"], controls=["season"], date="date")
    >>> found.effects["estimand"].tolist()
    ['ate', 'marginal_roi', 'roi']
    """
    options = {key: value for key, value in locals().items() if key != "table"} | {"out": out or "advice"}
    if isinstance(table, str) and table == EXAMPLE:
        table = FOLDER / "data" / f"{EXAMPLE}.csv"
        graph = graph or (None if outcome else table.with_suffix(".yaml"))
    if horizon is not None and (
        isinstance(horizon, bool) or not isinstance(horizon, Integral) or horizon < 1
    ):
        raise InputError(f"horizon: should be a number of periods, such as 13; not {horizon!r}")
    if test_noise is not None and (
        isinstance(test_noise, bool) or not isinstance(test_noise, Real) or not 0 < test_noise < 1
    ):
        raise InputError(f"test noise: should be a share between 0 and 1, such as 0.02; not {test_noise!r}")
    if len(features) and model is None:
        raise InputError("--features lists the columns of a --model; give that too")
    columns = {"outcome": outcome, "channels": channels, "controls": controls, "date": date, "group": group}
    keys = {"by": by, "every": every, "margin": margin, "today": today, "holidays": holidays}
    source, notes = chosen_graph(graph, columns, keys), []
    if graph is None:
        edit = f". If that is wrong, edit the {starter.FILE} in the results, and pass it as --graph"
        notes.append(f"with no graph given, this assumes that {starter.ASSUMES}{edit if out else ''}")

    tables = list(table) if isinstance(table, list | tuple) else [table]
    formats = {"sheet": sheet, "decimal": decimal, "date_order": date_order}
    reshaped = is_reshaped(tables, source)
    if out is not None:
        given = [Path(each) for each in (*tables, graph, experiments, model) if isinstance(each, str | Path)]
        check_out(Path(out), given, graph is None, reshaped)
    read, source = read_inputs(tables, source, formats, command_of(tables, options))
    tests = (
        None if experiments is None else read_experiments(experiments, source.settings, decimal, date_order)
    )
    # Only now, so that a fault in the files shows before the modelling libraries take seconds to load.
    from adworlds.analysis.findings import find
    from adworlds.analysis.intake import dataset_of
    from adworlds.analysis.own_model import own_plot
    from adworlds.api.analysis import Analysis, write_analysis

    # On matrices this small, threads only compete, and would change the order of sums.
    with threadpool_limits(1), np.errstate(all="ignore"):
        data, more = dataset_of(read.frame, source, tests)
        notes += [*read.notes, *more]
        plot = None if model is None else own_plot(model, names_in(features), read, source, data, decimal)
        found = Analysis(**vars(find(data, total, horizon, names_in(what_if), notes, test_noise, plot)))
    if out is not None:
        title = ", ".join(Path(each).name for each in tables if isinstance(each, str | Path)) or "Your table"
        text = starter.starter_text(source.settings) if graph is None else ""
        write_analysis(found, title, text, read.frame if reshaped else None, Path(out))
    return found
