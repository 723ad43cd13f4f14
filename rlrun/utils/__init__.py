"""Process-level utilities: imports, resource limits, seeding, signals and devices."""
