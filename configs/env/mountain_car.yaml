# Rock a car out of a valley
id: MountainCar-v0
