from pathlib import Path

import numpy as np
import pytest
from PIL import Image as Pillow

import texunit as tu
from texunit.errors import FileError
from texunit.formats.table import FORMATS
from texunit.golden import store
from texunit.golden.compare import compare
from texunit.golden.snapshot import snapshot_of
from texunit.golden.tolerance import Tolerance

RELEASED = Path(__file__).parent / "released"


def counting(dtype, *shape):
    return (np.arange(np.prod(shape)).reshape(shape) * 1021 + 7).astype(dtype)


# What each committed file holds. They stand for users' goldens: add to them, but never write one again.
STORED = {
    **{f"{dtype}-1.png": lambda dtype=dtype: counting(dtype, 3, 5) for dtype in ("uint8", "uint16")},
    **{
        f"{dtype}-{channels}.png": lambda dtype=dtype, channels=channels: counting(dtype, 3, 5, channels)
        for dtype in ("uint8", "uint16")
        for channels in (2, 3, 4)
    },
    "float32.npy": lambda: np.uint32([[0x80000000, 0x7FA00001], [0xFF800000, 1]]).view(np.float32),
    "int64.npy": lambda: np.int64([-(2**63), 2**63 - 1]),
    "plain-image.png": lambda: tu.Image.from_array(counting("u1", 3, 5, 4)),
    "float-image.npy": lambda: tu.Image.from_array(counting("f2", 3, 5)),
    "srgb.ktx2": lambda: tu.Image.from_array(counting("u1", 3, 5, 4), format="R8G8B8A8_SRGB"),
    "buffer.ktx2": lambda: tu.Image.from_array(counting("u4", 9), "1Db"),
    "cubes.ktx2": lambda: tu.Image.from_array(
        counting("i2", 2, 6, 2, 2, 2), "CMa", mips=[counting("i2", 2, 6, 1, 1, 2)]
    ),
    "blocks.ktx2": lambda: tu.Image.from_array(counting("u1", 2, 3, 16), format="BC7_UNORM_BLOCK"),
}


def same(expected, actual):
    return compare(expected, actual, Tolerance.of()).passed


def noise(dtype, *shape):
    dtype = np.dtype(dtype)
    data = np.random.default_rng(0).integers(
        0, 2 if dtype.kind == "b" else 256, int(np.prod(shape)) * dtype.itemsize, "u1"
    )
    return data.view(dtype).reshape(shape)


@pytest.mark.parametrize("name", STORED)
def test_goldens_of_the_first_release_still_match(name, tmp_path):
    snapshot, stem = snapshot_of(STORED[name]()), Path(name).stem
    assert same(store.load(store.find(RELEASED / stem, snapshot)), snapshot)
    assert store.save(tmp_path / stem, snapshot).name == name


@pytest.mark.parametrize(("channels", "mode"), [(2, "LA"), (3, "RGB"), (4, "RGBA")])
def test_other_programs_read_the_same_pixels(channels, mode, tmp_path):
    pixels = noise("u1", 6, 7, channels)
    with Pillow.open(store.save(tmp_path / "golden", pixels)) as picture:
        assert picture.mode == mode
        assert np.array_equal(picture, pixels)


@pytest.mark.parametrize("shape", [(), (7,), (5, 3), (5, 3, 2), (5, 3, 3), (5, 3, 4), (5, 3, 6), (1, 2, 1, 2, 3, 4)])
@pytest.mark.parametrize("dtype", ["?", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8", "c8", "c16"])
def test_every_array_comes_back_bit_for_bit(dtype, shape, tmp_path):
    array = noise(dtype, *shape)
    loaded = store.load(store.save(tmp_path / "golden", snapshot_of(array)))
    assert (loaded.dtype, loaded.shape, loaded.tobytes()) == (array.dtype, shape, array.tobytes())


def test_byte_order_and_memory_order_do_not_reach_the_file(tmp_path):
    array = counting("f4", 3, 5)
    odd = np.asfortranarray(array.astype(">f4"))
    one, other = (store.save(tmp_path / name, snapshot_of(each)) for name, each in (("a", array), ("b", odd)))
    assert one.read_bytes() == other.read_bytes()


def test_a_palette_picture_is_checked_by_its_colours():
    assert snapshot_of(Pillow.new("P", (1, 1), (10, 20, 30))).tolist() == [[[10, 20, 30, 255]]]


def test_an_image_of_every_format_comes_back(tmp_path):
    for name, format in FORMATS.items():
        image = tu.Image.empty("2D", name, 6, 5, levels=2, target="ideal")
        np.frombuffer(image.memory, "u1")[:] = noise("u1", np.frombuffer(image.memory, "u1").size)
        loaded = store.load(store.save(tmp_path / "golden", snapshot_of(image)))
        assert (loaded.format, loaded.width, loaded.height) == (format, 6, 5)
        assert [level.tobytes() for level in loaded.levels] == [image.to_array(level).tobytes() for level in (0, 1)]


@pytest.mark.parametrize("layers", [1, 2])
@pytest.mark.parametrize(
    ("kind", "shape"),
    [("1D", "4"), ("1Db", "4"), ("1Da", "L4"), ("2Da", "L14"), ("3D", "L24"), ("CM", "622"), ("CMa", "L622")],
)
def test_an_image_of_every_kind_comes_back(kind, shape, layers, tmp_path):
    array = noise("u1", *map(int, shape.replace("L", str(layers))), 4)
    snapshot = snapshot_of(tu.Image.from_array(array, kind, mips=kind != "1Db"))
    loaded = store.load(store.save(tmp_path / "golden", snapshot))
    assert same(loaded, snapshot)
    assert loaded.levels[0].tobytes() == array.tobytes()


def test_a_golden_that_changes_type_leaves_one_file(tmp_path):
    old = store.save(tmp_path / "a.5", counting("u1", 3, 5))
    assert store.find(tmp_path / "a.5", counting("f4", 3, 5)) == old
    store.save(tmp_path / "a.5", counting("f4", 3, 5))
    assert [path.name for path in tmp_path.iterdir()] == ["a.5.npy"]


@pytest.mark.parametrize("name", ["uint8-4.png", "float32.npy", "cubes.ktx2"])
def test_a_damaged_golden_and_an_lfs_pointer_are_named(name, tmp_path):
    whole, path = (RELEASED / name).read_bytes(), tmp_path / name
    for content, cause in [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n", "Git LFS pointer"),
        (b"", "empty"),
        (b"<<<<<<< HEAD\n", "damaged"),
        *((whole[:length], "damaged|truncated") for length in range(1, len(whole) - 12, 7)),
    ]:
        path.write_bytes(content)
        with pytest.raises(FileError, match=f"{name}.*({cause})"):
            store.load(path)


def test_a_pickle_is_never_loaded(tmp_path):
    np.save(tmp_path / "objects.npy", np.array([{}]), allow_pickle=True)
    with pytest.raises(FileError, match="Python objects"):
        store.load(tmp_path / "objects.npy")
