"""Each feature beside its fastest peer. docs/performance.md has the method and the results."""
