# Walk upright (continuous; extra: mujoco)
id: Walker2d-v5
