# Rock a car out of a valley, with a continuous throttle
id: MountainCarContinuous-v0
