"""The run directory, model files, checkpoints and format migrations."""
