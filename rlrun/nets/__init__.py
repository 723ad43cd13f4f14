"""Torsos, heads, normalisers and the optimisers that train them."""
