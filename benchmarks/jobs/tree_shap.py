"""The tree kernel beside xgboost, shap, shapiq and woodelf, from the fitted model to the values."""

import json
import pickle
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
    rows += offset / 4
    rows /= 1024
    return rows


def training_rows(n_features):
    x = draw(5_000, n_features, offset=0)
    return x, x.sum(axis=1) + x[:, 0] * x[:, 1] + np.random.default_rng(2).normal(size=len(x))


def fitted(depth, n_trees, n_features):
    import xgboost

    model = xgboost.XGBRegressor(max_depth=depth, n_estimators=n_trees, n_jobs=1)
    return pickled(model.fit(*training_rows(n_features)))


def pickled(model):
    """shapiq takes XGBoost's `base_weights` for its leaves, but in 3.5 they lack the learning rate.

    They are put right here, untimed. Nothing else reads them.
    """
    if hasattr(model, "get_booster"):
        saved = json.loads(model.get_booster().save_raw("json"))
        for tree in saved["learner"]["gradient_booster"]["model"]["trees"]:
            tree["base_weights"] = tree["split_conditions"]
        model.get_booster().load_model(bytearray(json.dumps(saved), "utf-8"))
    return pickle.dumps(model)


def explaining(library, saved, n_features, n_rows, kind, maker=None):
    """`maker` names the library that fitted the model, for choosing its peers."""
    model, rows = pickle.loads(saved), draw(n_rows, n_features, offset=1)
    explain, background = (
        getattr(tree_explainers, f"with_{library}"),
        rows if kind == "interventional" else None,
    )
    return lambda: {"values": explain(model, rows, background, kind == "interactions")[:CHECKED_ROWS]}


def races(cases, labels, ours, rivals):
    """`rivals` maps each peer to whether it takes a case. Cases with no label are tiny, and come first.

    They warm each kind up, and check every peer's answer, however slow it is.
    """
    own, peers = timed(explaining, [case | {"library": ours} for case in cases]), [{} for _ in cases]
    for library, takes in rivals.items():
        places = [at for at, case in enumerate(cases) if takes(case)]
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
    for case, label, found, others in zip(cases, labels, own, peers, strict=True):
        if label:
            yield race(label, found, others, faster=TARGET_AT_ROWS[case["n_rows"]])


def _races(shapes):
    tiny = {"saved": fitted(6, 3, 5), "n_features": 5, "n_rows": 50}
    cases, labels = [tiny | {"kind": kind} for kind in KINDS], [""] * len(KINDS)
    for depth, n_features in shapes:
        model = {"saved": fitted(depth, TREES_AT_DEPTH[depth], n_features), "n_features": n_features}
        for n_rows, kind in product(TARGET_AT_ROWS, KINDS):
            cases.append(model | {"n_rows": n_rows, "kind": kind})
            labels.append(f"{kind}, {n_rows:,} rows, depth {depth}, {n_features} features")
    # XGBoost itself takes no background.
    rivals = dict.fromkeys(PEERS, bool) | {"xgboost": lambda case: case["kind"] != "interventional"}
    return races(cases, labels, "adworlds", rivals)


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
