"""The arithmetics that targets name."""

from texunit.samplers.amd import Rdna
from texunit.samplers.arithmetic import Arithmetic
from texunit.samplers.hopper import Hopper
from texunit.samplers.ideal import Ideal

ARITHMETICS: dict[str, Arithmetic] = {"rdna3": Rdna(), "rdna4": Rdna(), "hopper": Hopper(), "ideal": Ideal()}
