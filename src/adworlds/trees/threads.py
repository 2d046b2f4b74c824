"""How many threads the user allows."""

import numba
from threadpoolctl import threadpool_info


def allowed_threads() -> int:
    """The least of numba's number, which is the cores at hand or NUMBA_NUM_THREADS, and those of BLAS and OpenMP.

    So OMP_NUM_THREADS and `threadpoolctl.threadpool_limits`, which study workers run under, hold here too.
    """
    pools = (pool["num_threads"] for pool in threadpool_info())
    return max(1, min([numba.config.NUMBA_NUM_THREADS, *pools]))  # type: ignore[attr-defined]
