# Run on two legs (continuous; extra: mujoco)
id: HalfCheetah-v5
