"""The graph and the tables of `analyze`, read together: the labels of an export become the graph's channels."""

import csv
import io
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from adworlds.analysis import starter
from adworlds.data.tables import Request, Reshaping, Source, Table, read_exports, read_table
from adworlds.errors import InputError
from adworlds.files.documents import validated
from adworlds.files.settings import names_in
from adworlds.graph.file import GraphFile, GraphSettings, graph_from, load_graph, with_channels

if TYPE_CHECKING:
    from adworlds.world.world import World


def chosen_graph(
    graph: str | Path | GraphFile | World | None, columns: dict[str, Any], keys: dict[str, Any]
) -> GraphFile:
    """The user's graph, or a starter made of the options that name `columns`; with `keys` in place of its own."""
    keys = {key: value for key, value in keys.items() if value is not None}
    columns = columns | {key: names_in(columns[key]) for key in ("channels", "controls")}
    channels = columns["channels"]
    if graph is None:
        if not columns["outcome"] or not channels:
            raise InputError("give a --graph file, or name the columns with --outcome and --channels")
        return graph_from("starter", starter.starter_document(**columns, **keys))
    if "by" in keys and channels:
        columns, keys = columns | {"channels": ()}, keys | {"spend": channels}
    if any(columns.values()):
        raise InputError(
            "the graph file names the columns; leave out --outcome, --channels, --controls, --date and --group"
        )
    loaded = load_graph(graph) if isinstance(graph, str | Path) else graph
    source = loaded if isinstance(loaded, GraphFile) else loaded.graph_file
    return (
        replace(source, settings=validated(GraphSettings, source.settings.model_dump() | keys))
        if keys
        else source
    )


def is_reshaped(tables: Sequence[Source], source: GraphFile) -> bool:
    """Whether the table to analyse must be made from the user's."""
    return len(tables) != 1 or bool(source.settings.by or source.settings.every)


def read_inputs(
    tables: Sequence[Source], source: GraphFile, formats: dict[str, Any], command: Sequence[str]
) -> tuple[Table, GraphFile]:
    """The table to analyse, and its graph. `formats` are the options that settle how cells are read."""
    settings = source.settings
    numbers, date, group = [settings.outcome, *settings.channels], settings.date, settings.group
    others = [node for node in source.graph.observed if node not in (*numbers, date, group)]
    asked: dict[str, Any] = formats | {"numbers": numbers, "controls": others, "date": date, "group": group}
    for each in tables:
        if not isinstance(each, str | Path | pd.DataFrame):
            raise InputError(f"a table should be a file or a DataFrame, not {type(each).__name__}")
    if not is_reshaped(tables, source):
        return read_table(tables[0], command, **asked), source

    spend = (settings.spend or settings.channels) if settings.by else []
    asked |= {"numbers": list(dict.fromkeys([*numbers, *spend])), "by": settings.by}
    table, labels = read_exports(tables, Request(**asked), Reshaping(spend, settings.every), command)
    source = with_channels(source, labels)
    kept = list(
        dict.fromkeys(filter(None, (group, date, settings.outcome, *source.settings.channels, *others)))
    )
    unused = [name for name in table.frame if name not in kept]
    notes = (
        [f"left out {settings.by} {', '.join(map(repr, unused))}, which the graph does not name"]
        if unused
        else []
    )
    return replace(table, frame=table.frame[kept], notes=(*table.notes, *notes)), source


def command_of(tables: Sequence[Source], options: dict[str, Any]) -> list[str]:
    """The words of the command that takes these tables and options, for an error to build on."""
    words = [
        "adworlds",
        "analyze",
        *(str(each) if isinstance(each, str | Path) else "TABLE" for each in tables),
    ]
    for key, value in options.items():
        option = f"--{key.replace('_', '-')}"
        if isinstance(value, str | Path | int | float):
            words += [option, str(value)]
        elif key == "what_if":
            words += [word for plan in value for word in (option, plan)]
        elif isinstance(value, list | tuple) and value:
            csv.writer(names := io.StringIO(), lineterminator="").writerow(value)
            words += [option, names.getvalue()]
    return words
