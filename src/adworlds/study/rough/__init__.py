"""Random worlds with the faults of real tables."""
