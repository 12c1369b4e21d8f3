"""Recordings of real GPUs, and how much of one a target reproduces. `texunit replay` is the interface."""
