"""Stored tables are drawn only with the files that made them, and the manifest says which those were."""

import hashlib
import json

import pytest

import adworlds
from adworlds.study import estimates
from adworlds.study.file import load_study
from adworlds.study.keys import design_of

WORLD = """
periods: 60
channels: [a]
outcome: y
nodes:
  a: uniform(90, 110)
  y: normal(1000 + 3 * a, 5)
"""
STUDY = """
description: Before.
worlds: [shop.yaml]
methods: [{models: linear, features: causal}]
replicates: 3
seed: 9000
figures: [estimates]
"""


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(write, out):
    """Run the study with some text replaced. It has run once already."""

    def reproduce(old="", new="", **options):
        write(WORLD.replace(old, new), "shop.yaml")
        return adworlds.reproduce(write(STUDY.replace(old, new)), out, jobs=1, **options)["mine"]

    reproduce()
    return reproduce


def entry_in(out, study="mine"):
    return json.loads((out / "manifest.json").read_bytes())["studies"][study]


def change_entry(out, study="mine", without=(), **changes):
    entry = {key: value for key, value in entry_in(out).items() if key not in without} | changes
    (out / "manifest.json").write_text(json.dumps({"format": 1, "studies": {study: entry}}))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Before.", "After."),
        ("[estimates]", "[heat_map]"),
        ("periods: 60", "periods: 60  # weeks\nlabels: {a: Adverts}\ncurrency: $\nmargin: 1"),
    ],
)
def test_new_wording_is_drawn_as_a_run_would_draw_it(run, out, published, monkeypatch, old, new):
    with monkeypatch.context() as patch:
        patch.setattr(estimates, "run_series", None)
        assert run(old, new, redraw=True).notes == []
    redrawn = published(out)
    run(old, new)
    # The manifest still names the files that made the tables.
    assert redrawn | {"manifest.json": b""} == published(out) | {"manifest.json": b""}


@pytest.mark.parametrize(
    ("old", "new", "file"),
    [
        ("3 * a", "4 * a", "shop.yaml"),
        ("[shop.yaml]", "[edtech]", "mine.yaml, edtech.yaml"),
        ("seed: 9000", "seed: 9000\nsweep: {step: [1, 2]}", "mine.yaml"),
        ("replicates: 3", "replicates: 4", "mine.yaml"),
    ],
)
def test_an_edit_that_changes_the_tables_is_refused(run, out, published, old, new, file):
    before = published(out)
    with pytest.raises(adworlds.InputError, match=f"predate an edit to {file};"):
        run(old, new, redraw=True)
    assert published(out) == before


def test_a_study_with_methods_and_needs_is_not_fitted_again(run, out, monkeypatch):
    needs = "seed: 9000", "seed: 9000\nneeds: identities"
    tables = run(*needs, quick=True).tables
    monkeypatch.setattr("adworlds.api.reproduce.run_study", None)
    assert run(*needs, redraw=True).tables["effects"].equals(tables["effects"])


def test_what_is_derived_is_as_quick_as_the_tables_it_reads(run, out, write):
    change_entry(out, "two_biases", sha256={}, design=design_of(load_study("two_biases")))
    adworlds.reproduce(
        write("needs: two_biases\nfigures: [dags]\nworlds: m_bias", "after.yaml"), out, True, 1, redraw=True
    )
    assert entry_in(out, "after")["quick"] is False


@pytest.mark.parametrize("fault", [lambda path: path.write_text("edited"), lambda path: path.unlink()])
def test_the_manifest_has_the_hash_of_the_file_that_was_read(run, out, tmp_path, monkeypatch, fault):
    plain = estimates.run_series

    def disturbed(*arguments):
        fault(tmp_path / "shop.yaml")
        return plain(*arguments)

    monkeypatch.setattr(estimates, "run_series", disturbed)
    run()
    assert entry_in(out)["sha256"]["shop.yaml"] == hashlib.sha256(WORLD.encode()).hexdigest()


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data.replace(b",", b";"), lambda data: b"\xff" + data]
)
def test_a_damaged_table_is_named_and_the_figures_stay(run, out, published, damage):
    table = out / "tables" / "mine_effects.csv"
    table.write_bytes(damage(table.read_bytes()))
    before = published(out)
    with pytest.raises(adworlds.InputError, match=r"mine_effects\.csv: is missing, or is not as"):
        run(redraw=True)
    assert published(out) == before


@pytest.mark.parametrize(
    "text",
    ['{"name": "my app"}', "{", '{"format": 1, "studies": {"mine": {}}}', '{"format": 2, "studies": {}}'],
)
@pytest.mark.parametrize("redraw", [False, True])
def test_another_manifest_is_refused_before_any_fit(run, out, monkeypatch, text, redraw):
    (out / "manifest.json").write_text(text)
    monkeypatch.setattr(estimates, "run_series", None)
    with pytest.raises(adworlds.InputError, match="is not a manifest that this release can read"):
        run(redraw=redraw)
    assert (out / "manifest.json").read_text() == text


def test_a_study_named_like_its_world_keeps_both_hashes(write, out, tmp_path):
    (tmp_path / "worlds").mkdir()
    write(WORLD, "worlds/shop.yaml")
    study = STUDY.replace("shop.yaml", "worlds/shop.yaml")
    adworlds.reproduce(write(study, "shop.yaml"), out, jobs=1)
    hashes = [hashlib.sha256(text.encode()).hexdigest() for text in (study, WORLD)]
    assert list(entry_in(out, "shop")["sha256"].values()) == hashes
    with pytest.raises(adworlds.InputError, match=r"predate an edit to shop\.yaml \(study\);"):
        adworlds.reproduce(write(study.replace("9000", "9001"), "shop.yaml"), out, jobs=1, redraw=True)


def test_a_study_does_not_replace_the_table_of_another(run, write, out, published):
    change_entry(out, tables=["tables/mine_best_effects.csv"])
    before = published(out)
    with pytest.raises(adworlds.InputError, match="'mine' and 'mine_best' both write tables/mine_best_eff"):
        adworlds.reproduce(write(STUDY, "mine_best.yaml"), out, jobs=1)
    assert published(out) == before
