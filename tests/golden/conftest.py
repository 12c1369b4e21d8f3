import numpy as np
import pytest
from scipy import ndimage


@pytest.fixture(scope="session")
def scene():
    """A 96×128 RGBA8 picture with smooth and sharp parts, whose channels differ and which has no symmetry."""
    random = np.random.default_rng(5)
    clouds = sum(
        size * ndimage.gaussian_filter(random.normal(size=(96, 128, 4)), (size, size, 0)) for size in (1, 3, 9)
    )
    picture = np.rint(255 * (clouds - clouds.min()) / np.ptp(clouds)).astype(np.uint8)
    picture[20:50, 15:40], picture[60:70, 50:120] = (250, 40, 10, 255), (5, 90, 200, 128)
    picture.flags.writeable = False
    return picture
