"""The numbers by which Vulkan and Direct3D know formats."""

_RUN_8 = "UNORM SNORM - - UINT SINT SRGB"
_RUN_16 = "UNORM SNORM - - UINT SINT SFLOAT"
_RUN_32 = "UINT SINT SFLOAT"
_RUN_10 = "UNORM SNORM - - UINT SINT"
_COLOUR, _SIGNED = "UNORM SRGB", "UNORM SNORM"

ASTC_BLOCKS = (
    *((4, 4), (5, 4), (5, 5), (6, 5), (6, 6), (8, 5), (8, 6), (8, 8)),
    *((10, 5), (10, 6), (10, 8), (10, 10), (12, 10), (12, 12)),
)


def numbered(*runs: tuple[int, str, str]) -> dict[int, str]:
    """Expand (first number, name with a gap, what fills the gap at each number from there); "-" skips a number."""
    return {
        first + index: name.format(filling)
        for first, name, fillings in runs
        for index, filling in enumerate(fillings.split())
        if filling != "-"
    }


VULKAN = numbered(
    (2, "{}_UNORM_PACK16", "R4G4B4A4 B4G4R4A4 R5G6B5 B5G6R5 R5G5B5A1 B5G5R5A1 A1R5G5B5"),
    (9, "R8_{}", _RUN_8),
    (16, "R8G8_{}", _RUN_8),
    (23, "R8G8B8_{}", _RUN_8),
    (30, "B8G8R8_{}", _RUN_8),
    (37, "R8G8B8A8_{}", _RUN_8),
    (44, "B8G8R8A8_{}", _RUN_8),
    (51, "R8G8B8A8_{}", _RUN_8),  # A8B8G8R8_PACK32: the same bytes
    (58, "A2R10G10B10_{}_PACK32", _RUN_10),
    (64, "A2B10G10R10_{}_PACK32", _RUN_10),
    (70, "R16_{}", _RUN_16),
    (77, "R16G16_{}", _RUN_16),
    (84, "R16G16B16_{}", _RUN_16),
    (91, "R16G16B16A16_{}", _RUN_16),
    (98, "R32_{}", _RUN_32),
    (101, "R32G32_{}", _RUN_32),
    (104, "R32G32B32_{}", _RUN_32),
    (107, "R32G32B32A32_{}", _RUN_32),
    (122, "{}_UFLOAT_PACK32", "B10G11R11 E5B9G9R9"),
    (124, "{}", "D16_UNORM - D32_SFLOAT"),
    (131, "BC1_RGB_{}_BLOCK", _COLOUR),
    (133, "BC1_RGBA_{}_BLOCK", _COLOUR),
    (135, "BC2_{}_BLOCK", _COLOUR),
    (137, "BC3_{}_BLOCK", _COLOUR),
    (139, "BC4_{}_BLOCK", _SIGNED),
    (141, "BC5_{}_BLOCK", _SIGNED),
    (143, "BC6H_{}_BLOCK", "UFLOAT SFLOAT"),
    (145, "BC7_{}_BLOCK", _COLOUR),
    (147, "ETC2_R8G8B8_{}_BLOCK", _COLOUR),
    (149, "ETC2_R8G8B8A1_{}_BLOCK", _COLOUR),
    (151, "ETC2_R8G8B8A8_{}_BLOCK", _COLOUR),
    (153, "EAC_R11_{}_BLOCK", _SIGNED),
    (155, "EAC_R11G11_{}_BLOCK", _SIGNED),
    *((157 + 2 * index, f"ASTC_{x}x{y}_{{}}_BLOCK", _COLOUR) for index, (x, y) in enumerate(ASTC_BLOCKS)),
    (1000340000, "{}_UNORM_PACK16", "A4R4G4B4 A4B4G4R4"),
    (1000470000, "{}", "A1B5G5R5_UNORM_PACK16 A8_UNORM"),
)

# DXGI names packed fields from the low bit, Vulkan from the high.
DXGI = numbered(
    (2, "R32G32B32A32_{}", "SFLOAT UINT SINT"),
    (6, "R32G32B32_{}", "SFLOAT UINT SINT"),
    (10, "R16G16B16A16_{}", "SFLOAT UNORM UINT SNORM SINT"),
    (16, "R32G32_{}", "SFLOAT UINT SINT"),
    (24, "A2B10G10R10_{}_PACK32", "UNORM UINT"),
    (26, "B10G11R11_{}_PACK32", "UFLOAT"),
    (28, "R8G8B8A8_{}", "UNORM SRGB UINT SNORM SINT"),
    (34, "R16G16_{}", "SFLOAT UNORM UINT SNORM SINT"),
    (40, "{}", "D32_SFLOAT R32_SFLOAT R32_UINT R32_SINT"),
    (49, "R8G8_{}", "UNORM UINT SNORM SINT"),
    (54, "{}", "R16_SFLOAT D16_UNORM R16_UNORM R16_UINT R16_SNORM R16_SINT"),
    (61, "R8_{}", "UNORM UINT SNORM SINT"),
    (65, "{}", "A8_UNORM - E5B9G9R9_UFLOAT_PACK32"),
    (71, "BC1_RGBA_{}_BLOCK", _COLOUR),
    (74, "BC2_{}_BLOCK", _COLOUR),
    (77, "BC3_{}_BLOCK", _COLOUR),
    (80, "BC4_{}_BLOCK", _SIGNED),
    (83, "BC5_{}_BLOCK", _SIGNED),
    (85, "{}_UNORM_PACK16", "R5G6B5 A1R5G5B5"),
    (87, "B8G8R8A8_{}", "UNORM - - - SRGB"),
    (95, "BC6H_{}_BLOCK", "UFLOAT SFLOAT"),
    (98, "BC7_{}_BLOCK", _COLOUR),
    (115, "{}_UNORM_PACK16", "A4R4G4B4"),
    (191, "{}_UNORM_PACK16", "R4G4B4A4"),
)


def number_of(name: str, codes: dict[int, str]) -> int | None:
    return next((number for number, each in codes.items() if each == name), None)
