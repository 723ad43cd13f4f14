# A gridworld with a short deadly path and a long safe one
id: rlrun/Hazard-v0
