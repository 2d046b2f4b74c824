"""Finding and reading YAML files."""

import pytest

from adworlds import InputError
from adworlds.files.bundled import FOLDER, locate
from adworlds.files.documents import read_document, read_text

TEXT = "name: café\nmargin:\nnodes:\n    no: 1e5\n    y: >\n        a\n        + b\n"


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.replace("    ", "\t").encode(),
        TEXT.rstrip().encode(),
    ],
    ids=["plain", "bom", "utf-16", "crlf", "cr", "tabs", "no last newline"],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    path = tmp_path / "saved.yaml"
    path.write_bytes(content)
    assert read_text(path) == TEXT
    assert read_document(path) == {"name": "café", "nodes": {"no": "1e5", "y": "a + b\n"}}


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (b"", "should hold lines of `key: value`"),
        (b"date,sales\n2024-01-01,5\n", "should hold lines of `key: value`"),
        (TEXT.encode("cp1252"), "save it as UTF-8"),
        (b"PK\x03\x04", "save it as UTF-8"),
        (b"a: 1\n---\nb: 2", "line 2: not valid YAML: expected a single document"),
        (b"a: &x 1\nb: *x", "line 2: YAML aliases"),
        (rb'a: "\U99999999"', "line 1: not valid YAML: an escape or a version is out of range"),
        (b"%YAML 1." + b"1" * 5000, "line 1: not valid YAML"),
        ("a:\xa01\nb: 2".encode(), "replace the file's no-break spaces"),
        (rb'a: "\ud800"', "line 1: not valid YAML: .u names no character"),
        (b"[a]: 1\n[a]: 2", "line 1: a key should be one name"),
        (b"a: " + b"[" * 500, "nested more than 12 deep"),
        (b"#" * 200_001, "limit of 200,000 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_says_why(tmp_path, content, fault):
    path = tmp_path / "saved.yaml"
    path.write_bytes(content)
    with pytest.raises(InputError, match=fault):
        read_document(path)


def test_a_character_escaped_as_in_json_is_read_whole(write):
    assert read_document(write(r'{"a": "\ud83d\udcfa"}')) == {"a": "📺"}


def test_a_name_is_a_bundled_file_or_a_path(write, tmp_path):
    assert locate("world", "edtech") == FOLDER / "worlds" / "edtech.yaml"
    assert write("a: 1") == locate("world", "mine.yaml", beside=tmp_path)
    with pytest.raises(InputError, match="unknown world 'edteck'; did you mean 'edtech'"):
        locate("world", "edteck")
    with pytest.raises(InputError, match=r"yours\.yaml: no such file"):
        locate("world", tmp_path / "yours.yaml")
