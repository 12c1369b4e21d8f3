"""Draws a textured plane in perspective: without mips on the left, with mips and anisotropy on the right.

python examples/plane.py [TEXTURE [OUTPUT]]
"""

import argparse
from pathlib import Path

import numpy as np

import texunit as tu
from texunit import ockl

WIDTH, HEIGHT, HORIZON = 880, 330, 40
SKY = (0.80, 0.87, 0.95, 1.0)


def on_plane(x, y):
    """The texture coordinates that a pixel sees."""
    below = y - HORIZON
    return np.stack([(x - WIDTH / 2) / below * 0.8, 330 / below], axis=-1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texture", nargs="?", default=Path(__file__).resolve().parents[1] / "images" / "brick.png")
    parser.add_argument("output", nargs="?", default="plane.png")
    arguments = parser.parse_args()

    texture = tu.Image.open(arguments.texture, mips=True)
    sampler = tu.Sampler(filter="linear", address="wrap", max_anisotropy=16)
    rows, columns = np.mgrid[HORIZON:HEIGHT, :WIDTH]
    x, y = columns + 0.5, rows + 0.5
    uv = on_plane(x, y)
    plain = ockl.image_sample_2D(texture, sampler, uv)
    filtered = ockl.image_sample_grad_2D(texture, sampler, uv, on_plane(x + 1, y) - uv, on_plane(x, y + 1) - uv)

    picture = tu.Image.empty("2D", "R8G8B8A8_UNORM", WIDTH, HEIGHT)
    ockl.image_store_2D(picture, (np.arange(WIDTH), np.arange(HORIZON)[:, None]), SKY)
    ockl.image_store_2D(picture, (columns, rows), np.where(columns[..., None] < WIDTH // 2, plain, filtered))
    picture.save(arguments.output)
    print(f"wrote {arguments.output} from {texture}")


if __name__ == "__main__":
    try:
        main()
    except tu.TexunitError as error:
        raise SystemExit(error) from None
