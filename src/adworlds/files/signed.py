"""YAML that we write for users to edit. Its last line tells whether anyone has, wherever the file goes."""

import zlib
from pathlib import Path


def signed(text: str, kind: str) -> str:
    checksum = zlib.crc32(text.encode())
    return f"{text}# {kind} {checksum:08x}: while the file is as written, a new run may replace it\n"


def was_edited(path: Path, kind: str) -> bool:
    """Whether a file is there, and is anything but what `signed` gave."""
    if not path.is_file():
        return False
    text = path.read_text(encoding="utf-8", errors="replace")
    return text != signed(text.rpartition(f"# {kind} ")[0], kind)
