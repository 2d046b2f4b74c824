"""Run jobs, write a CSV for each, and rewrite the tables of docs/performance.md."""

import argparse
import sys
import time

from benchmarks import page
from benchmarks.jobs.registry import DEFAULT, JOBS
from benchmarks.rows import BenchmarkError


def main() -> None:
    extras = ", ".join(name for name in JOBS if name not in DEFAULT)
    parser = argparse.ArgumentParser(
        "python -m benchmarks", description=__doc__, epilog=f"Run only if named: {extras}."
    )
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"by default: {', '.join(DEFAULT)}")
    names = parser.parse_args().jobs or DEFAULT
    if unknown := [name for name in names if name not in JOBS]:
        parser.error(f"unknown job {unknown[0]!r}; choose from {', '.join(JOBS)}")
    failed = []
    for name in names:
        job, start = JOBS[name], time.perf_counter()
        print(f"{name}: {job.title}", flush=True)
        try:
            records = [row.record() for row in job.run()]
        except BenchmarkError as error:
            print(f"error: {name}: {error}", file=sys.stderr)
            failed.append(name)
            page.forget(name)
        else:
            page.save(name, records, job.peers, time.perf_counter() - start)
            print(page.table(records), end="\n\n", flush=True)
        page.rewrite({name: job.title for name, job in JOBS.items()})
    if failed:
        sys.exit(f"error: these jobs failed, and have no table: {', '.join(failed)}")


if __name__ == "__main__":
    main()
