"""NVIDIA's texture arithmetic, as measured on an H100."""

from texunit.samplers.hopper.unit import Hopper

__all__ = ["Hopper"]
