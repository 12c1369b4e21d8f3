import inspect
import pickle
import pydoc
import re

import numpy as np
import pytest

import texunit as tu
from texunit import ockl

KINDS = ["1D", "1Db", "1Da", "2D", "2Da", "3D", "CM", "CMa"]
SHAPES = {
    "1D": (4,),
    "1Db": (4,),
    "1Da": (3, 4),
    "2D": (2, 4),
    "2Da": (3, 2, 4),
    "3D": (3, 2, 4),
    "CM": (6, 4, 4),
    "CMa": (2, 6, 4, 4),
}
IMAGE_KINDS = [kind for kind in KINDS if kind != "1Db"]
CORE = [
    *(f"load_{kind}" for kind in KINDS),
    *(
        f"{family}_{kind}"
        for family in ("load_lod", "store", "store_lod", "sample", "sample_lod")
        for kind in IMAGE_KINDS
    ),
    *(f"sample_grad_{kind}" for kind in ("1D", "1Da", "2D", "2Da", "3D")),
    *(f"gather4{channel}_2D" for channel in "rgba"),
]
FETCHES = [name[6:] for name in dir(ockl) if re.match("image_(load|store|sample|gather)", name)]
# For each kind: one texel's place in the array, its integer coordinates and face, and the coordinates of its centre.
TEXELS = {
    "1D": ((2,), [2], 0.625),
    "1Db": ((2,), [2], None),
    "1Da": ((1, 2), [(2, 1)], (0.625, 1)),
    "2D": ((1, 2), [(2, 1)], (0.625, 0.75)),
    "2Da": ((2, 1, 3), [(3, 1, 2)], (0.875, 0.75, 2)),
    "3D": ((1, 0, 3), [(3, 0, 1)], (0.875, 0.25, 0.5)),
    "CM": ((3, 0, 2), [(2, 0), 3], (0.25, -1, 0.75)),
    "CMa": ((1, 5, 1, 3), [(3, 1, 1), 5], (-0.75, 0.25, -1, 1)),
}
SAMPLER = tu.Sampler()


def numbered(kind):
    texels = np.arange(np.prod(SHAPES[kind]) * 4, dtype=np.float32).reshape(*SHAPES[kind], 4)
    return texels, tu.Image.from_array(texels, kind)


def parts(name):
    family, _, suffix = name.rpartition("_")
    return family, {"2Dd": "2D", "2Dad": "2Da"}.get(suffix, suffix), "d" in suffix


def arguments(name):
    family, kind, depth = parts(name)
    _, place, centre = TEXELS[kind]
    lod = [0] * family.endswith("_lod")
    if family.startswith("load"):
        return [*place, *lod]
    if family.startswith("store"):
        return [*place, *lod, -1 if depth else (-1, -2, -3, -4)]
    return [SAMPLER, centre, *lod, *[(0,) * int(kind[0]) if "grad" in family else 0] * 2 * ("grad" in family)]


def test_there_are_167_functions_and_52_core_ones():
    assert (len(dir(ockl)), len(CORE)) == (167, 52)
    assert {f"image_{name}" for name in CORE} < set(dir(ockl))
    assert ockl.image_load_mip_2D is ockl.image_load_lod_2D


def test_a_star_import_brings_only_the_functions():
    assert {name for name in ockl.__all__ if "_mip_" not in name or "num_mip" in name} == set(dir(ockl))


@pytest.mark.parametrize("name", FETCHES)
def test_each_function_reaches_the_texel_that_its_arguments_name(name):
    family, kind, depth = parts(name)
    (texels, image), index = numbered(kind), TEXELS[kind][0]
    with tu.options(backend="llvm" if name in CORE else "numpy"):
        result = getattr(ockl, f"image_{name}")(image, *arguments(name))
    if family.startswith("store"):
        texels[index] = (-1, 0, 0, 0) if depth else (-1, -2, -3, -4)
        assert result is None
        assert image.to_array().tolist() == texels.tolist()
    elif family.startswith("gather"):
        assert result.tolist() == texels[1, [2, 3, 3, 2], "rgba".index(family[-1])].tolist()
    else:
        assert result.dtype == (np.float16 if re.match("(load|sample)h", family) else np.float32)
        assert result.tolist() == (texels[index][0] if depth else texels[index]).tolist()


@pytest.mark.parametrize("name", CORE)
def test_each_core_function_refuses_the_seven_other_kinds_and_names_a_call_that_fits(name):
    wanted = parts(name)[1]
    for kind in set(KINDS) - {wanted}:
        texels, image = numbered(kind)
        with pytest.raises(tu.DescriptorKindError, match=rf"\({wanted}\).*\({kind}\)\..* On a GPU, ") as caught:
            getattr(ockl, f"image_{name}")(image, *arguments(name))
        (cure,) = re.findall(r"Use image_(\w+)\.", str(caught.value))
        assert parts(cure)[1] == kind
        assert image.to_array().tolist() == texels.tolist()


def test_a_buffer_given_to_an_image_load_is_sent_to_the_buffer_load():
    with pytest.raises(tu.DescriptorKindError, match=r"hangs.*Use image_load_1Db"):
        ockl.image_load_1D(numbered("1Db")[1], 0)


def test_swapped_descriptors_are_named():
    image = numbered("2D")[1]
    with pytest.raises(tu.DescriptorKindError, match=r"\(2D\) first, but was given a sampler. On a GPU"):
        ockl.image_sample_2D(SAMPLER, image, (0, 0))
    with pytest.raises(tu.DescriptorKindError, match=r"sampler second, but was given an image \(2D\). On a GPU"):
        ockl.image_sample_2D(image, image, (0, 0))
    with pytest.raises(tu.DescriptorKindError, match=r"Image\.from_array"):
        ockl.image_load_2D(np.zeros((4, 4)), (0, 0))
    with pytest.raises(tu.DescriptorKindError, match="image_load_1Db"):
        tu.sample(numbered("1Db")[1], SAMPLER, 0)


def test_integers_cannot_be_filtered_but_can_be_gathered():
    image = tu.Image.from_array(np.array([[2**32 - 1, 0x7F800001]], np.uint32))
    with pytest.raises(tu.FormatError, match='filter="point"'):
        ockl.image_sample_2D(image, SAMPLER, (0, 0))
    assert ockl.image_gather4r_2D(image, SAMPLER, (0.5, 0.5)).tolist() == [2**32 - 1, 0x7F800001, 0x7F800001, 2**32 - 1]
    assert ockl.image_sample_2D(image, tu.Sampler("point"), (0.9, 0)).tolist() == [0x7F800001, 0, 0, 1]


def test_out_of_range_loads_read_zero_and_stores_are_dropped(backend):
    image = tu.Image.from_array(np.ones((2, 2, 2), np.float32), mips=True)
    x, lod = np.array([-1, 2, 2**32, 0, 0, 1]), [0, 0, 0, 2, -1, 1]
    assert ockl.image_load_lod_2D(image, (x, 0), lod).tolist() == [[0, 0, 0, 1]] * 6
    before = image.memory.copy()
    ockl.image_store_lod_2D(image, (x, 0), lod, (5, 5))
    assert (image.memory == before).all()


def test_a_seventh_face_is_the_next_cube_and_cube_stores_take_the_older_form():
    texels, cubes = numbered("CMa")
    assert ockl.image_load_CMa(cubes, (0, 0, 0), 6).tolist() == texels[1, 0, 0, 0].tolist()
    ockl.image_store_CMa(cubes, (1, 2, 1, 4), (9, 9, 9, 9))
    ockl.image_store_lod_CMa(cubes, (3, 2, 0, 5), 0, pixel=(8, 8, 8, 8))
    cube = numbered("CM")[1]
    ockl.image_store_CM(cube, (1, 2, 3, 0), (7, 7, 7, 7))
    assert [cubes.to_array()[1, 4, 2, 1, 0], cubes.to_array()[0, 5, 2, 3, 0], cube.to_array()[3, 2, 1, 0]] == [9, 8, 7]


def test_queries_give_the_descriptors_fields():
    cubes = tu.Image.empty("CMa", "B8G8R8A8_SRGB", 8, layers=2, levels=3)
    assert [ockl.image_width_CMa(cubes), ockl.image_height_CMa(cubes.view(base_level=1))] == [8, 8]
    assert [ockl.image_array_size_CMa(cubes), ockl.image_num_mip_levels_CMa(cubes)] == [12, 2]
    assert [ockl.image_channel_data_type_CMa(cubes), ockl.image_channel_order_CMa(cubes)] == [2, 15]
    volume = tu.Image.empty("3D", "R16G16_SFLOAT", 2, 3, 4)
    assert [ockl.image_depth_3D(volume), ockl.image_num_mip_levels_3D(volume)] == [4, 0]
    assert [ockl.image_channel_data_type_3D(volume), ockl.image_channel_order_3D(volume)] == [14, 3]
    assert ockl.image_channel_order_2Dd(tu.Image.empty("2D", "D32_SFLOAT", 1)) == 18
    with pytest.raises(tu.DescriptorKindError, match="Use image_height_3D"):
        ockl.image_height_2D(volume)


def test_functions_have_signatures_and_help_and_pickle():
    assert list(inspect.signature(ockl.image_sample_lod_2Da).parameters) == ["img", "smp", "coord", "lod", "out"]
    assert "coord: u, v, layer" in pydoc.render_doc(ockl.image_sample_lod_2Da)
    assert pickle.loads(pickle.dumps(ockl.image_load_CM)) is ockl.image_load_CM
