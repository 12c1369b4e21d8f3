"""Images made from words: sampled and stored in place, in every layout."""

import json
from pathlib import Path

import numpy as np
import pytest

import texunit as tu
from texunit import descriptors, ockl
from texunit.descriptors.reading import TYPICAL_TARGETS
from texunit.formats.kinds import KINDS
from texunit.formats.table import FORMATS
from texunit.image import state_of
from texunit.targets import TARGETS

GENERATION_TARGETS = list(TYPICAL_TARGETS.values())
# ROCr's words on gfx1030, for a 100 x 60 float array (64KB_R_X) and for 1000 floats of linear memory.
IMAGE = (0x12345600, 0xC160007F, 0x800EC018, 0x93B00204, 0x7F, 0, 0, 0)
SAMPLER = (0x8092, 0x00FFF000, 0x00500000, 0)
BUFFER = (0x34560000, 0x00047F12, 4000, 0x01016204)
SHAPES = {"1D": (37,), "1Da": (5, 37), "2D": (21, 37), "2Da": (5, 21, 37), "3D": (9, 21, 37)}
SHAPES |= {"CM": (6, 12, 12), "CMa": (3, 6, 12, 12)}


def noise(kind, target, mips=True):
    texels = np.random.default_rng(4).integers(0, 256, (*SHAPES[kind], 4), np.uint8)
    return tu.Image.from_array(texels, kind, mips=mips, target=target)


def with_field(words, dword, bits):
    return (*words[:dword], words[dword] | bits, *words[dword + 1 :])


def on_gfx1030(words, memory=bytes(65536), **options):
    return tu.Image.from_descriptor(words, memory, target="gfx1030", **options)


def assert_comes_back(image):
    one_cube = image.kind == "CMa" and image.layers == 1
    again = tu.Image.from_descriptor(image.words, image.memory, kind="CMa" if one_cube else None, target=image.target)
    assert state_of(again) == state_of(image)
    assert again.memory.ctypes.data == image.memory.ctypes.data
    assert again.words == image.words


@pytest.mark.parametrize("target", GENERATION_TARGETS)
def test_every_kind_and_view_comes_back_from_its_words(target):
    for kind in SHAPES:
        linear = noise(kind, target)
        for image in (linear,) if target == "gfx803" else (linear, linear.retiled()):
            views = [{}, {"levels": 2}, {"base_level": 2}, {"base_level": 1, "levels": 1, "min_lod": 0.5}]
            views += [{"format": "R32_UINT"}, {"swizzle": "bgra"}, {"swizzle": "a0r1", "perf_mod": 4}]
            if KINDS[kind].layered:
                views += [{"layers": 2}, {"base_layer": 1}, {"base_layer": 1, "layers": 1}]
                views += [{"kind": kind[:-1]}, {"kind": kind[:-1], "base_layer": 2}]
            if KINDS[kind].cube:
                views += [{"kind": "2Da", "base_layer": 2, "layers": 3}, {"kind": "2D", "base_layer": 4}]
            for view in views:
                assert_comes_back(image.view(**view))
                assert_comes_back(image.view(**view).view(levels=1))


@pytest.mark.parametrize("target", GENERATION_TARGETS)
def test_every_format_comes_back_from_its_words(target):
    for name, format in FORMATS.items():
        assert_comes_back(tu.Image.empty("2D", name, 37, 21, target=target))
        assert_comes_back(tu.Image.empty("2Da", name, 37, 21, layers=2, levels=3, target=target))
        if not (format.srgb or format.compressed or name.endswith("PACK16") or name.startswith("E5")):
            assert_comes_back(tu.Image.empty("1Db", name, 37, target=target))


@pytest.mark.parametrize("target", GENERATION_TARGETS)
def test_blocks_viewed_as_texels_come_back_and_so_do_texels_viewed_as_blocks(target):
    blocks = tu.Image.empty("2Da", "BC1_RGBA_UNORM_BLOCK", 64, 32, layers=2, levels=7, target=target)
    for image in (blocks,) if target == "gfx803" else (blocks, blocks.retiled()):
        assert_comes_back(image.view(format="R32G32_UINT"))
    assert_comes_back(tu.Image.empty("2D", "R32G32_UINT", 9, 5, target=target).view(format="BC4_UNORM_BLOCK"))


def test_every_amd_target_with_images_has_words():
    for target in TARGETS.values():
        if target.vendor == "AMD" and target.has_images:
            assert_comes_back(tu.Image.empty("2D", "R16_SFLOAT", 300, 5, target=target.name).retiled())
    with pytest.raises(tu.DescriptorError, match="only AMD GPUs"):
        _ = tu.Image.empty("2D", "R8_UNORM", 4, 4, target="sm_90").words


def check_loads_and_stores(vector):
    """Element by element against AddrLib's offsets, through an integer view of the memory."""
    size = FORMATS[vector["format"]].bytes
    format = FORMATS[{1: "R8_UINT", 2: "R16_UINT", 4: "R32_UINT", 8: "R32G32_UINT", 16: "R32G32B32A32_UINT"}[size]]
    memory = np.zeros(vector["size"], np.uint8)
    image = tu.Image.from_descriptor(vector["words"], memory, target=vector["target"]).view(format=format.name)
    kind = image.kind if image.kind == "3D" else image.kind[:2].replace("CM", "2D") + "a"
    x, y, z, level, offset = np.unique(vector["points"], axis=0).T
    coord, image = (x, z) if kind == "1Da" else (x, y, z), image.view(kind=kind)
    texels = np.random.default_rng(4).integers(1, 256, (len(x), size), np.uint8)
    pixels = np.pad(texels.view(format.dtype), ((0, 0), (0, 4 - format.items)))
    getattr(ockl, f"image_store_lod_{kind}")(image, coord, level, pixels)
    assert np.array_equal(memory[offset[:, None] + np.arange(size)], texels), vector["words"]
    loaded = getattr(ockl, f"image_load_lod_{kind}")(image, coord, level)
    assert np.array_equal(loaded[:, : format.items], pixels[:, : format.items])


def test_stores_and_loads_reach_addrlibs_offsets(backend):
    lines = (Path(__file__).parents[2] / "formats/tiling-vectors.jsonl").read_text().splitlines()
    for line in lines[:: 9 if backend == "llvm" else 1]:  # each equation costs LLVM two compiles
        check_loads_and_stores(json.loads(line))


def test_all_of_addrlibs_offsets_are_reached(shared):
    with tu.options(backend="numpy"):
        for line in (shared / "amd/tiling-vectors.jsonl").read_text().splitlines():
            check_loads_and_stores(json.loads(line))


@pytest.mark.parametrize(
    ("target", "kind", "tiling"),
    [
        ("gfx803", "2Da", "2D_TILED_THIN1"),
        ("gfx900", "3D", "4KB_S_X"),
        ("gfx1030", "CMa", "4kb_d_x"),
        ("gfx1100", "2D", "256KB_R_X"),
        ("gfx1200", "1Da", "256B_2D"),
    ],
)
def test_a_tiled_copy_samples_as_the_linear_image_does(backend, target, kind, tiling):
    linear = noise(kind, target, mips=target != "gfx803")
    tiled = linear.retiled(tiling)
    assert descriptors.decode_image(tiled.words, target).tiling == tiling.upper()
    assert np.array_equal(tiled.retiled("linear").memory, linear.memory)
    view = {"base_level": min(1, linear.levels - 1), "base_layer": min(1, linear.layers - 1)}
    random, sampler = np.random.default_rng(4), tu.Sampler(address="wrap")
    coord, lod = random.uniform(-2, 2, (500, len(SHAPES[kind]))), random.uniform(0, 5, 500)
    ours, expected = (tu.sample(image.view(**view), sampler, coord, lod=lod) for image in (tiled, linear))
    assert np.array_equal(ours, expected) and expected.std() > 0.01


def test_the_xor_in_the_base_address_moves_the_texels(backend):
    memory = np.zeros(65536 // 4, np.float32)
    words = (IMAGE[0] | 0x5, *IMAGE[1:3], IMAGE[3] & ~(31 << 20) | 22 << 20, 0, 0, 0, 0)  # 4KB_D_X
    ockl.image_store_2D(on_gfx1030(words, memory), (70, 41), (7, 0, 0, 0))
    assert list(4 * np.flatnonzero(memory)) == [6 * 4096 + (2136 ^ 0x500)]


def test_another_chips_register_is_needed_to_read_its_memory():
    texels = np.arange(6000, dtype=np.float32).reshape(60, 100)
    memory = tu.Image.from_array(texels, target="gfx1030").retiled("64KB_R_X", gb_addr_config=0x242).memory
    assert np.array_equal(on_gfx1030(IMAGE, memory, gb_addr_config=0x242).to_array(), texels)
    assert np.array_equal(tu.Image.from_descriptor(IMAGE, memory, target="gfx1034").to_array(), texels)
    assert not np.array_equal(on_gfx1030(IMAGE, memory).to_array(), texels)


def test_a_decoded_sampler_filters_and_compares(backend):
    image = tu.Image.from_array([[0.25, 0.75]], target="gfx1030")
    plain, less = (descriptors.decode_sampler(with_field(SAMPLER, 0, func << 12), "gfx1030") for func in (0, 1))
    assert ockl.image_sample_2D(image, plain, (0.75, 0.5))[0] == 0.375
    assert list(tu.sample(image, less, (0.75, 0.5), reference=[0.1, 0.5, 0.9])[:, 0]) == [1, 0.25, 0]


@pytest.mark.parametrize(
    ("compare", "passes"),
    [
        *{"never": "000", "less": "100", "equal": "010", "less_equal": "110"}.items(),
        *{"greater": "001", "not_equal": "101", "greater_equal": "011", "always": "111"}.items(),
    ],
)
def test_each_comparison_survives_its_words(compare, passes):
    sampler = descriptors.decode_sampler(descriptors.encode(tu.Sampler("point", compare=compare)))
    with tu.options(backend="numpy"):
        shares = tu.sample(tu.Image.from_array([[0.5]]), sampler, (0.5, 0.5), reference=[0.25, 0.5, 0.75])
    assert list(shares[:, 0]) == list(map(int, passes))


@pytest.mark.parametrize("records", [1000, 4000, 0xFFFFFFFF])
def test_a_load_past_a_buffers_last_element_gives_zero(backend, records):
    words = (*BUFFER[:2], records, BUFFER[3])
    buffer = on_gfx1030(words, np.arange(1, 1001, dtype=np.float32))
    assert (buffer.width, buffer.words) == (1000, words)
    assert list(ockl.image_load_1Db(buffer, [999, 1000, 3999, -1])[:, 0]) == [1000, 0, 0, 0]


def test_dword_10_ends_a_buffer_before_the_memory_that_follows(backend):
    buffer = on_gfx1030((*BUFFER, 0, 0, 0, 0, 15, 1, 1000, 0), np.ones(5000, np.float32))
    assert list(ockl.image_load_1Db(buffer, [999, 1000])[:, 0]) == [1, 0]


def test_a_buffer_may_be_strided_or_empty(backend):
    strided = on_gfx1030((0, 12 << 16, 3, BUFFER[3]), np.arange(7, dtype=np.float32))
    assert list(ockl.image_load_1Db(strided, [0, 1, 2, 3])[:, 0]) == [0, 3, 6, 0]
    assert list(strided.to_array()) == [0, 3, 6]
    empty = on_gfx1030((*BUFFER[:2], 0, BUFFER[3]), b"")
    assert (empty.width, empty.to_array().size, list(ockl.image_load_1Db(empty, 0))) == (0, 0, [0, 0, 0, 1])


def test_a_null_descriptor_reads_zeros_as_any_kind(backend):
    memory = bytearray(b"\xff" * 64)
    null = tu.Image.from_descriptor([0] * 8, memory)
    ockl.image_store_2D(null, (0, 0), (1, 1, 1, 1))
    sampler = tu.Sampler(address="border", border=(1, 1, 1, 1))
    results = [ockl.image_load_2D(null, (0, 0)), ockl.image_load_1Db(null, 0), ockl.image_load_CM(null, (0, 0), 5)]
    results += [ockl.image_sample_3D(null, sampler, (0.5, 0.5, 2)), ockl.image_gather4a_2D(null, sampler, (0, 0))]
    assert not np.any(results) and memory == b"\xff" * 64


def test_short_memory_is_an_error_with_both_sizes():
    with pytest.raises(tu.DescriptorError, match="has 24000 bytes, but the descriptor needs 65536"):
        on_gfx1030(IMAGE, bytes(24000))
    with pytest.raises(tu.DescriptorError, match="has 3996 bytes, but the descriptor needs 4000"):
        on_gfx1030((*BUFFER, 0, 0, 0, 0, 15, 1, 1000, 0), bytes(3996))


def test_the_padding_after_the_last_texel_may_be_missing(backend):
    image = tu.Image.from_array(np.array([[1, 2, 3], [4, 5, 6]], np.uint8), format="R8_UINT")
    cut = tu.Image.from_descriptor(image.words, bytes(image.memory[:259]))
    assert ockl.image_load_2D(cut, (2, 1))[0] == 6
    with pytest.raises(tu.DescriptorError, match=r"258 bytes.* needs 259 .*512"):
        tu.Image.from_descriptor(image.words, image.memory[:258])
    with pytest.raises(tu.DescriptorError, match="read-only"):
        ockl.image_store_2D(cut, (0, 0), (1, 0, 0, 0))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (with_field(IMAGE, 6, 1 << 21), "DCC"),
        ((*IMAGE[:3], 0xE3B20204, 0, 2 << 4, 0, 0), "4x MSAA"),
        ((*IMAGE[:3], 0xA2600204, 3, 0, 0, 0), "tiling 4KB_D has no equation"),
        ((*IMAGE[:3], 0x92C00204, *IMAGE[4:]), "SW_MODE 12 is reserved"),
        ((IMAGE[0], 0xC030007F, *IMAGE[2:]), "R8_USCALED"),
        (with_field(IMAGE, 3, 1 << 16), "LAST_LEVEL 1 lies beyond MAX_MIP 0"),
        (with_field(IMAGE, 5, 1 << 23), "CORNER_SAMPLES"),
        ((*IMAGE[:2], IMAGE[2] ^ 1 << 31, *IMAGE[3:]), "another generation .* GFX11"),
        (with_field(BUFFER, 1, 1 << 31), "swizzled buffer"),
        ((0, 0, *BUFFER[2:]), "raw buffer"),
        (SAMPLER, "look like a sampler"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(words, message):
    with pytest.raises(tu.TexunitError, match=message):
        on_gfx1030(words)


def test_a_drivers_mip_chain_on_gfx8_is_refused():
    image = noise("2D", "gfx803")
    with pytest.raises(tu.DescriptorError, match="mip chains on GFX8"):
        tu.Image.from_descriptor(image.words[:8], image.memory, target="gfx803")
    with pytest.raises(tu.DescriptorError, match="mip chains on GFX8"):
        image.retiled()


@pytest.mark.parametrize("memory", ["dump.bin", [0] * 65536, np.zeros((65536, 2), np.uint8)[:, 0]])
def test_memory_must_be_one_run_of_bytes(memory):
    with pytest.raises(tu.TexunitError, match="memory"):
        on_gfx1030(IMAGE, memory)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ockl.image_load_2D(on_gfx1030(BUFFER), (0, 0)), r"reads an image descriptor \(T#\), not a buffer"),
        (lambda: ockl.image_load_1Db(on_gfx1030(IMAGE), 0), r"reads a buffer descriptor \(V#\), not an image"),
        (lambda: ockl.image_load_2D(BUFFER, (0, 0)), r"the words of a buffer descriptor \(V#\). It reads an image"),
        (lambda: ockl.image_load_1Db(IMAGE, 0), r"the words of an image descriptor \(T#\). It reads a buffer"),
        (lambda: ockl.image_load_2D(IMAGE, (0, 0)), r"Words hold no texels: pass Image.from_descriptor"),
        (lambda: ockl.image_sample_2D(SAMPLER, IMAGE, (0, 0)), r"words of a sampler .* swapped"),
        (lambda: tu.sample(on_gfx1030(IMAGE), IMAGE, (0, 0)), r"Sampler second, .* words of an image .* swapped"),
        (lambda: tu.sample(on_gfx1030(IMAGE), SAMPLER, (0, 0)), r"Pass descriptors.decode_sampler"),
        (lambda: on_gfx1030(BUFFER, kind="2D"), r"describe a typed buffer \(V#\), not a 2D image"),
    ],
)
def test_each_wrong_descriptor_has_its_own_message(call, message):
    with pytest.raises(tu.DescriptorKindError, match=message):
        call()


@pytest.mark.parametrize("format", ["BC1_RGBA_UNORM_BLOCK", "BC7_UNORM_BLOCK"])
def test_tiled_blocks_are_read_afresh_from_borrowed_memory(backend, format):
    linear = tu.Image.empty("2Da", format, 70, 45, layers=2, levels=7, target="gfx1030")
    linear.memory[:] = np.random.default_rng(4).integers(0, 256, len(linear.memory))
    tiled = linear.retiled("4KB_D_X")
    memory = np.zeros_like(tiled.memory)
    borrowed, (layer, y, x) = on_gfx1030(tiled.words, memory), np.indices((2, 45, 70))
    before = ockl.image_load_lod_2Da(borrowed, (x, y, layer), x % 3)
    memory[:] = tiled.memory
    after, expected = (ockl.image_load_lod_2Da(image, (x, y, layer), x % 3) for image in (borrowed, linear))
    assert np.array_equal(after, expected) and not np.array_equal(after, before)


def test_words_and_memory_in_the_wrong_order_are_named():
    image = tu.Image.empty("2D", "R8_UNORM", 4, 4)
    with pytest.raises(tu.TexunitError, match="the order is from_descriptor"):
        tu.Image.from_descriptor(image.memory, image.words)
    with pytest.raises(tu.DescriptorError, match="in reverse order"):
        tu.Image.from_descriptor(image.words[7::-1], image.memory)
