"""One bilinear fetch on an AMD GPU, an NVIDIA GPU and the specification, and why the three results differ.

python examples/three_targets.py
"""

from fractions import Fraction

import numpy as np

from texunit import hip

TEXELS = np.array([[11, 77], [200, 140]], np.uint8)
X, Y = np.float32(0.8), np.float32(1.2)  # in texels: 0.3 and 0.7 of the way between the centres


def blended(weights):
    return sum(weight * int(texel) for weight, texel in zip(weights, TEXELS.flat, strict=True)) / 255


def products(a, b):
    return [(1 - a) * (1 - b), a * (1 - b), (1 - a) * b, a * b]


def by_hand():
    """For each target: its weights, the value that they give, and the reason."""
    a, b = (Fraction(float(coordinate)) - Fraction(1, 2) for coordinate in (X, Y))
    exact = products(a, b)
    a, b = (Fraction(round(fraction * 256), 256) for fraction in (a, b))
    both = Fraction(round(a * b * 256), 256)
    coarse = [1 - a - b + both, a - both, b - both, both]
    return {
        "gfx1100": (products(a, b), blended(products(a, b)), "fractions rounded to 1/256; their products are exact"),
        "sm_90": (coarse, Fraction(round(blended(coarse) * 65535), 65535), "products too; the sum rounded to 1/65535"),
        "ideal": (exact, blended(exact), "nothing is rounded but the float32 arithmetic"),
    }


def main():
    array = hip.array(TEXELS)
    print(f"{'target':8} {'tex2D':10} {'bits':8}  {'by hand':10} {'weights × 256':31} why")
    for target, (weights, value, why) in by_hand().items():
        texture = hip.create_texture_object(array, target=target, filterMode="linear", readMode="normalizedFloat")
        red = hip.tex2D(texture, X, Y)[0]
        shown = " ".join(f"{float(weight * 256):7.3f}" for weight in weights)
        print(f"{target:8} {red:.8f} {red.view(np.uint32):08x}  {float(value):.8f} {shown} {why}")


if __name__ == "__main__":
    main()
