# The latest steps, used once: for ppo and pqn
name: rollout
