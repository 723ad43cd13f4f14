"""The training loop, its collectors and callback interface, and the evaluator."""
