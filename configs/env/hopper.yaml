# Hop on one leg (continuous; extra: mujoco)
id: Hopper-v5
