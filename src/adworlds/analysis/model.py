"""The recommended model, fitted to a user's table."""

from dataclasses import dataclass

from adworlds.analysis.dataset import Dataset
from adworlds.analysis.identification import Strategy
from adworlds.models.fit import Fit
from adworlds.models.media_mix.fit import Form, MediaMixFit
from adworlds.models.media_mix.panel import best_sized
from adworlds.models.structural import StructuralFit


@dataclass(frozen=True)
class Model:
    """`response` prices plans, and `fits` holds the fit of each of the strategy's equations."""

    response: Fit
    fits: dict[str, MediaMixFit]


def fitted(data: Dataset, strategy: Strategy) -> Model:
    modelled = tuple(strategy.equations) if len(strategy.equations) > 1 else ()
    fits = {node: node_fit(data, node, inputs, modelled) for node, inputs in strategy.equations.items()}
    response = StructuralFit(data.graph.channels, {**fits}) if modelled else fits[data.graph.outcome]
    return Model(response, fits)


def node_fit(
    data: Dataset, node: str, inputs: tuple[str, ...], modelled: tuple[str, ...] = ()
) -> MediaMixFit:
    """A media-mix model of one node: a curve for each channel among its inputs, and a line for the rest.

    Nothing carries over between rows without dates.
    """
    settings, channels, target = data.settings, data.graph.channels, data.values(node)
    curved = tuple(each for each in inputs if each in channels and data.varies(each))
    form = Form(
        curved,
        tuple(data.columns(each for each in inputs if each not in curved)),
        settings.date,
        carryover=bool(settings.date),
        group=settings.group,
        levers=channels + modelled,
    )
    return best_sized(data.table, target, form)
