"""The same calls in real kernels, run by PoCL."""

import itertools

import numpy as np
import pytest

import texunit as tu
from texunit import opencl as cl

MODES = ("", "_rte", "_rtz", "_rtp", "_rtn")
HALVES = np.arange(1 << 16, dtype=np.uint16).view(np.float16)


def assert_same_bits(ours, theirs):
    """Which NaN comes out is left open."""
    assert ours.dtype == theirs.dtype
    np.testing.assert_array_equal(np.isnan(ours), np.isnan(theirs))
    np.testing.assert_array_equal(*(each[~np.isnan(theirs)].view(f"u{ours.itemsize}") for each in (ours, theirs)))


@pytest.fixture(scope="module")
def widened(pocl):
    floats = np.zeros(len(HALVES), np.float32)
    pocl.kernel("""kernel void run(global half *p, global float *out) {
        size_t i = get_global_id(0);
        out[i] = vload_half(i, p);
    }""")(len(HALVES), HALVES.copy(), floats)
    return floats


def test_every_half_loads_as_in_pocl(widened, backend):
    assert_same_bits(cl.vload_half(np.arange(len(HALVES)), HALVES), widened)


def around_every_boundary(dtype):
    """Each half, where directed rounding steps, and each midpoint, where nearest does; and both their neighbours."""
    exact = np.append(HALVES[:0x7C00].astype(dtype), dtype(65536))
    info = np.finfo(dtype)
    steps = np.concatenate([exact, (exact[1:] + exact[:-1]) / 2, np.array([info.tiny, 1e30], dtype)])
    near = [
        np.nextafter(steps, -np.inf),
        steps,
        np.nextafter(steps, np.inf),
        np.array([info.max, np.inf, np.nan], dtype),
    ]
    return np.concatenate([sign * each for sign in (1, -1) for each in near])


@pytest.fixture(scope="module", params=[("float", np.float32), ("double", np.float64)], ids=["float", "double"])
def narrowed(pocl, request):
    name, dtype = request.param
    values = around_every_boundary(dtype)
    halves = np.zeros((len(MODES), len(values)), np.float16)
    stores = "".join(f"vstore_half{mode}(in[i], {row} * n + i, out);" for row, mode in enumerate(MODES))
    pocl.kernel(f"""kernel void run(global {name} *in, global half *out) {{
        size_t i = get_global_id(0), n = get_global_size(0);
        {stores}
    }}""")(len(values), values, halves)
    return values, dict(zip(MODES, halves, strict=True))


@pytest.mark.parametrize("mode", MODES)
def test_stores_round_as_in_pocl_around_every_boundary(narrowed, mode, backend):
    values, expected = narrowed
    ours = np.zeros(len(values), np.float16)
    getattr(cl, f"vstore_half{mode}")(values, np.arange(len(values)), ours)
    assert_same_bits(ours, expected[mode])


def test_vectors_lie_where_pocl_puts_them(pocl):
    forms = list(itertools.product(["", "_half", "a_half"], [2, 3, 4, 8, 16]))
    sources = {"": np.arange(1, 65, dtype=np.float32), "half": np.arange(1, 65, dtype=np.float16)}
    theirs = {key: np.zeros((len(forms), 64), each.dtype) for key, each in sources.items()}
    ours = {key: np.zeros_like(each) for key, each in theirs.items()}
    copies = ""
    for row, (form, n) in enumerate(forms):
        key = form[-4:]
        copies += f"vstore{form}{n}(vload{form}{n}(3, in{key}), 1, out{key} + {64 * row});"
        getattr(cl, f"vstore{form}{n}")(getattr(cl, f"vload{form}{n}")(3, sources[key]), 1, ours[key][row])
    pocl.kernel(
        f"kernel void run(global float *in, global half *inhalf, global float *out, global half *outhalf) {{{copies}}}"
    )(1, *sources.values(), *theirs.values())
    np.testing.assert_equal(ours, theirs)


WIDTHS = (1, 2, 3, 4, 8, 16)


def geometry_in_pocl(pocl, name):
    """For each width: dot, length, fast_length, then normalize and fast_normalize from columns 16 and 32.

    PoCL 3.1 does not link the forms past width 4, so the kernel builds those from the two halves of the vector.
    """
    wide = body = ""
    for row, n in enumerate(WIDTHS):
        vector, halved = f"{name}{n}", "wide_" * (n > 8)
        if n > 4:
            wide += f"""{name} __attribute__((overloadable)) wide_dot({vector} a, {vector} b) {{
                return {halved}dot(a.lo, b.lo) + {halved}dot(a.hi, b.hi);
            }}"""
        a, b = (f"vload{n}(0, {each} + 16 * i)" if n > 1 else f"{each}[16 * i]" for each in "ab")
        put, prefix = f"vstore{n}({{}}, 0, o + {{}});" if n > 1 else "o[{1}] = {0};", "wide_" * (n > 4)
        body += f"o = out + 48 * ({len(WIDTHS)} * i + {row}); o[0] = {prefix}dot({a}, {b});"
        for column, fast in enumerate(["", "fast_"] if name == "float" else [""], 1):
            if n > 4:
                wide += f"""{name} __attribute__((overloadable)) wide_{fast}length({vector} a) {{
                    return {fast}length(({name}2)({halved}{fast}length(a.lo), {halved}{fast}length(a.hi)));
                }}"""
            body += f"o[{column}] = {prefix}{fast}length({a});"
            body += put.format(f"{a} / o[{column}]" if n > 4 else f"{fast}normalize({a})", 16 * column)
    return pocl.kernel(f"""{wide}
    kernel void run(global {name} *a, global {name} *b, global {name} *out) {{
        size_t i = get_global_id(0);
        global {name} *o;
        {body}
    }}""")


@pytest.mark.parametrize(("name", "dtype"), [("float", np.float32), ("double", np.float64)])
def test_geometry_is_within_the_specified_error_of_pocl(pocl, name, dtype):
    info, usual = np.finfo(dtype), slice(200)
    a, b = np.random.default_rng(1).normal(size=(2, 405, 16)).astype(dtype)
    a[200:300] *= info.max / 64  # their squares overflow
    a[300:400] *= info.tiny * 2**20  # their squares vanish
    a[400], a[401, 0], a[402, 0], a[403, :2], a[404, :2] = 0, np.inf, np.nan, (-np.inf, np.inf), (np.inf, np.nan)
    out = np.zeros((len(a), len(WIDTHS), 48), dtype)
    geometry_in_pocl(pocl, name)(len(a), a, b, out)

    def close(ours, theirs, ulps):
        np.testing.assert_allclose(ours, theirs, rtol=ulps * info.eps, strict=True)

    for theirs, n in zip(out.swapaxes(0, 1), WIDTHS, strict=True):
        p, q = a[:, :n], b[:, :n]
        # PoCL's scalar normalize is sign, which turns NaN into 0; and division knows no special cases.
        comparable = slice(402 if n == 1 else None if n <= 4 else 400)
        largest = np.maximum(abs(p[usual]), abs(q[usual])).max(axis=1)
        assert (abs(cl.dot(p[usual], q[usual]) - theirs[usual, 0]) <= largest**2 * (2 * n - 1) * info.eps).all()
        close(cl.length(p), theirs[:, 1], 2.75 + n / 2)
        close(cl.normalize(p[comparable]), theirs[comparable, 16 : 16 + n], 2 + n)
        if name == "float":
            close(cl.fast_length(p[usual]), theirs[usual, 2], 8192 + n)
            close(cl.fast_normalize(p[usual]), theirs[usual, 32 : 32 + n], 8192 + n)


# By kind: OpenCL's type, the host's name for it, the lanes of the coordinates, and the array's shape.
IMAGES = {
    "1D": ("image1d_t", "IMAGE1D", "x", (7,)),
    "1Da": ("image1d_array_t", "IMAGE1D_ARRAY", "xy", (3, 7)),
    "2D": ("image2d_t", "IMAGE2D", "xy", (5, 7)),
    "2Da": ("image2d_array_t", "IMAGE2D_ARRAY", "xyzw", (3, 5, 7)),
    "3D": ("image3d_t", "IMAGE3D", "xyzw", (3, 5, 7)),
}
# Our format, OpenCL's order and type, the array's type and the built-in's suffix.
FORMATS = [
    ("R32G32B32A32_SFLOAT", "RGBA", "FLOAT", np.float32, "f"),
    ("R16G16B16A16_SFLOAT", "RGBA", "HALF_FLOAT", np.float16, "f"),
    ("R8G8B8A8_UNORM", "RGBA", "UNORM_INT8", np.uint8, "f"),
    ("B8G8R8A8_UNORM", "BGRA", "UNORM_INT8", np.uint8, "f"),
    ("R16G16B16A16_SNORM", "RGBA", "SNORM_INT16", np.int16, "f"),
    ("R16_UNORM", "R", "UNORM_INT16", np.uint16, "f"),
    ("R8G8B8A8_SINT", "RGBA", "SIGNED_INT8", np.int8, "i"),
    ("R32G32B32A32_UINT", "RGBA", "UNSIGNED_INT32", np.uint32, "ui"),
]
RESULTS = {"f": np.float32, "i": np.int32, "ui": np.uint32}
ADDRESSES = ("NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT")


def random_texels(rng, shape, dtype):
    if np.dtype(dtype).kind == "f":
        return rng.random(shape).astype(dtype)
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def pocl_image(pocl, kind, order, channel_type, texels):
    api, (_, host_name, _, shape) = pocl.api, IMAGES[kind]
    description, layered = api.ImageDescriptor(), kind.endswith("a")
    description.image_type = getattr(api.mem_object_type, host_name)
    description.shape, description.array_size = shape[layered:][::-1], shape[0] * layered
    description.pitches, description.num_mip_levels, description.num_samples, description.buffer = (0, 0), 0, 0, None
    format = api.ImageFormat(getattr(api.channel_order, order), getattr(api.channel_type, channel_type))
    flags = api.mem_flags.READ_ONLY | api.mem_flags.COPY_HOST_PTR
    return api.Image(pocl.context, flags, format, hostbuf=texels, desc=description)


def samplers(pocl, suffix):
    """Every defined one, as flags and as PoCL's object."""
    api = pocl.api
    for normalized, address, filter in itertools.product([0, 1], ADDRESSES, ["NEAREST", "LINEAR"]):
        if (normalized or "REPEAT" not in address) and (suffix == "f" or filter == "NEAREST"):
            flags = normalized | getattr(cl, f"CLK_ADDRESS_{address}") | getattr(cl, f"CLK_FILTER_{filter}")
            modes = getattr(api.addressing_mode, address), getattr(api.filter_mode, filter)
            yield flags, api.Sampler(pocl.context, bool(normalized), *modes)


def coordinates(rng, kind, flags):
    """Clear of texel boundaries, where the precision decides which texel is nearest."""
    shape, points = IMAGES[kind][3], np.zeros((200, 4), np.float32)
    for axis, extent in enumerate(shape[::-1]):
        if kind.endswith("a") and axis == len(shape) - 1:
            points[:, axis] = rng.integers(-1, extent + 1, len(points)) + rng.uniform(-0.49, 0.49, len(points))
            continue
        low, high = (-2 * extent, 3 * extent) if flags & 0xE else (1, extent - 1)
        u = rng.integers(low, high, len(points)) + rng.uniform(0.01, 0.99, len(points))
        points[:, axis] = u / extent if flags & 1 else u
    return points


@pytest.mark.parametrize("kind", IMAGES)
def test_image_reads_match_pocl(pocl, kind):
    """PoCL 3.1 departs from the specification in three ways, which are stepped around here and tested by hand.

    It scales the layer under a normalised sampler, rounds ties between layers up, and gives R a border alpha of 0.
    """
    rng, (image_type, _, lanes, shape) = np.random.default_rng(2), IMAGES[kind]
    reads = "".join(
        f"if (which == {index}) out[i] = as_float4(sampled ? read_image{suffix}(image, sampler, at[i].{lanes})"
        f" : read_image{suffix}(image, convert_int4(at[i]).{lanes}));"
        for index, suffix in enumerate(RESULTS)
    )
    run = pocl.kernel(f"""kernel void run(read_only {image_type} image, sampler_t sampler,
            int which, int sampled, global float4 *at, global float4 *out) {{
        size_t i = get_global_id(0);
        {reads}
    }}""")
    used = 0 if kind == "1D" else slice(len(shape))
    for format, order, channel_type, dtype, suffix in FORMATS if kind == "2D" else FORMATS[::6]:
        texels = random_texels(rng, (*shape, len(order)), dtype)
        image, read = pocl_image(pocl, kind, order, channel_type, texels), getattr(cl, f"read_image{suffix}")
        which, theirs = np.int32(list(RESULTS).index(suffix)), np.zeros((200, 4), RESULTS[suffix])
        ours = {target: tu.Image.from_array(texels, kind, format, target=target) for target in ("ideal", "gfx1100")}
        for flags, sampler in samplers(pocl, suffix):
            at = coordinates(rng, kind, flags)
            for_pocl = at.copy()
            if kind.endswith("a") and flags & cl.CLK_NORMALIZED_COORDS_TRUE:
                for_pocl[:, len(shape) - 1] /= shape[0]
            run(len(at), image, sampler, which, np.int32(1), for_pocl, theirs)
            channels = slice(3 if order == "R" and flags & 0xE == cl.CLK_ADDRESS_CLAMP else 4)
            for target, own in ours.items():
                with tu.options(backend="numpy"):  # several hundred kernels, each used once
                    found = read(own, flags, at[:, used])
                # A float32 position below 32 is off by up to 2^-19, and an 8-bit weight by 2^-8; values span 2.
                weight_error = 2.0**-19 if target == "ideal" else 2.0**-8
                allowed = 2 * int(kind[0]) * weight_error if flags & cl.CLK_FILTER_LINEAR else 2.0**-23
                pair = found[:, channels], theirs[:, channels]
                np.testing.assert_allclose(*pair, 0, allowed, strict=True, err_msg=f"{own} {flags:#x}")
        at[:, : len(shape)] = rng.integers(0, shape[::-1], (len(at), len(shape)))
        run(len(at), image, sampler, which, np.int32(0), at, theirs)
        np.testing.assert_allclose(read(ours["gfx1100"], at[:, used].astype(int)), theirs, 0, 2.0**-23, strict=True)


def test_image_writes_and_queries_match_pocl(pocl):
    rng, api, (height, width) = np.random.default_rng(3), pocl.api, IMAGES["2D"][3]
    run = pocl.kernel("""kernel void run(write_only image2d_t image,
            int which, global int4 *colors, global int *facts) {
        int i = get_global_id(0), width = get_image_width(image);
        int2 at = (int2)(i % width, i / width);
        if (which == 0) write_imagef(image, at, as_float4(colors[i]));
        if (which == 1) write_imagei(image, at, colors[i]);
        if (which == 2) write_imageui(image, at, as_uint4(colors[i]));
        int2 format = (int2)(get_image_channel_order(image), get_image_channel_data_type(image));
        if (i == 0) vstore4((int4)(get_image_dim(image), format), 0, facts);
    }""")
    for format, order, channel_type, dtype, suffix in FORMATS:
        colors = np.float32(rng.integers(-192, 192, (height, width, 4)) / 128)  # exact as halves, and times 32767
        colors = colors if suffix == "f" else (colors * 200).astype(np.int32).view(RESULTS[suffix])
        host_format = api.ImageFormat(getattr(api.channel_order, order), getattr(api.channel_type, channel_type))
        image = api.create_image(pocl.context, api.mem_flags.WRITE_ONLY, host_format, (width, height))
        theirs, facts = np.zeros((height, width, len(order)), dtype), np.zeros(4, np.int32)
        run(width * height, image, np.int32(list(RESULTS).index(suffix)), colors, facts)
        api.enqueue_copy(pocl.queue, theirs, image, origin=(0, 0), region=(width, height))
        ours = tu.Image.empty("2D", format, width, height)
        getattr(cl, f"write_image{suffix}")(ours, (np.arange(width), np.arange(height)[:, None]), colors)
        if "SNORM" in format:  # two codes mean -1: PoCL writes the lower, and AMD the upper
            theirs = np.maximum(theirs, -np.iinfo(dtype).max)
        np.testing.assert_array_equal(ours.to_array(), theirs.squeeze(), format)
        queries = cl.get_image_channel_order(ours), cl.get_image_channel_data_type(ours)
        assert [*cl.get_image_dim(ours), *queries] == facts.tolist()
