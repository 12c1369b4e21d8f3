"""PNG, Pillow's types, TIFF, EXR and .npy, as other programs write them."""

import io
import struct

import numpy as np
import pytest
from PIL import Image, ImageOps

from tests.files.samples import RGBA8, png
from texunit import files
from texunit.errors import FileError, FormatError
from texunit.formats.kinds import KINDS
from texunit.formats.table import FORMATS

NOISE = np.random.default_rng(0).integers(0, 1 << 16, (5, 7, 4), np.uint16)
NOISE8 = NOISE.astype(np.uint8)


def encoded(array, container, **options):
    Image.fromarray(array).save(file := io.BytesIO(), container, **options)
    return file.getvalue()


def as_npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


@pytest.mark.parametrize("container", ["PNG", "TGA", "BMP", "WEBP", "PPM"])
def test_three_channels_widen_with_opaque_alpha(read_bytes, container):
    texture = read_bytes(encoded(NOISE8[..., :3], container, lossless=True))
    assert texture.format.name == RGBA8
    assert np.array_equal(texture.levels[0][0], NOISE8 | np.uint8([0, 0, 0, 255]))


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_sixteen_bit_png_from_libpng(read_bytes, channels):
    codecs = pytest.importorskip("imagecodecs")
    pixels = np.ascontiguousarray(NOISE[..., :channels])
    texture = read_bytes(codecs.png_encode(pixels, filter=codecs.PNG.FILTER.PAETH))
    assert np.array_equal(texture.levels[0][0, ..., :channels], pixels)
    assert texture.swizzle == {1: "rrr1", 2: "rrrg"}.get(channels, "rgba")


@pytest.mark.parametrize(
    ("content", "texels"),
    [
        (png([b"\x1b"], 4, 2, 0, tRNS=b"\0\1"), [[0, 255], [85, 0], [170, 255], [255, 255]]),
        (png([b"\1\2\1\3"], 2, 16, 0, tRNS=b"\1\3"), [[0x102, 0xFFFF], [0x103, 0]]),
        (png([b"\1\2\3\1\2\4"], 2, 8, 2, tRNS=b"\0\1\0\2\0\3"), [[1, 2, 3, 0], [1, 2, 4, 255]]),
        (png([b"\x40"], 2, 1, 3, PLTE=bytes(range(6)), tRNS=b"\x80"), [[0, 1, 2, 128], [3, 4, 5, 255]]),
    ],
    ids=["2-bit grey", "16-bit grey", "RGB", "palette"],
)
def test_png_transparency_becomes_alpha(read_bytes, content, texels):
    assert read_bytes(content).levels[0][0, 0].tolist() == texels


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied(read_bytes, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    for array, container in ((NOISE8[..., 0], "JPEG"), (NOISE[..., 0], "PNG")):
        content = encoded(array, container, exif=exif)
        upright = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(content))))
        assert np.array_equal(read_bytes(content).levels[0][0, ..., 0], upright)


def test_pillows_own_limit_on_size_does_not_apply(read_bytes, monkeypatch):
    content = encoded(NOISE8, "PNG")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 2)
    assert read_bytes(content).width == 7


def test_the_frames_of_an_animation_are_layers(read_bytes):
    texture = read_bytes(encoded(NOISE8, "PNG", save_all=True, append_images=[Image.fromarray(~NOISE8)]))
    assert texture.kind.name == "2Da"
    assert np.array_equal(texture.levels[0], [NOISE8, ~NOISE8])


def test_deep_netpbm_is_exact_or_refused(read_bytes):
    assert read_bytes(b"P5 1 1 65535 \1\2").levels[0].item() == 0x102
    with pytest.raises(FileError, match="more than 8 bits"):
        read_bytes(b"P6 1 1 65535 " + bytes(6))


def test_format_changes_how_numbers_are_read_and_never_the_numbers(read_bytes):
    grey_alpha = png([b"\7\10"], 1, 8, 4)
    texture = read_bytes(grey_alpha, format=FORMATS["R8G8B8A8_SRGB"])
    assert (texture.format.name, texture.swizzle) == ("R8G8B8A8_SRGB", "rgba")
    assert texture.levels[0].ravel().tolist() == [7, 7, 7, 8]
    assert read_bytes(png([b"\1\2\3"], 1, 8, 2), format=FORMATS["B8G8R8A8_SRGB"]).levels[0].tobytes() == b"\3\2\1\xff"
    assert read_bytes(png([b"\xff"], 1, 8, 0), format=FORMATS["R8_SINT"]).levels[0].item() == -1
    with pytest.raises(FormatError, match=r"texture.dat: .*R8G8_UNORM.*R32_SFLOAT.*texunit convert"):
        read_bytes(grey_alpha, format=FORMATS["R32_SFLOAT"])


@pytest.mark.parametrize(
    ("shape", "kind"),
    [
        ((7,), "1D"),
        ((7, 3), "2D"),
        ((5, 7, 2), "2D"),
        ((2, 5, 7), "3D"),
        ((2, 5, 7, 4), "3D"),
        ((2, 6, 3, 3, 1), "CMa"),
    ],
)
def test_the_kind_of_an_array_follows_its_shape(read_bytes, shape, kind):
    texture = read_bytes(as_npy(np.zeros(shape, np.uint8)))
    assert (texture.kind.name, texture.swizzle) == (kind, "rgba")


def test_npy_in_any_order_of_bytes_and_axes(read_bytes):
    assert np.array_equal(read_bytes(as_npy(np.asfortranarray(NOISE.astype(">u2")))).levels[0][0], NOISE)


def test_rounding_to_float32_is_not_silent(read_bytes, recwarn):
    read_bytes(as_npy(np.array([0.5, np.nan])))
    assert not recwarn
    with pytest.warns(UserWarning, match="rounded to float32"):
        read_bytes(as_npy(np.array([0.1])))


def test_several_files_make_a_cube_layers_or_a_volume(tmp_path):
    paths = [tmp_path / f"{index}.png" for index in range(6)]
    for index, path in enumerate(paths):
        path.write_bytes(png([bytes([index] * 3)], 1, 8, 2) if index % 2 else png([bytes([index])], 1, 8, 0))
    cube = files.read(paths)
    assert (cube.kind.name, cube.levels[0][:, 0, 0].tolist()) == ("CM", [[n, n, n, 255] for n in range(6)])
    assert (files.read(paths[:3]).kind.name, files.read(paths[:3]).layers) == ("2Da", 3)
    assert files.read(paths, kind=KINDS["3D"]).depth == 6
    assert files.read(paths * 2, kind=KINDS["CMa"]).layers == 2
    with pytest.raises(FileError, match="six square faces"):
        files.read(paths[:5], kind=KINDS["CM"])
    paths[4].write_bytes(png([bytes(6)], 2, 8, 2))
    with pytest.raises(FileError, match=r"4.png, a 2×1 .* on .*0.png, a 1×1"):
        files.read(paths)


def test_the_rows_of_a_picture_can_be_the_layers_of_a_1d_array(read_bytes):
    texture = read_bytes(encoded(NOISE8, "PNG"), kind=KINDS["1Da"])
    assert (texture.layers, texture.height) == (5, 1)
    assert np.array_equal(texture.levels[0][:, 0], NOISE8)
    with pytest.raises(FileError, match="more than one row"):
        read_bytes(encoded(NOISE8, "PNG"), kind=KINDS["1D"])


class TestTiff:
    @pytest.fixture
    def tiff(self):
        library = pytest.importorskip("tifffile")

        def encode(*arrays, imagej=False, byteorder=None, **options):
            with library.TiffWriter(file := io.BytesIO(), imagej=imagej, byteorder=byteorder) as writer:
                for array in arrays:
                    writer.write(array, **options)
            return file.getvalue()

        return encode

    @pytest.mark.parametrize(
        "options", [{"compression": "lzw"}, {"compression": "zlib", "tile": (16, 16)}, {"byteorder": ">"}]
    )
    def test_layouts(self, read_bytes, tiff, options):
        assert np.array_equal(read_bytes(tiff(NOISE, **options)).levels[0][0], NOISE)

    def test_separate_planes(self, read_bytes, tiff):
        content = tiff(np.moveaxis(NOISE, -1, 0), photometric="rgb", planarconfig="separate")
        assert np.array_equal(read_bytes(content).levels[0][0], NOISE)

    @pytest.mark.parametrize("options", [{}, {"imagej": True}, {"imagej": True, "truncate": True}, {"truncate": True}])
    def test_a_stack_is_a_volume_or_an_array(self, read_bytes, tiff, options):
        stack = NOISE.reshape(2, 10, 7)
        content = tiff(stack, photometric="minisblack", metadata={"axes": "ZYX"}, **options)
        volume = read_bytes(content)
        assert (volume.kind.name, volume.swizzle, volume.levels[0][..., 0].tolist()) == ("3D", "rrr1", stack.tolist())
        assert read_bytes(content, kind=KINDS["2Da"]).layers == 2

    def test_the_channels_of_a_hyperstack_are_not_slices(self, read_bytes, tiff):
        stack = NOISE.reshape(2, 2, 5, 7)
        texture = read_bytes(tiff(stack, imagej=True, metadata={"axes": "ZCYX"}))
        assert texture.swizzle == "rgba"
        assert np.array_equal(texture.levels[0], np.moveaxis(stack, 1, -1))

    def test_pages_that_halve_are_levels(self, read_bytes, tiff):
        levels = [NOISE, NOISE[:2, :3], NOISE[:1, :1]]
        assert [each[0].tolist() for each in read_bytes(tiff(*levels)).levels] == [each.tolist() for each in levels]
        with pytest.raises(FileError, match="pages differ"):
            read_bytes(tiff(NOISE, NOISE[:4]))

    def test_palettes_and_inverted_bits(self, read_bytes, tiff):
        palette = np.arange(768, dtype=np.uint16).reshape(3, 256)
        assert read_bytes(tiff(np.uint8([[2]]), colormap=palette)).levels[0].ravel().tolist() == [2, 258, 514, 65535]
        bits = tiff(np.array([[True, False]]), photometric="miniswhite")
        assert read_bytes(bits).levels[0].ravel().tolist() == [0, 255]

    def test_a_stack_cut_between_pages_is_refused(self, read_bytes, tiff):
        content = tiff(NOISE, NOISE, metadata=None)
        with pytest.raises(FileError, match="truncated"):
            read_bytes(content[: content.index(NOISE.tobytes()) + NOISE.nbytes])


class TestExr:
    @pytest.fixture
    def exr(self):
        library = pytest.importorskip("OpenEXR")

        def encode(*parts):
            listed = [library.Part({}, channels, f"part{index}") for index, channels in enumerate(parts)]
            library.File(listed).write(file := io.BytesIO())
            return file.getvalue()

        return encode

    def test_half_and_float_channels_meet_in_float(self, read_bytes, exr):
        content = exr({"R": np.float16([[0.5]]), "G": np.float32([[0.1]]), "B": np.float16([[2]])})
        assert read_bytes(content).levels[0].tobytes() == struct.pack("<4f", 0.5, 0.1, 2, 1)

    def test_what_is_left_out_is_named(self, read_bytes, exr):
        planes = {f"View.{name}": np.float32([[index]]) for index, name in enumerate("RGBZ")}
        with pytest.warns(UserWarning, match="View.Z left out"):
            assert read_bytes(exr(planes)).levels[0].ravel().tolist() == [0, 1, 2, 1]
        with pytest.warns(UserWarning, match="first of its 2 parts"):
            assert read_bytes(exr({"Z": np.float32([[7]])}, {"Y": np.float32([[8]])})).levels[0].item() == 7

    def test_mip_levels_equal_those_that_openimageio_reads(self, tmp_path, oiio, exr):
        path, config = str(tmp_path / "mips.exr"), oiio.ImageSpec(0, 0, 0, "float")
        config.tile_width = config.tile_height = 16
        noise = np.random.default_rng(0).random((37, 70, 4), np.float32)
        assert oiio.ImageBufAlgo.make_texture(oiio.MakeTxTexture, oiio.ImageBuf(noise), path, config)
        levels, theirs = files.read(path).levels, oiio.ImageInput.open(path)
        assert len(levels) == 7
        for number, level in enumerate(levels):
            assert np.array_equal(level[0], theirs.read_image(0, number, 0, 4, "float"))
