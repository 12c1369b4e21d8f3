import pytest

from texunit import files


@pytest.fixture
def read_bytes(tmp_path):
    """Read a file with the given content, under a name that says nothing of its type."""

    def read(content, **options):
        (tmp_path / "texture.dat").write_bytes(content)
        return files.read(tmp_path / "texture.dat", **options)

    return read


@pytest.fixture
def saved(tmp_path):
    def save(texture, suffix):
        files.write(tmp_path / f"saved{suffix}", texture)
        return tmp_path / f"saved{suffix}"

    return save


@pytest.fixture
def oiio():
    return pytest.importorskip("OpenImageIO")
