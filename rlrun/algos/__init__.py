"""One file an algorithm: its settings, its model, how it acts and its loss."""
