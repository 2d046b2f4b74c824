"""A hash of the code that computes results. It is taken when the package loads, before any of that code."""

from hashlib import sha256
from pathlib import Path

# No study runs these, nor an article's figures.py, so a change to a figure or a page leaves finished work valid.
_READERS = ("analysis/", "api/", "report/", "data/tables/", "cli.py")


class Source:
    def __init__(self, package: Path) -> None:
        names = sorted(path.relative_to(package).as_posix() for path in package.rglob("[a-z_]*.py"))
        computing = (
            name for name in names if not (name.startswith(_READERS) or name.endswith("/figures.py"))
        )
        self._files = {name: package / name for name in computing}
        self._stamps = self._read_stamps()
        self.hash, self._edited = self._read_hash(), False

    def was_edited(self) -> bool:
        """Modules load as they are needed, so after an edit the hash may not describe the code that runs."""
        if not self._edited and (stamps := self._read_stamps()) != self._stamps:
            self._stamps, self._edited = stamps, self._read_hash() != self.hash
        return self._edited

    def _read_stamps(self) -> list[int]:
        return [path.stat().st_mtime_ns for path in self._files.values() if path.exists()]

    def _read_hash(self) -> str:
        texts = (
            f"{name}\0{path.read_text('utf-8')}\0" for name, path in self._files.items() if path.exists()
        )
        return sha256("".join(texts).encode()).hexdigest()[:16]


SOURCE = Source(Path(__file__).parent)
