"""Composing, validating and storing configs. Nothing here builds an env or a model."""
