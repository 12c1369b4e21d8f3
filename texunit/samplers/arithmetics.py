"""The arithmetics that targets name."""

from texunit.samplers.amd import Rdna
from texunit.samplers.arithmetic import Arithmetic
from texunit.samplers.hopper import Hopper
from texunit.samplers.ideal import Ideal

ARITHMETICS: dict[str, Arithmetic] = {
    "rdna3": Rdna(finer_first=False),
    "rdna4": Rdna(finer_first=True),
    "hopper": Hopper(),
    "ideal": Ideal(),
}
