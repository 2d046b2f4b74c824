"""The whole command with two workers and with one. Starting up and making tables are not shared out."""

from benchmarks.jobs.studies import budgets, reproduced
from benchmarks.rows import BenchmarkError, Row


def run(worlds=(6, 24)):
    # This fills numba's cache, for which the first timed run would otherwise pay.
    reproduced(budgets(2), jobs=1)
    for count in worlds:
        one, two = (reproduced(budgets(count), jobs) for jobs in (1, 2))
        if not one.answer or one.answer != two.answer:
            raise BenchmarkError("two workers wrote other tables than one did")
        note = f"Peak {two.peak_mb:,.0f} MB a process"
        yield Row(f"`budgets`, {count} worlds", two.seconds, "1 worker", one.seconds, faster=1.8, note=note)


def long():
    return run([120])
