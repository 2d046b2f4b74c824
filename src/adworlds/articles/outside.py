"""Other makers' data sets, which are not ours to ship."""

import os
from pathlib import Path

import pooch

from adworlds.errors import InputError
from adworlds.files.output import check_folder

VARIABLE = "ADWORLDS_DATA"
TIMEOUT = 5


def local(name: str) -> Path:
    """The file of this name in the folder that ADWORLDS_DATA names."""
    folder = os.environ.get(VARIABLE)
    if not folder or not (Path(folder) / name).is_file():
        raise InputError(f"{name} was not found; set {VARIABLE} to a folder that holds it")
    return Path(folder) / name


def fetched(name: str, url: str, sha256: str) -> Path:
    """The file with this hash: from ADWORLDS_DATA, or else downloaded there, or to pooch's cache."""
    try:
        downloader = pooch.HTTPDownloader(timeout=TIMEOUT)
        return Path(pooch.retrieve(url, sha256, name, _cache(name, sha256), downloader=downloader))
    except (OSError, ValueError) as error:
        cause = "it has the wrong hash" if "hash" in str(error) else type(error).__name__
        raise InputError(
            f"{name} could not be downloaded ({cause}); set {VARIABLE} to a folder that holds it"
        ) from None


def _cache(name: str, sha256: str) -> Path:
    if folder := os.environ.get(VARIABLE):
        path = Path(folder) / name
        # pooch would overwrite a user's own file of the same name.
        if pooch.file_hash(path) == sha256 if path.is_file() else _writable(Path(folder)):
            return Path(folder)
    return pooch.os_cache("adworlds")


def _writable(folder: Path) -> bool:
    try:
        check_folder(folder)
    except InputError:
        return False
    return True
