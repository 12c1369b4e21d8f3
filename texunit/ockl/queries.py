"""What ockl's queries return: fields of the descriptor, quirks and all."""

from collections.abc import Callable
from typing import NamedTuple

from texunit.descriptors.channels import hsa_numbers
from texunit.descriptors.state import ImageState
from texunit.formats.kinds import KINDS


class Query(NamedTuple):
    meaning: str
    read: Callable[[ImageState], int]


QUERIES = {
    "width": Query("The width of the resource's level 0; for a buffer, its elements.", lambda state: state.width),
    "height": Query("The height of the resource's level 0.", lambda state: state.height),
    "depth": Query("The depth of the resource's level 0.", lambda state: state.depth),
    "array_size": Query(
        "One more than the last layer of the view. As on the GPU, a cube array counts faces, not cubes.",
        lambda state: state.base_layer + state.layers * KINDS[state.kind].faces,
    ),
    "num_mip_levels": Query(
        "The last level of the view. As on the GPU, an image without mips gives 0, not 1.",
        lambda state: state.base_level + state.levels - 1,
    ),
    "channel_data_type": Query(
        "HSA's number for the channel type, such as 2 for UNORM_INT8; -1 where it has none.",
        lambda state: hsa_numbers(state.format, state.swizzle)[0],
    ),
    "channel_order": Query(
        "HSA's number for the channel order, such as 8 for RGBA; -1 where it has none.",
        lambda state: hsa_numbers(state.format, state.swizzle)[1],
    ),
}
