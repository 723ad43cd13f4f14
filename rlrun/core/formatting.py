"""Formatting numbers for messages and tables."""


def format_score(score: float) -> str:
    """Format `score` with two decimals, or with three significant digits if that shows more."""
    if score == 0 or 1 <= abs(score) < 1e15:
        return f"{score:.2f}"
    if 1e-3 <= abs(score) < 1:
        return f"{score:#.3g}"
    return f"{score:.3g}"
