"""Running a study: its estimates, and their summaries."""

from dataclasses import dataclass

import pandas as pd

from adworlds.study.estimates import estimates_of
from adworlds.study.families import family_tables
from adworlds.study.file import Study
from adworlds.study.lift_tables import tested_tables
from adworlds.study.measures import NO_ANSWER
from adworlds.study.pooling import pooled_tables
from adworlds.study.probes.probe import Tables
from adworlds.study.probes.registry import PROBES
from adworlds.study.published import beside, published_estimates
from adworlds.study.workers import Workers


@dataclass(frozen=True)
class Results:
    """`estimates` has one row for each thing estimated in each replicate; `tables` summarise it."""

    study: Study
    estimates: pd.DataFrame
    tables: Tables
    notes: list[str]


def run_study(study: Study, workers: Workers) -> Results:
    settings = study.settings
    estimates = pd.DataFrame()
    tables: Tables = {}
    notes: list[str] = []
    if study.arms:
        estimates, notes = _estimates(study, workers)
        tables = _tables(study, estimates)
        if not tables:
            notes.append(f"{study.name}: no table was made, since its methods give nothing that it records")
        reasons = estimates["failure"].dropna().astype(str)
        lacking = reasons.str.startswith(NO_ANSWER)
        if len(failures := reasons[~lacking]):
            counted = f"{len(failures):,} of {len(estimates):,} estimates failed"
            notes.append(f"{study.name}: {counted}; most often: {failures.mode()[0]}")
        unanswered = estimates.loc[reasons.index[lacking], ["model", "failure"]].drop_duplicates()
        notes += [f"{study.name}: {model} has {reason}" for model, reason in unanswered.to_numpy()]
    notes += [
        f"{study.name}: assumptions_hold names {model!r}, which is not one of its models"
        for model in settings.assumptions_hold
        if model not in {arm.model for arm in study.arms}
    ]
    return Results(study, estimates, tables, list(dict.fromkeys(notes)))


def _estimates(study: Study, workers: Workers) -> tuple[pd.DataFrame, list[str]]:
    if not study.added:
        return estimates_of(study, study.arms, workers)
    added, notes = estimates_of(study, study.added, workers)
    if (ours := published_estimates(study, added)) is None:
        ours, notes = estimates_of(study, study.arms, workers)
    else:
        workers.say(f"{study.name}: Its own methods' estimates are the published ones, on the same worlds")
    return beside(ours, added), notes


def _tables(study: Study, estimates: pd.DataFrame) -> Tables:
    scenario = list(study.scenarios[0].labels)
    if study.settings.tests:
        return tested_tables(estimates, scenario)
    if study.settings.random_worlds:
        return family_tables(estimates) if study.settings.rough else pooled_tables(estimates)
    tables: Tables = {}
    for name in study.settings.record:
        if len(rows := estimates[estimates["probe"] == name]):
            tables |= PROBES[name].tables(rows, scenario)
    labels = estimates.groupby("world")["identification"].first()
    for table in tables.values():
        table["identification"] = table["world"].map(labels)
    if (holds := study.settings.assumptions_hold) and "errors" in tables:
        errors = tables["errors"]
        methods = zip(errors["world"], errors["features"], errors["model"], strict=True)
        errors["assumptions_hold"] = [
            features == "causal" and world in holds.get(model, ()) for world, features, model in methods
        ]
    return tables
