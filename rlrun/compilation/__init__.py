"""Compiled functions and CUDA graphs. No other package uses a private API of torch."""
