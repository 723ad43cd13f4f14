# Land a rocket (extra: box2d)
id: LunarLander-v3
