"""Image and sampler state, and the dwords that AMD GPUs keep it in."""
