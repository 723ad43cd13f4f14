"""`rlrun -m`: grids and searches. Every job is an ordinary run directory, so it can be resumed."""
