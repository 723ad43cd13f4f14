"""Experience buffers: replay (storage, sampler and transforms) and rollouts."""
