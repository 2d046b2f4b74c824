"""The tree kernel beside xgboost, shap, shapiq and woodelf, from the fitted model to the values."""

from itertools import product

import numpy as np

from benchmarks.jobs import tree_explainers
from benchmarks.processes import timed
from benchmarks.rows import Row, check_agreement, race

KINDS = ("path", "interventional", "interactions")
TARGET_AT_ROWS = {2_000: 10, 50_000: 4}
TREES_AT_DEPTH = {3: 100, 6: 40, 8: 10}
# A peer is stopped once it has taken this many times as long as the fastest so far.
PATIENCE = 1.3
# Answers are compared on this many rows, since interaction values can take hundreds of megabytes.
CHECKED_ROWS = 2_000
# The likely winners come first, so that the rest are stopped early.
PEERS = ("woodelf", "woodelf_simple", "xgboost", "shapiq", "shap")


def draw(n_rows, n_features, offset):
    """Multiples of 2⁻¹⁰ plus an offset. Libraries round thresholds differently, so rows keep clear of them."""
    rows = np.random.default_rng(offset).standard_normal((n_rows, n_features))
    rows *= 1024
    np.floor(rows, out=rows)
    rows += offset / 2
    rows /= 1024
    return rows


def fitted(depth, n_trees, n_features):
    import xgboost

    x = draw(5_000, n_features, offset=0)
    y = x.sum(axis=1) + x[:, 0] * x[:, 1] + np.random.default_rng(2).normal(size=len(x))
    return (
        xgboost.XGBRegressor(max_depth=depth, n_estimators=n_trees, n_jobs=1)
        .fit(x, y)
        .get_booster()
        .save_raw()
    )


def explaining(library, saved, n_features, n_rows, kind):
    model, rows = tree_explainers.regressor(saved), draw(n_rows, n_features, offset=1)
    explain, background = (
        getattr(tree_explainers, f"with_{library}"),
        rows if kind == "interventional" else None,
    )
    return lambda: {"values": explain(model, rows, background, kind == "interactions")[:CHECKED_ROWS]}


def _races(shapes):
    """Tiny cases come first. They warm each kind up, and check every peer's answer, however slow it is."""
    tiny = {"saved": fitted(6, 3, 5), "n_features": 5, "n_rows": 50}
    cases, labels = [tiny | {"kind": kind} for kind in KINDS], [""] * len(KINDS)
    for depth, n_features in shapes:
        model = {"saved": fitted(depth, TREES_AT_DEPTH[depth], n_features), "n_features": n_features}
        for n_rows, kind in product(TARGET_AT_ROWS, KINDS):
            cases.append(model | {"n_rows": n_rows, "kind": kind})
            labels.append(f"{kind}, {n_rows:,} rows, depth {depth}, {n_features} features")

    own, peers = timed(explaining, [case | {"library": "adworlds"} for case in cases]), [{} for _ in cases]
    for library in PEERS:
        # XGBoost itself takes no background.
        places = [
            at for at, case in enumerate(cases) if (library, case["kind"]) != ("xgboost", "interventional")
        ]
        best = [
            min((peer.seconds for peer in peers[at].values()), default=0) if labels[at] else 0
            for at in places
        ]
        chosen = [cases[at] | {"library": library} for at in places]
        for at, peer in zip(
            places, timed(explaining, chosen, "trees", [PATIENCE * s for s in best]), strict=True
        ):
            if peer:
                check_agreement(library, own[at].answer, peer.answer, values=1e-4)
                peers[at][library.replace("_simple", " (simple)")] = peer
    for case, label, ours, others in zip(cases, labels, own, peers, strict=True):
        if label:
            yield race(label, ours, others, faster=TARGET_AT_ROWS[case["n_rows"]])


def run():
    return _races([(6, 10)])


def grid():
    return _races(product(TREES_AT_DEPTH, (3, 10, 30)))


def memory():
    """100 trees of depth 6. Each case gets a new process, since a process's peak never falls."""
    for kind, n_features in (*product(KINDS[:2], [30]), *product(KINDS[2:], (3, 8, 10))):
        case = {
            "library": "adworlds",
            "saved": fitted(6, 100, n_features),
            "n_features": n_features,
            "kind": kind,
        }
        _, found = timed(explaining, [case | {"n_rows": n_rows} for n_rows in (50, 1_000_000)])
        output = 8 * n_features ** (2 if kind == "interactions" else 1)
        note = f"{found.seconds:.1f} s; the rows take {8 * n_features} MB and the values {output} MB"
        yield Row(f"{kind}, {n_features} features", found.peak_mb, unit="MB", under=1000, note=note)
