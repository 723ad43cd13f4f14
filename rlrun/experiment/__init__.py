"""Building a run from its config; starting, resuming, evaluating and exporting it."""
