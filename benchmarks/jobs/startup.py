"""Two commands that should answer at once."""

from benchmarks.processes import ADWORLDS, timed_command
from benchmarks.rows import Row


def run():
    for words, seconds in (("--help", 0.5), ("show edtech", 2)):
        yield Row(f"`adworlds {words}`", timed_command(ADWORLDS, *words.split()).seconds, under=seconds)
