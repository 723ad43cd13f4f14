# Swing a pendulum up and hold it (continuous)
id: Pendulum-v1
