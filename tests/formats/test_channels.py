"""Every format's bits, against texels entered by hand and against NumPy's own conversions."""

import numpy as np
import pytest

import texunit as tu
from texunit import ockl
from texunit.formats.table import FORMATS

PLAIN = [name for name, format in FORMATS.items() if not format.compressed]
BY_HAND = [
    ("R8_SNORM", "81", (-1, 0, 0, 1)),
    ("R8G8_SINT", "80 7f", (-128, 127, 0, 1)),
    ("B8G8R8A8_UNORM", "ff 33 00 66", (0, 0.2, 1, 0.4)),
    ("A8_UNORM", "33", (0, 0, 0, 0.2)),
    ("R8G8B8A8_SRGB", "00 ff bc 33", (0, 1, 0.5028865, 0.2)),
    ("R16G16_UINT", "34 12 ff ff", (0x1234, 65535, 0, 1)),
    ("R16G16_SFLOAT", "00 c0 01 00", (-2, 2.0**-24, 0, 1)),
    ("D16_UNORM", "33 33", (0.2, 0, 0, 1)),
    ("D32_SFLOAT", "00 00 00 3f", (0.5, 0, 0, 1)),
    ("R5G6B5_UNORM_PACK16", "a0 fa", (1, 1 / 3, 0, 1)),
    ("B5G6R5_UNORM_PACK16", "00 f8", (0, 0, 1, 1)),
    ("R5G5B5A1_UNORM_PACK16", "3f 00", (0, 0, 1, 1)),
    ("A1R5G5B5_UNORM_PACK16", "00 7c", (1, 0, 0, 0)),
    ("R4G4B4A4_UNORM_PACK16", "05 f3", (1, 0.2, 0, 1 / 3)),
    ("A2B10G10R10_UNORM_PACK32", "ff 03 00 40", (1, 0, 0, 1 / 3)),
    ("A2R10G10B10_UINT_PACK32", "01 08 30 80", (3, 2, 1, 2)),
    ("A2B10G10R10_SINT_PACK32", "ff 03 00 80", (-1, 0, 0, -2)),
    ("B10G11R11_UFLOAT_PACK32", "c0 03 21 70", (1, 3, 0.5, 1)),
    ("E5B9G9R9_UFLOAT_PACK32", "00 01 01 80", (1, 0.5, 0, 1)),
]


@pytest.mark.parametrize(("format", "texel", "value"), BY_HAND)
def test_a_texel_entered_by_hand_loads_and_stores(backend, format, texel, value):
    image, stored = tu.Image.empty("1D", format, 2, target="ideal"), list(bytes.fromhex(texel))
    image.memory[: len(stored)] = stored
    np.testing.assert_allclose(ockl.image_load_1D(image, 0), value, rtol=2e-7)
    ockl.image_store_1D(image, 1, value)
    assert image.memory[len(stored) : 2 * len(stored)].tolist() == stored


@pytest.mark.parametrize("target", ["gfx1100", "ideal", "sm_90"])
@pytest.mark.parametrize("format", PLAIN)
def test_what_is_loaded_stores_and_loads_again_unchanged(format, target):
    first, second = (tu.Image.empty("1D", format, 2000, target=target) for _ in range(2))
    first.memory[:] = np.random.default_rng(0).integers(0, 256, first.memory.size, np.uint8)
    with tu.options(backend="llvm" if target == "gfx1100" else "numpy"):
        values = ockl.image_load_1D(first, np.arange(2000))
        ockl.image_store_1D(second, np.arange(2000), values)
        np.testing.assert_array_equal(ockl.image_load_1D(second, np.arange(2000)), values)
    if FORMATS[format].channels[0].numeric in ("UNORM", "UINT", "SINT", "SRGB"):
        np.testing.assert_array_equal(second.to_array(), first.to_array())


def stored(format, values, target="ideal"):
    image = tu.Image.empty("1Db", format, len(values), target=target)
    ockl.image_store_1Db(image, np.arange(len(values)), (values,))
    return image.to_array()


def test_stores_round_to_even_and_saturate(backend):
    assert stored("R8_UNORM", [np.nan, -1, 0.5, 2, np.inf, 0.3]).tolist() == [0, 0, 128, 255, 255, 77]
    assert stored("R8_SNORM", [np.nan, -9, -0.5, 9]).tolist() == [0, -127, -64, 127]
    assert stored("R8_UINT", [-1, 256, 2**40]).tolist() == [0, 255, 255]
    assert stored("R16_SINT", [-(2**40), 40000, -5]).tolist() == [-32768, 32767, -5]
    assert stored("R32_UINT", np.array([-1, 7], np.int32)).tolist() == [0, 7]


def test_all_halves_widen_and_every_boundary_rounds_as_numpy_does(backend):
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    loaded = ockl.image_load_1Db(tu.Image.from_array(halves, "1Db"), np.arange(2**16))[:, 0]
    np.testing.assert_array_equal(loaded, halves.astype(np.float32))
    assert loaded.view(np.uint32)[0xFC01] == 0xFF802000  # a signalling NaN stays one
    ladder = np.append(halves[:0x7C00].astype(np.float32), np.float32(65536))
    middles = (ladder[:-1] + ladder[1:]) / 2
    values = np.concatenate([middles, np.nextafter(middles, 0), -np.nextafter(middles, np.inf)])
    with np.errstate(over="ignore"):
        assert stored("R16_SFLOAT", values).tobytes() == values.astype(np.float16).tobytes()
    assert stored("R16_SFLOAT", np.nextafter(ladder[1:], 0), "gfx1100").tobytes() == halves[:0x7C00].tobytes()
