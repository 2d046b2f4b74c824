"""A first graph file, for a table that has none."""

from collections.abc import Sequence
from typing import Any

import yaml

from adworlds.errors import InputError
from adworlds.files.output import signed
from adworlds.graph.file import GraphSettings

FILE = "graph.yaml"
ASSUMES = (
    "every control may drive both spend and the outcome, that spend drives no control, "
    "and that nothing else drives both"
)
_HEADER = """\
# A starter graph. Edit it, then run: adworlds analyze TABLE --graph THIS_FILE --out DIR
#
# `parents` lists each column's direct causes. As it stands, it says that every control may drive both spend
# and the outcome, that spend drives no control, and that nothing else drives both.
# - If spend drives a control (visits, clicks, leads), list the channel among that control's parents, and take
#   the control out of that channel's. Otherwise the control takes the channel's credit.
# - If something that you have not measured drives spend and the outcome, list it as a parent of both, and
#   under `hidden`.
#
# Other keys:
# margin: 0.3                 profit for each unit of the outcome; gives a budget with a free total
# bounds: [0.5, 1.5]          how far a budget may scale each channel; or {TV: [0.9, 1.1]}
# today: 26                   today's spend is that of the last 26 periods; or all. By default, the last year's
# holidays: US                that country's holidays are among the events that are looked for
# hidden: [demand]
# currency: $
"""


def starter_document(
    outcome: str, channels: Sequence[str], controls: Sequence[str], **more: str | float | None
) -> dict[str, Any]:
    """`more` holds the date, the group and any other keys."""
    if twice := {outcome, *channels, more["date"], more["group"]}.intersection(controls):
        raise InputError(f"{twice.pop()!r} cannot be a control as well as having another job")
    parents = {outcome: [*channels, *controls]} | {channel: [*controls] for channel in channels if controls}
    given = {key: value for key, value in more.items() if value is not None}
    return {"outcome": outcome, "channels": [*channels], **given, "parents": parents}


def starter_text(settings: GraphSettings) -> str:
    given = settings.model_dump(exclude_unset=True)
    document = {"outcome": None, "channels": None} | given
    document["parents"] = document.pop("parents")
    body = yaml.safe_dump(document, sort_keys=False, allow_unicode=True, default_flow_style=None, width=110)
    return signed(_HEADER + body, "starter")
