import numpy as np
import pytest

import texunit as tu
from texunit import opencl as cl

NEAREST = cl.CLK_FILTER_NEAREST | cl.CLK_ADDRESS_CLAMP_TO_EDGE
LINEAR = cl.CLK_FILTER_LINEAR | cl.CLK_ADDRESS_CLAMP_TO_EDGE
NORMALIZED = cl.CLK_NORMALIZED_COORDS_TRUE
SHAPES = {"1D": (4,), "1Db": (4,), "1Da": (2, 4), "2D": (2, 4), "2Da": (3, 2, 4), "3D": (3, 2, 4)}
FORMATS = {"f": "R32_SFLOAT", "h": "R16_SFLOAT", "i": "R16_SINT", "ui": "R8_UINT"}


@pytest.fixture
def ramp():
    return tu.Image.from_array(np.float32([[0, 1, 2, 3], [4, 5, 6, 7]]))


@pytest.fixture
def mipped():
    return tu.Image.from_array(np.full((4, 4), 10.0), mips=[np.full((2, 2), 20.0), [[40.0]]])


@pytest.mark.parametrize("kind", SHAPES)
@pytest.mark.parametrize(("suffix", "dtype"), [("f", "f4"), ("h", "f2"), ("i", "i4"), ("ui", "u4")])
def test_what_is_written_is_read_back_in_every_type_of_image(kind, suffix, dtype):
    shape = SHAPES[kind]
    image = tu.Image.from_array(
        np.zeros(shape, "u1" if suffix == "ui" else "i2" if suffix == "i" else dtype), kind, FORMATS[suffix]
    )
    coord, values = tuple(np.indices(shape)[::-1]), np.arange(np.prod(shape)).reshape(shape)
    expected = np.stack(np.broadcast_arrays(values, 0, 0, 1), axis=-1).astype(dtype)
    read = getattr(cl, f"read_image{suffix}")
    with tu.options(backend="numpy"):
        getattr(cl, f"write_image{suffix}")(image, coord, (values, 9, 9, 9))
        np.testing.assert_array_equal(image.to_array(), values)
        np.testing.assert_array_equal(read(image, coord), expected, strict=True)
        if kind != "1Db":
            np.testing.assert_array_equal(read(image, NEAREST, coord), expected, strict=True)


def test_address_modes_and_filters(ramp):
    def red(sampler, x):
        return cl.read_imagef(ramp, sampler, (x, 0.25))[..., 0].tolist()

    near = NORMALIZED | cl.CLK_FILTER_NEAREST
    assert red(near | cl.CLK_ADDRESS_REPEAT, [-0.1, 1.3]) == [3, 1]
    assert red(near | cl.CLK_ADDRESS_MIRRORED_REPEAT, [-0.1, 1.3]) == [0, 2]
    assert red(near | cl.CLK_ADDRESS_CLAMP_TO_EDGE, [-0.1, 1.3]) == [0, 3]
    assert red(LINEAR, [1.0, 2.25]) == [0.5, 1.75]
    assert red(tu.Sampler("linear", "wrap"), 0.0) == 1.5


def test_the_border_is_opaque_only_without_an_alpha_channel(ramp):
    border = cl.CLK_FILTER_NEAREST | cl.CLK_ADDRESS_CLAMP
    assert cl.read_imagef(ramp, border, (-1, 0)).tolist() == [0, 0, 0, 1]
    assert cl.read_imagef(ramp.view(swizzle="rrr1"), border, (-1, 0)).tolist() == [0, 0, 0, 1]
    assert cl.read_imagef(ramp.view(swizzle="rrrr"), border, (-1, 0)).tolist() == [0, 0, 0, 0]
    assert cl.read_imagef(tu.Image.from_array(np.ones((1, 1, 4))), border, (-1, 0)).tolist() == [0, 0, 0, 0]


def test_the_layer_is_rounded_to_even_and_clamped_but_never_scaled():
    image = tu.Image.from_array([[0.0], [1], [2], [3]], "1Da")
    found = cl.read_imagef(image, NORMALIZED | cl.CLK_FILTER_NEAREST, (0.5, [-3, 0.5, 1, 1.5, 2.5, 9]))
    assert found[:, 0].tolist() == [0, 0, 1, 2, 2, 3]


def test_lod_and_gradients_choose_the_level(mipped):
    assert cl.read_imagef(mipped, NORMALIZED | NEAREST, (0.5, 0.5), [0, 1.25, 7])[:, 0].tolist() == [10, 20, 40]
    assert cl.read_imagef(mipped, NORMALIZED | LINEAR, (0.5, 0.5), lod=1.5)[0] == 30
    assert cl.read_imageh(mipped, NORMALIZED | NEAREST, (0.5, 0.5), (0.5, 0), (0, 0.5))[0] == 20
    cl.write_imagef(mipped, (1, 0), 1, (5, 0, 0, 0))
    assert mipped.to_array(1).tolist() == [[20, 5], [20, 20]]


@pytest.mark.parametrize(("kind", "coord"), [("2D", (1, 0)), ("2Da", (1, 0, 0, 0))])
def test_depth_images_have_no_channel_axis(kind, coord):
    image = tu.Image.empty(kind, "D32_SFLOAT", 2, 1)
    cl.write_imagef(image, coord, 0.75)
    assert cl.read_imagef(image, coord).tolist() == cl.read_imagef(image, NEAREST, coord).tolist() == 0.75
    assert cl.get_image_channel_order(image) == cl.CLK_DEPTH == 0x10BD


def test_writes_saturate():
    unorm, sint = tu.Image.empty("1D", "R8G8B8A8_UNORM", 1), tu.Image.empty("1D", "R8G8B8A8_SINT", 1)
    cl.write_imagef(unorm, 0, (-1, 0.5, 2, np.nan))
    cl.write_imagei(sint, 0, (-300, -5, 5, 300))
    assert unorm.to_array().tolist() == [[0, 128, 255, 0]]
    assert sint.to_array().tolist() == [[-128, -5, 5, 127]]


def test_queries(mipped):
    volume, layers = tu.Image.empty("3D", "R8_UNORM", 5, 4, 3), tu.Image.empty("2Da", "R8_UNORM", 5, 4, layers=6)
    assert (cl.get_image_width(volume), cl.get_image_height(volume), cl.get_image_depth(volume)) == (5, 4, 3)
    assert (cl.get_image_dim(volume).tolist(), cl.get_image_dim(layers).tolist()) == ([5, 4, 3, 0], [5, 4])
    assert (cl.get_image_array_size(layers), cl.get_image_array_size(layers.view(base_layer=2))) == (6, 4)
    assert (cl.get_image_num_mip_levels(volume), cl.get_image_num_mip_levels(mipped)) == (1, 3)


@pytest.mark.parametrize(
    ("format", "order", "data_type"),
    [
        ("R8G8B8A8_SRGB", 0x10C1, 0x10D2),
        ("R16G16_SFLOAT", 0x10B2, 0x10DD),
        ("R5G6B5_UNORM_PACK16", 0x10B4, 0x10D4),
        ("A2R10G10B10_UNORM_PACK32", 0x10B6, 0x10D6),
        ("A8_UNORM", 0x10B1, 0x10D2),
    ],
)
def test_formats_have_opencls_numbers(format, order, data_type):
    image = tu.Image.empty("2D", format, 1)
    assert (cl.get_image_channel_order(image), cl.get_image_channel_data_type(image)) == (order, data_type)


@pytest.mark.parametrize(
    ("rule", "arguments"),
    [
        ("repeat-unnormalized", (cl.CLK_FILTER_NEAREST | cl.CLK_ADDRESS_REPEAT, (0.5, 0.5))),
        ("repeat-unnormalized", (cl.CLK_FILTER_LINEAR | cl.CLK_ADDRESS_MIRRORED_REPEAT, (0.5, 0.5))),
        ("repeat-unnormalized", (tu.Sampler("point", "wrap", False), (0.5, 0.5))),
        ("integer-coordinates", (LINEAR, (0, 0))),
        ("integer-coordinates", (NEAREST | NORMALIZED, np.int32([[0, 0]]))),
        ("non-finite-coordinates", (NEAREST, (np.nan, 0))),
        ("non-finite-coordinates", (LINEAR, (0, [0, -np.inf]))),
        ("non-finite-coordinates", (LINEAR, (1e39, 0))),
        ("image-range", ((4, 0),)),
        ("image-range", ((0, -1),)),
        ("image-range", ((2**32, 0),)),
        ("image-range", (cl.CLK_FILTER_NEAREST, (4.0, 0))),
        ("image-range", (cl.CLK_FILTER_NEAREST | NORMALIZED, (0, -0.01))),
        ("image-range", (cl.CLK_FILTER_LINEAR, (0.49, 1))),
        ("image-range", (cl.CLK_FILTER_LINEAR, (1, 1.51))),
    ],
)
def test_undefined_reads(ramp, undefined, rule, arguments):
    with undefined(rule, match="^read_imagef: "):
        cl.read_imagef(ramp, *arguments)


def test_address_none_reaches_the_centres_of_the_edge_texels(ramp):
    assert cl.read_imagef(ramp, cl.CLK_FILTER_LINEAR, [[0.5, 0.5], [3.5, 1.5]])[:, 0].tolist() == [0, 7]
    assert cl.read_imagef(ramp, cl.CLK_FILTER_NEAREST, [[0, 0], [3.99, 1.99]])[:, 0].tolist() == [0, 7]


def test_levels_need_normalised_coordinates(mipped, undefined):
    with undefined("mipmap-unnormalized"):
        cl.read_imagef(mipped, NEAREST, (0.5, 0.5), 1.0)


def test_integers_cannot_be_filtered(undefined):
    with undefined("integer-filter"):
        cl.read_imageui(tu.Image.empty("2D", "R8_UINT", 2), LINEAR, (0.5, 0.5))


@pytest.mark.parametrize(
    ("suffix", "format"), [("f", "R8_UINT"), ("h", "R8_SINT"), ("i", "R8_UINT"), ("ui", "R8_SINT"), ("ui", "R8_UNORM")]
)
def test_the_suffix_must_suit_the_format(undefined, suffix, format):
    image = tu.Image.empty("2D", format, 2)
    with undefined("image-format"):
        getattr(cl, f"read_image{suffix}")(image, (0, 0))
    with undefined("image-format", image.memory):
        getattr(cl, f"write_image{suffix}")(image, (0, 0), (1, 1, 1, 1))


@pytest.mark.parametrize(
    ("arguments", "found"),
    [
        ((([0, 4], 0),), "in lane 1, x = 4 lies outside 0 to 3"),
        (((0, 2), [0, 1]), "in lane 1, y = 2 lies outside 0 to 1"),
        (((0, 0), [0, 3]), "in lane 1, level 3 of 3"),
    ],
)
def test_a_write_with_one_lane_outside_writes_nothing(mipped, undefined, arguments, found):
    with undefined("image-range", mipped.memory, match=found):
        cl.write_imagef(mipped, *arguments, (1, 1, 1, 1))


def test_a_layer_outside_is_undefined_without_a_sampler(undefined):
    with undefined("image-range", match="layer = 2"):
        cl.read_imagef(tu.Image.empty("1Da", "R8_UNORM", 4, layers=2), (0, 2))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda image: cl.read_imagef(image, cl.CLK_ADDRESS_CLAMP, (0, 0)), "one CLK_FILTER_ flag"),
        (lambda image: cl.read_imagef(image, (0.5, 0.5), NEAREST), "a sampler is"),
        (lambda image: cl.read_imagef(image, (0.5, 0.5)), "must be integers"),
        (lambda image: cl.read_imagef(image), "after the image"),
        (lambda image: cl.write_imagef(image, (0, 0)), "color"),
        (lambda image: cl.read_imagef(image.to_array(), (0, 0)), "Image.from_array"),
        (lambda image: cl.get_image_depth(image), "kind 3D"),
        (lambda _: cl.read_imagef(tu.Image.empty("CM", "R8_UNORM", 2), (0, 0)), "no cubes"),
        (lambda _: cl.read_imagef(tu.Image.empty("1Db", "R8_UNORM", 2), NEAREST, 0), "with a sampler"),
        (lambda _: cl.get_image_channel_data_type(tu.Image.empty("2D", "B10G11R11_UFLOAT_PACK32", 2)), "no constant"),
    ],
)
def test_mistakes_are_named(ramp, call, message):
    with pytest.raises(tu.TexunitError, match=message):
        call(ramp)


@pytest.mark.parametrize("target", ["gfx1100", "sm_90", "ideal"])
def test_an_absent_alpha_is_one_on_every_target(target):
    image = tu.Image.from_array(np.float32([[[2, 3]]]), target=target)
    assert cl.read_imagef(image, (0, 0)).tolist() == cl.read_imageh(image, LINEAR, (0.5, 0.5)).tolist() == [2, 3, 0, 1]
    assert cl.read_imagef(image.view(swizzle="abgr"), NEAREST, ([0], 0)).tolist() == [[1, 0, 3, 2]]
    assert cl.read_imageui(tu.Image.from_array(np.uint32([[5]]), target=target), (0, 0)).tolist() == [5, 0, 0, 1]


@pytest.mark.parametrize("sampler", [NEAREST, tu.Sampler()])
def test_a_write_takes_no_sampler(ramp, sampler):
    with pytest.raises(tu.TexunitError, match="takes no sampler"):
        cl.write_imagef(ramp, sampler, (1, 1), (9, 9, 9, 9))


def test_a_lane_of_a_grid_is_named_by_its_whole_index(ramp):
    with pytest.raises(cl.UndefinedBehavior, match=r"in lane \(0, 2\), y = 2"):
        cl.read_imagef(ramp, tuple(np.indices((4, 3))))
