# Replay with hindsight goals, for envs with achieved_goal, desired_goal and compute_reward
name: her
