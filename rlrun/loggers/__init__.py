"""Callbacks that write curves: CSV tables and TensorBoard events."""
