"""`compare`'s default methods on one worker, at ten times the replicates, the periods and the channels.

Imports would hide the growth, so time leaves them out. Memory holds them, so the note says what the work adds.
"""

from benchmarks.processes import timed
from benchmarks.rows import Row

BASE = {"replicates": 3, "periods": 200, "channels": 2}
TINY = {"replicates": 1, "periods": 40, "channels": 2}


def comparing(replicates, periods, channels):
    from itertools import count
    from pathlib import Path

    import adworlds
    from adworlds.world.file import WorldSettings
    from adworlds.world.world import World

    names, runs = [f"c{index}" for index in range(channels)], count()
    lifts = " + ".join(f"30000 * hill(adstock({name}, 0.5), 10000)" for name in names)
    nodes = {"demand": "ar1(0.5, 1)"} | dict.fromkeys(names, "lognormal(10000 * exp(0.1 * demand), 0.4)")

    def work():
        # A process remembers the truth of a world that it has met, so each run's is another.
        sales = f"normal({500_000 + next(runs)} + 20000 * demand + {lifts}, 8000)"
        settings = WorldSettings(
            periods=periods, channels=names, outcome="sales", nodes=nodes | {"sales": sales}
        )
        found = adworlds.compare(World(Path("scaled.yaml"), settings), replicates, seed=9000, jobs=1)
        return int(found.summary["failed"].sum())

    return work


def run():
    idle, base = (timed(comparing, [TINY, case])[1] for case in (TINY, BASE))
    for name, size in BASE.items():
        _, large = timed(comparing, [TINY, BASE | {name: 10 * size}])
        case, against = f"{10 * size:,} {name}", f"{size} {name}"
        failed = f"{large.answer} estimates failed" if large.answer else ""
        yield Row(f"{case}: time", large.seconds, against, base.seconds, within=10, note=failed)
        note = f"{max(large.peak_mb - idle.peak_mb, 0):,.0f} MB above the smallest run"
        yield Row(f"{case}: peak memory", large.peak_mb, against, base.peak_mb, "MB", within=10, note=note)
