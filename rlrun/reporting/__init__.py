"""`rlrun report`: statistics, tables and figures that compare runs across seeds."""
