"""The YAML config groups, shipped as `rlrun.configs`."""
