import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pandas as pd
import pooch
import pytest

import adworlds
from adworlds.api.figures import drawings
from adworlds.articles import outside
from adworlds.articles.pandey import tables as pandey
from adworlds.errors import InputError

CONTENT = b"a,b\n1,2\n"
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def server(tmp_path, monkeypatch):
    """The address of a local server that has data.csv. Both caches are empty folders of the test's own."""
    for name in ("served", "mine", "pooch"):
        (tmp_path / name).mkdir()
    (tmp_path / "served" / "data.csv").write_bytes(CONTENT)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("ADWORLDS_DATA", str(tmp_path / "mine"))
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "pooch")
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    ) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{http.server_port}"
        http.shutdown()


def test_a_download_is_kept_for_next_time(server, tmp_path):
    for address in ("data.csv", "gone.csv"):
        path = outside.fetched("data.csv", f"{server}/{address}", SHA256)
        assert (path.parent.name, path.read_bytes()) == ("mine", CONTENT)


@pytest.mark.parametrize("obstacle", ["unset", "read-only"])
def test_poochs_cache_serves_when_the_folder_cannot(server, monkeypatch, obstacle):
    if obstacle == "unset":
        monkeypatch.delenv("ADWORLDS_DATA")
    else:
        monkeypatch.setattr("os.access", lambda path, mode: False)
    assert outside.fetched("data.csv", f"{server}/data.csv", SHA256).parent.name == "pooch"


def test_a_users_own_file_of_the_same_name_is_left_alone(server, tmp_path):
    (mine := tmp_path / "mine" / "data.csv").write_text("mine")
    assert outside.fetched("data.csv", f"{server}/data.csv", SHA256).read_bytes() == CONTENT
    assert mine.read_text() == "mine"


def test_a_download_with_another_hash_is_refused(server, tmp_path):
    with pytest.raises(InputError, match="wrong hash"):
        outside.fetched("data.csv", f"{server}/data.csv", "0" * 64)
    assert not list((tmp_path / "mine").iterdir())


def test_his_game_needs_no_data(server, tmp_path, monkeypatch):
    monkeypatch.setattr(pandey, "URL", f"{server}/gone.csv")
    report = adworlds.reproduce("pandey", tmp_path / "out", quick=True, jobs=1)["pandey"]
    assert report.tables["pandey"]["value"].tolist() == pytest.approx([6000, 2000, 2000])
    (note,) = report.notes
    assert "Advertising.csv could not be downloaded" in note
    assert not list(tmp_path.rglob("*.png"))


def test_his_figures_come_out_to_the_printed_digit_without_his_rows(outside_data, monkeypatch):
    data = pd.read_csv(outside_data("Advertising.csv"))
    monkeypatch.setattr(
        pooch, "HTTPDownloader", lambda timeout: lambda *_: pytest.fail("no download is needed")
    )
    report = adworlds.reproduce("pandey", quick=True, jobs=1)["pandey"]
    found = report.tables["pandey"].set_index("quantity")["value"]
    assert found["base_tree_path"] == pytest.approx(1429.31875, abs=1e-8)
    assert [f"{value:.4g}" for value in found["row_value"]] == ["-563.6", "164.7", "25.96"]
    assert found["zero_crossing"].tolist() == pytest.approx([135.7, 26.75])
    assert found["base_interventional"] == pytest.approx(found["mean_prediction"])
    assert round(found["product_below_150"], 3) == 0.117

    his = np.r_[data[[*pandey.CHANNELS, "Sales"]].to_numpy().ravel(), (100 * data["Sales"]).round()]
    plotted = [each.data for each in drawings(report.results, "pandey").values()]
    assert len(plotted) == 5
    for table in (*report.tables.values(), *plotted):
        for name, column in table.select_dtypes("number").items():
            assert column[column.isin(his)].nunique() < 20, name
