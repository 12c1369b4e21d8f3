"""Words that ROCr's and Mesa's own code produced, and descriptors found in public."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from texunit import descriptors
from texunit.descriptors.channels import described_formats, hardware_format
from texunit.descriptors.choice import tiling_named
from texunit.descriptors.report import report
from texunit.descriptors.sampler import Sampler
from texunit.descriptors.state import ImageState
from texunit.formats.table import FORMATS
from texunit.targets import TARGETS

pytestmark = pytest.mark.filterwarnings("ignore:the border colour is entry")
BORDERS = {"opaque_black": (0, 0, 0, 1), "opaque_white": (1, 1, 1, 1)}


@pytest.fixture(scope="module", params=["compact", "all"])
def vectors(request):
    path = Path(__file__).parents[2] / "descriptors/vectors.jsonl"
    if request.param == "all":
        path = request.getfixturevalue("shared") / "amd/descriptor-vectors.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()]


def whole(vector):
    words, extra = vector["words"], vector.get("extra_words")
    return tuple(words + [0] * (8 - len(words)) + extra if extra else words)


def decode(vector, words):
    decoder = descriptors.decode_sampler if vector["descriptor"] == "sampler" else descriptors.decode_image
    return decoder(words, vector["target"])


def of(vectors, *kinds, source=""):
    chosen = [each for each in vectors if each["descriptor"] in kinds and each["source"].startswith(source)]
    assert chosen
    return chosen


def test_decoding_then_encoding_returns_the_words(vectors):
    for vector in vectors:
        for words in (whole(vector), tuple(vector["words"])):
            assert descriptors.encode(decode(vector, words), vector["target"]) == words


def test_images_and_buffers_mean_what_was_asked_for(vectors):
    for vector in of(vectors, "image", "buffer"):
        state, meaning = decode(vector, whole(vector)), dict(vector["meaning"])
        if meaning["kind"].startswith("CM"):
            meaning["layers"] //= 6
        names = ("kind", "width", "height", "depth", "layers", "base_layer", "base_level", "levels", "min_lod")
        assert all(getattr(state, name) == meaning[name] for name in names if name in meaning), vector
        assert state.base_address == meaning["address"]
        format = described_formats()[state.format]
        assert state.swizzle.translate(str.maketrans("rgba", format.selects)) == meaning["dst_sel"]
        assert hardware_format(format) == hardware_format(described_formats()[meaning["format"]])
        if meaning["swizzle"] == "rgba":
            assert state.format == meaning["format"] or meaning["format"].startswith("D")


def test_images_have_the_size_that_the_driver_allocated(vectors):
    for vector in of(vectors, "image"):
        meaning, state = vector["meaning"], decode(vector, whole(vector))
        one_gfx12_row = vector["target"] == "gfx1200" and vector["layout"]["size"] % 256
        if (vector["target"] == "gfx803" and vector["source"] == "mesa") or one_gfx12_row:
            continue
        assert replace(state, resource_layers=meaning["resource_layers"]).layout.size == vector["layout"]["size"]


def test_samplers_mean_what_was_asked_for(vectors):
    for vector in of(vectors, "sampler"):
        sampler, meaning = decode(vector, vector["words"]), dict(vector["meaning"])
        del meaning["border_color_index"]
        meaning["address"], meaning["seamless"] = tuple(meaning["address"]), meaning.pop("seamless_cube")
        meaning["border"] = BORDERS.get(meaning.pop("border_color"), (0, 0, 0, 0))
        assert {name: getattr(sampler, name) for name in meaning} == meaning


def test_what_rocr_can_express_is_encoded_as_rocr_does(vectors):
    for vector in of(vectors, "image", "buffer", source="rocr"):
        meaning = vector["meaning"]
        names = ("kind", "format", "swizzle", "width", "height", "depth", "layers", "resource_layers")
        given = {name: meaning[name] for name in names if name in meaning}
        state = ImageState(**given, target=vector["target"], base_address=meaning["address"])
        if vector["descriptor"] == "image":
            pitch = meaning["row_pitch"] and meaning["row_pitch"] // FORMATS[state.format].bytes
            if meaning["tiling"] == "linear":
                state = replace(state, pitch=vector["layout"]["pitch"] if vector["target"] == "gfx803" else pitch)
            elif vector["source"] == "rocr-2025":
                state = replace(state, tiling=tiling_named("optimal", state))
            else:
                state = replace(state, tiling=decode(vector, vector["words"]).tiling)
        assert descriptors.encode(state) == whole(vector), vector
    for vector in of(vectors, "sampler", source="rocr"):
        meaning = vector["meaning"]
        sampler = Sampler(meaning["mag_filter"], meaning["address"], meaning["normalized"], mip_filter="none")
        assert descriptors.encode(sampler, vector["target"]) == whole(vector)


def test_views_and_full_samplers_are_encoded_as_mesa_does_but_for_its_tuning(vectors):
    own_choice = {"MTYPE_LO", "POW2_PAD", "MAX_UNCOMPRESSED_BLOCK_SIZE", "COMPAT_MODE", "FILTER_PREC_FIX"}
    own_choice |= {"DISABLE_LSB_CEIL", "BORDER_COLOR_PTR"}
    for vector in of(vectors, "image", "sampler", source="mesa"):
        state, skipped = replace(decode(vector, vector["words"]), origin=None), set(own_choice)
        if vector["meaning"].get("border_color") == "custom":
            state = replace(state, border=(0.5, 0, 0, 1))
        if vector["meaning"].get("kind") in ("1D", "2D"):
            skipped |= {"DEPTH", "PITCH_MSB"}  # ROCr always writes the pitch there
        if vector["meaning"].get("swizzle", "rgba") != "rgba":
            skipped.add("BC_SWIZZLE")
        ours, theirs = (
            descriptors.fields(words, vector["descriptor"], vector["target"])
            for words in (descriptors.encode(state, vector["target"]), vector["words"])
        )
        assert {name for name in ours if ours[name] != theirs[name]} <= skipped, vector


def test_drivers_words_are_recognised_and_fit_their_generation(vectors):
    for vector in vectors:
        found = report(whole(vector), None, None)
        assert found.readings[0].descriptor == vector["descriptor"], vector
        assert TARGETS[vector["target"]].generation in found.fitting, vector


def test_public_dumps_say_what_their_sources_state(shared):
    for dump in json.loads((shared / "amd/descriptor-dumps.json").read_text()):
        state, stated = decode(dump, dump["words"]), dump["stated"]
        assert list(descriptors.encode(state, dump["target"])) == dump["words"]
        if not stated:
            continue
        fields = descriptors.fields(dump["words"], dump["descriptor"], dump["target"])
        ours = {
            **{name: getattr(state, name) for name in ("width", "height", "base_level", "base_layer")},
            "address": state.base_address,
            "last_level": state.base_level + state.levels - 1,
            "max_mip": state.resource_levels - 1,
            "last_layer": state.base_layer + state.layers - 1,
            "hw_format": hardware_format(FORMATS[state.format]),
            "type": fields["TYPE"],
            "sw_mode": fields.get("SW_MODE"),
            "size": state.layout.size if "size" in stated else None,
        }
        assert {name: ours[name] for name in stated} == stated


def test_the_tables_equal_those_taken_from_the_drivers(shared):
    tables = json.loads((shared / "amd/fields.json").read_text())
    for target, generation in tables["targets"].items():
        for descriptor, rows in tables["generations"][generation].items():
            for row in rows:
                words = [0] * 8
                words[row["dword"]] = (1 << row["width"]) - 1 << row["offset"]
                found = {name: value for name, value in descriptors.fields(words, descriptor, target).items() if value}
                assert found == {row["name"]: (1 << row["width"]) - 1}
    for name, row in tables["formats"].items():
        format = described_formats()[name]
        assert (hardware_format(format), format.selects) == (row["hw_format"], row["dst_sel"])
        kind, descriptor = ("2D", "image") if row["image"] else ("1Db", "buffer")
        for target, key in (("gfx803", "gfx8"), ("gfx900", "gfx9"), ("gfx1030", "gfx10"), ("gfx1200", "gfx12")):
            fields = descriptors.fields(descriptors.encode(ImageState(kind, name, 4), target), descriptor, target)
            assert (fields.get("FORMAT") or [fields["DATA_FORMAT"], fields["NUM_FORMAT"]]) == row[key]
