import base64
import io
import re

import numpy as np
import PIL.Image

import texunit as tu


def shown(image):
    """Each caption with its picture."""
    found = re.findall(r'base64,([^"]+)"><div[^>]*>([^<]*)', image._repr_html_())
    return {caption: np.asarray(PIL.Image.open(io.BytesIO(base64.b64decode(png)))) for png, caption in found}


def test_a_cube_shows_its_faces_and_levels_with_srgb_as_stored():
    faces = np.random.default_rng(0).integers(0, 256, (6, 4, 4, 4), np.uint8)
    pictures = shown(tu.Image.from_array(faces, "CM", "R8G8B8A8_SRGB", mips=True).retiled())
    assert list(pictures) == ["+X", "-X", "+Y", "-Y", "+Z", "-Z", "level 1: 2×2", "level 2: 1×1"]
    assert np.array_equal(pictures["-Y"], faces[3])


def test_one_channel_is_grey_and_scaled_to_its_range():
    image = tu.Image.from_array(np.float32([-1, 0, 4, np.nan]), "1Db")
    assert shown(image)["level 0: 4"][0, :, 1].tolist() == [0, 51, 255, 0]
    assert "-1 as black and 4 as white" in image._repr_html_()


def test_a_large_image_is_thinned():
    image = tu.Image.empty("2Da", "R8_UNORM", 2048, 8, layers=100)
    assert [picture.shape for picture in shown(image).values()] == [(8, 256, 4)] * 12
    assert "12 of 100 slices" in image._repr_html_()
