# Replay that favours transitions with large errors
name: prioritized
