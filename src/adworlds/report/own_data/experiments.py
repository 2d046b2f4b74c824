"""In plain words: where lift tests and history disagree, and which test to run next."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from adworlds.analysis.experiments import disputed_returns, moved_both_ways
from adworlds.analysis.findings import Findings
from adworlds.report.own_data.words import Words
from adworlds.workflow.designs import DEFAULT_NOISE

# A longer list of groups is left to `next_test.csv`.
MOST_LETTERS = 80
SHOWN_TESTS = 5
# Errors that are scaled up by less than this are not worth a sentence.
MUCH_MISFIT = 1.5


def lift_test_answers(found: Findings, words: Words) -> list[str]:
    """A paragraph on any disagreement, and a sentence on the next test."""
    said = [*_disagreements(found, words), *_conflicts(found, words), *_idle(found, words)]
    return [*filter(None, [" ".join(said)]), _next_test(found, words)]


def _conflicts(found: Findings, words: Words) -> Iterator[str]:
    for channel, misfit in found.agreement.groupby("channel", sort=False)["misfit"].max().items():
        if misfit > MUCH_MISFIT:
            yield (
                f"The lift tests of {words.name(str(channel))} contradict each other: no curve fits all their "
                f"readings. Their errors are taken to be {words.rough(misfit)} times as large as stated, so they "
                "count for less against the history; check them."
            )


def _idle(found: Findings, words: Words) -> Iterator[str]:
    """A budget scales today's spend, so it cannot start a channel, however well that tested."""
    tests = found.agreement
    for channel, spend in zip(found.data.channels, found.today.spend, strict=True):
        own = tests[(tests["channel"] == channel) & (tests["spend_change"] != 0)]
        if len(own) and not spend:
            brought = (own["fitted"] * np.sign(own["spend_change"])).sum() / own["spend_change"].abs().sum()
            yield (
                f"Tested spend on {words.name(channel)} brought about {words.rough(brought)} in {words.returns}. "
                "It spends nothing today, and a budget only scales today's spend, so starting it is your call."
            )


def _disagreements(found: Findings, words: Words) -> Iterator[str]:
    disputed = disputed_returns(found.agreement)
    # A total over moves up and down is no return on either.
    disputed.loc[disputed.index.isin(moved_both_ways(found.data)), "lift"] = np.nan
    for channel, row in disputed.iterrows():
        tests = "tests" if row["tests"] > 1 else "test"
        returns = (
            f": the {tests} found {words.rough(row['lift'])} in {words.returns}, "
            f"where the history alone predicts {words.rough(row['history'])}"
        )
        yield (
            f"For {words.name(str(channel))}, the lift {tests} and the history disagree"
            f"{returns if np.isfinite(row).all() else ''}. The advice follows the {tests}."
        )
    known = [*found.data.tested, *found.held]
    if len(disputed) and (untested := [each for each in found.data.channels if each not in known]):
        yield f"There is no test of {words.listing(untested)}, whose history may be as far off."


def _next_test(found: Findings, words: Words) -> str:
    if found.next_test.empty:
        why = "give --margin to value one" if found.today.spend.any() else "no channel spends anything today"
        return f"No lift test is proposed: {why}."
    best: Any = next(found.next_test.itertuples())
    wait = f", and keep measuring for {_length(best.cool_down, words)} more" if best.cool_down else ""
    test = f"{action(best, words)} for {_length(best.periods, words)}{wait}"
    cost = f"cost {f'about {words.rough(best.cost, True)}' if best.cost else 'nothing'} while it runs"
    if best.channel in found.held:
        cost = f"move {words.rough(abs(best.spend_change), True)} of spend whose return is not known"
    year = "coming year" if found.data.settings.date else "next 52 periods"
    worth = (
        f"add about {words.rough(best.value, True)} to profit through better budgets in the {year}, "
        f"and {cost}, if its lift has a standard error of {words.rough(best.se)} in {words.outcome} "
        f"({noise_source(best.noise_from, words)})"
    )
    if not found.data.settings.margin:
        worth += " and your margin is the one at which today's spend breaks even"
    if best.net > 0:
        return f"The best next test is to {test}: it should {worth}."
    return f"No lift test is worth its cost: the nearest, to {test}, would {worth}."


def _length(count: int, words: Words) -> str:
    return words.periods(count) if count > 1 else f"1 {words.data.period}"


def action(proposal: Any, words: Words) -> str:
    """Such as "pause TV in north; south", for a row of `next_test`."""
    name, change, groups = words.name(proposal.channel), proposal.change, proposal.groups
    what = (
        f"pause {name}" if change == -1 else f"{'raise' if change > 0 else 'cut'} {name} by {abs(change):.0%}"
    )
    if len(groups) > MOST_LETTERS:
        groups = "the groups that next_test.csv names"
    return f"{what} in {groups}" if groups else what


def noise_source(noise_from: str, words: Words) -> str:
    return {
        "given": "from the test noise that you gave",
        "panel": "from how the groups differ in this table",
        "earlier tests": "from your earlier tests",
        "default": f"from a default noise of {DEFAULT_NOISE:.0%} of {words.outcome}, which --test-noise replaces",
    }[noise_from]


def section(found: Findings, words: Words) -> dict[str, Any]:
    """What the report's section shows: each channel's best test, with its action; and the source of its noise."""
    best = list(found.next_test.drop_duplicates("channel").head(SHOWN_TESTS).itertuples())
    sources = dict.fromkeys(noise_source(str(row.noise_from), words) for row in best)
    return {
        "tested": [*found.data.graph.in_order(found.data.tested)],
        "proposals": [(action(row, words), row) for row in best],
        "noise_sources": list(sources),
    }
