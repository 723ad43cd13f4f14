"""Built-in callbacks: statistics, models, evaluation, checkpoints, the summary and progress."""
