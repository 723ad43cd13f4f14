"""The `rlrun` command. It imports torch only to build a model, so help and errors are quick."""
