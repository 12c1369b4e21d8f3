"""OpenCL C's image functions and the built-ins that image kernels use around them, under OpenCL's names.

A pointer is a NumPy array. A value that differs by lane has the lane as its first axis, and a vector's components are
its last. What OpenCL leaves undefined raises `UndefinedBehavior` before anything is written.
"""

import typing as _typing

from texunit.opencl import atomics as _atomics
from texunit.opencl import blocks as _blocks
from texunit.opencl import geometry as _geometry
from texunit.opencl import images as _images
from texunit.opencl import sub_groups as _sub_groups
from texunit.opencl import vectors as _vectors
from texunit.opencl import work_groups as _work_groups
from texunit.opencl.constants import *  # noqa: F403
from texunit.opencl.rules import UndefinedBehavior as UndefinedBehavior
from texunit.opencl.work_groups import WorkGroup as WorkGroup

read_imagef = _images.read("read_imagef")
read_imagei = _images.read("read_imagei")
read_imageui = _images.read("read_imageui")
read_imageh = _images.read("read_imageh")
write_imagef = _images.write("write_imagef")
write_imagei = _images.write("write_imagei")
write_imageui = _images.write("write_imageui")
write_imageh = _images.write("write_imageh")
get_image_width = _images.get_image_width
get_image_height = _images.get_image_height
get_image_depth = _images.get_image_depth
get_image_dim = _images.get_image_dim
get_image_array_size = _images.get_image_array_size
get_image_num_mip_levels = _images.get_image_num_mip_levels
get_image_channel_data_type = _images.get_image_channel_data_type
get_image_channel_order = _images.get_image_channel_order

intel_sub_group_block_read = _blocks.read("intel_sub_group_block_read")
intel_sub_group_block_read2 = _blocks.read("intel_sub_group_block_read2")
intel_sub_group_block_read4 = _blocks.read("intel_sub_group_block_read4")
intel_sub_group_block_read8 = _blocks.read("intel_sub_group_block_read8")
intel_sub_group_block_read_ui = _blocks.read("intel_sub_group_block_read_ui")
intel_sub_group_block_read_ui2 = _blocks.read("intel_sub_group_block_read_ui2")
intel_sub_group_block_read_ui4 = _blocks.read("intel_sub_group_block_read_ui4")
intel_sub_group_block_read_ui8 = _blocks.read("intel_sub_group_block_read_ui8")
intel_sub_group_block_read_us = _blocks.read("intel_sub_group_block_read_us")
intel_sub_group_block_read_us2 = _blocks.read("intel_sub_group_block_read_us2")
intel_sub_group_block_read_us4 = _blocks.read("intel_sub_group_block_read_us4")
intel_sub_group_block_read_us8 = _blocks.read("intel_sub_group_block_read_us8")
intel_sub_group_block_read_us16 = _blocks.read("intel_sub_group_block_read_us16")
intel_sub_group_block_read_uc = _blocks.read("intel_sub_group_block_read_uc")
intel_sub_group_block_read_uc2 = _blocks.read("intel_sub_group_block_read_uc2")
intel_sub_group_block_read_uc4 = _blocks.read("intel_sub_group_block_read_uc4")
intel_sub_group_block_read_uc8 = _blocks.read("intel_sub_group_block_read_uc8")
intel_sub_group_block_read_uc16 = _blocks.read("intel_sub_group_block_read_uc16")
intel_sub_group_block_read_ul = _blocks.read("intel_sub_group_block_read_ul")
intel_sub_group_block_read_ul2 = _blocks.read("intel_sub_group_block_read_ul2")
intel_sub_group_block_read_ul4 = _blocks.read("intel_sub_group_block_read_ul4")
intel_sub_group_block_read_ul8 = _blocks.read("intel_sub_group_block_read_ul8")

intel_sub_group_block_write = _blocks.write("intel_sub_group_block_write")
intel_sub_group_block_write2 = _blocks.write("intel_sub_group_block_write2")
intel_sub_group_block_write4 = _blocks.write("intel_sub_group_block_write4")
intel_sub_group_block_write8 = _blocks.write("intel_sub_group_block_write8")
intel_sub_group_block_write_ui = _blocks.write("intel_sub_group_block_write_ui")
intel_sub_group_block_write_ui2 = _blocks.write("intel_sub_group_block_write_ui2")
intel_sub_group_block_write_ui4 = _blocks.write("intel_sub_group_block_write_ui4")
intel_sub_group_block_write_ui8 = _blocks.write("intel_sub_group_block_write_ui8")
intel_sub_group_block_write_us = _blocks.write("intel_sub_group_block_write_us")
intel_sub_group_block_write_us2 = _blocks.write("intel_sub_group_block_write_us2")
intel_sub_group_block_write_us4 = _blocks.write("intel_sub_group_block_write_us4")
intel_sub_group_block_write_us8 = _blocks.write("intel_sub_group_block_write_us8")
intel_sub_group_block_write_us16 = _blocks.write("intel_sub_group_block_write_us16")
intel_sub_group_block_write_uc = _blocks.write("intel_sub_group_block_write_uc")
intel_sub_group_block_write_uc2 = _blocks.write("intel_sub_group_block_write_uc2")
intel_sub_group_block_write_uc4 = _blocks.write("intel_sub_group_block_write_uc4")
intel_sub_group_block_write_uc8 = _blocks.write("intel_sub_group_block_write_uc8")
intel_sub_group_block_write_uc16 = _blocks.write("intel_sub_group_block_write_uc16")
intel_sub_group_block_write_ul = _blocks.write("intel_sub_group_block_write_ul")
intel_sub_group_block_write_ul2 = _blocks.write("intel_sub_group_block_write_ul2")
intel_sub_group_block_write_ul4 = _blocks.write("intel_sub_group_block_write_ul4")
intel_sub_group_block_write_ul8 = _blocks.write("intel_sub_group_block_write_ul8")

intel_sub_group_shuffle = _sub_groups.intel_sub_group_shuffle
intel_sub_group_shuffle_xor = _sub_groups.intel_sub_group_shuffle_xor
intel_sub_group_shuffle_down = _sub_groups.intel_sub_group_shuffle_down
intel_sub_group_shuffle_up = _sub_groups.intel_sub_group_shuffle_up
intel_sub_group_broadcast = _sub_groups.broadcast("intel_sub_group_broadcast")
intel_sub_group_reduce_add = _sub_groups.collective("intel_sub_group_reduce_add")
intel_sub_group_reduce_min = _sub_groups.collective("intel_sub_group_reduce_min")
intel_sub_group_reduce_max = _sub_groups.collective("intel_sub_group_reduce_max")
intel_sub_group_scan_inclusive_add = _sub_groups.collective("intel_sub_group_scan_inclusive_add")
intel_sub_group_scan_inclusive_min = _sub_groups.collective("intel_sub_group_scan_inclusive_min")
intel_sub_group_scan_inclusive_max = _sub_groups.collective("intel_sub_group_scan_inclusive_max")
intel_sub_group_scan_exclusive_add = _sub_groups.collective("intel_sub_group_scan_exclusive_add")
intel_sub_group_scan_exclusive_min = _sub_groups.collective("intel_sub_group_scan_exclusive_min")
intel_sub_group_scan_exclusive_max = _sub_groups.collective("intel_sub_group_scan_exclusive_max")
sub_group_broadcast = _sub_groups.broadcast("sub_group_broadcast")
sub_group_reduce_add = _sub_groups.collective("sub_group_reduce_add")
sub_group_reduce_min = _sub_groups.collective("sub_group_reduce_min")
sub_group_reduce_max = _sub_groups.collective("sub_group_reduce_max")
sub_group_scan_inclusive_add = _sub_groups.collective("sub_group_scan_inclusive_add")
sub_group_scan_inclusive_min = _sub_groups.collective("sub_group_scan_inclusive_min")
sub_group_scan_inclusive_max = _sub_groups.collective("sub_group_scan_inclusive_max")
sub_group_scan_exclusive_add = _sub_groups.collective("sub_group_scan_exclusive_add")
sub_group_scan_exclusive_min = _sub_groups.collective("sub_group_scan_exclusive_min")
sub_group_scan_exclusive_max = _sub_groups.collective("sub_group_scan_exclusive_max")

vload2 = _vectors.load("vload2")
vload3 = _vectors.load("vload3")
vload4 = _vectors.load("vload4")
vload8 = _vectors.load("vload8")
vload16 = _vectors.load("vload16")
vload_half = _vectors.load("vload_half")
vload_half2 = _vectors.load("vload_half2")
vload_half3 = _vectors.load("vload_half3")
vload_half4 = _vectors.load("vload_half4")
vload_half8 = _vectors.load("vload_half8")
vload_half16 = _vectors.load("vload_half16")
vloada_half = _vectors.load("vloada_half")
vloada_half2 = _vectors.load("vloada_half2")
vloada_half3 = _vectors.load("vloada_half3")
vloada_half4 = _vectors.load("vloada_half4")
vloada_half8 = _vectors.load("vloada_half8")
vloada_half16 = _vectors.load("vloada_half16")

vstore2 = _vectors.store("vstore2")
vstore3 = _vectors.store("vstore3")
vstore4 = _vectors.store("vstore4")
vstore8 = _vectors.store("vstore8")
vstore16 = _vectors.store("vstore16")
vstore_half = _vectors.store("vstore_half")
vstore_half_rte = _vectors.store("vstore_half_rte")
vstore_half_rtz = _vectors.store("vstore_half_rtz")
vstore_half_rtp = _vectors.store("vstore_half_rtp")
vstore_half_rtn = _vectors.store("vstore_half_rtn")
vstore_half2 = _vectors.store("vstore_half2")
vstore_half2_rte = _vectors.store("vstore_half2_rte")
vstore_half2_rtz = _vectors.store("vstore_half2_rtz")
vstore_half2_rtp = _vectors.store("vstore_half2_rtp")
vstore_half2_rtn = _vectors.store("vstore_half2_rtn")
vstore_half3 = _vectors.store("vstore_half3")
vstore_half3_rte = _vectors.store("vstore_half3_rte")
vstore_half3_rtz = _vectors.store("vstore_half3_rtz")
vstore_half3_rtp = _vectors.store("vstore_half3_rtp")
vstore_half3_rtn = _vectors.store("vstore_half3_rtn")
vstore_half4 = _vectors.store("vstore_half4")
vstore_half4_rte = _vectors.store("vstore_half4_rte")
vstore_half4_rtz = _vectors.store("vstore_half4_rtz")
vstore_half4_rtp = _vectors.store("vstore_half4_rtp")
vstore_half4_rtn = _vectors.store("vstore_half4_rtn")
vstore_half8 = _vectors.store("vstore_half8")
vstore_half8_rte = _vectors.store("vstore_half8_rte")
vstore_half8_rtz = _vectors.store("vstore_half8_rtz")
vstore_half8_rtp = _vectors.store("vstore_half8_rtp")
vstore_half8_rtn = _vectors.store("vstore_half8_rtn")
vstore_half16 = _vectors.store("vstore_half16")
vstore_half16_rte = _vectors.store("vstore_half16_rte")
vstore_half16_rtz = _vectors.store("vstore_half16_rtz")
vstore_half16_rtp = _vectors.store("vstore_half16_rtp")
vstore_half16_rtn = _vectors.store("vstore_half16_rtn")
vstorea_half = _vectors.store("vstorea_half")
vstorea_half_rte = _vectors.store("vstorea_half_rte")
vstorea_half_rtz = _vectors.store("vstorea_half_rtz")
vstorea_half_rtp = _vectors.store("vstorea_half_rtp")
vstorea_half_rtn = _vectors.store("vstorea_half_rtn")
vstorea_half2 = _vectors.store("vstorea_half2")
vstorea_half2_rte = _vectors.store("vstorea_half2_rte")
vstorea_half2_rtz = _vectors.store("vstorea_half2_rtz")
vstorea_half2_rtp = _vectors.store("vstorea_half2_rtp")
vstorea_half2_rtn = _vectors.store("vstorea_half2_rtn")
vstorea_half3 = _vectors.store("vstorea_half3")
vstorea_half3_rte = _vectors.store("vstorea_half3_rte")
vstorea_half3_rtz = _vectors.store("vstorea_half3_rtz")
vstorea_half3_rtp = _vectors.store("vstorea_half3_rtp")
vstorea_half3_rtn = _vectors.store("vstorea_half3_rtn")
vstorea_half4 = _vectors.store("vstorea_half4")
vstorea_half4_rte = _vectors.store("vstorea_half4_rte")
vstorea_half4_rtz = _vectors.store("vstorea_half4_rtz")
vstorea_half4_rtp = _vectors.store("vstorea_half4_rtp")
vstorea_half4_rtn = _vectors.store("vstorea_half4_rtn")
vstorea_half8 = _vectors.store("vstorea_half8")
vstorea_half8_rte = _vectors.store("vstorea_half8_rte")
vstorea_half8_rtz = _vectors.store("vstorea_half8_rtz")
vstorea_half8_rtp = _vectors.store("vstorea_half8_rtp")
vstorea_half8_rtn = _vectors.store("vstorea_half8_rtn")
vstorea_half16 = _vectors.store("vstorea_half16")
vstorea_half16_rte = _vectors.store("vstorea_half16_rte")
vstorea_half16_rtz = _vectors.store("vstorea_half16_rtz")
vstorea_half16_rtp = _vectors.store("vstorea_half16_rtp")
vstorea_half16_rtn = _vectors.store("vstorea_half16_rtn")

atom_add = _atomics.update("atom_add")
atom_sub = _atomics.update("atom_sub")
atom_min = _atomics.update("atom_min")
atom_max = _atomics.update("atom_max")
atomic_add = _atomics.update("atomic_add")
atomic_sub = _atomics.update("atomic_sub")
atomic_min = _atomics.update("atomic_min")
atomic_max = _atomics.update("atomic_max")
atomic_fetch_add = _atomics.update("atomic_fetch_add")
atomic_fetch_sub = _atomics.update("atomic_fetch_sub")
atomic_fetch_min = _atomics.update("atomic_fetch_min")
atomic_fetch_max = _atomics.update("atomic_fetch_max")
atomic_cmpxchg = _atomics.atomic_cmpxchg

dot = _geometry.dot
length = _geometry.length
fast_length = _geometry.fast_length
normalize = _geometry.normalize
fast_normalize = _geometry.fast_normalize

__pocl_local_mem_alloca = _work_groups.local_mem_alloca
__pocl_work_group_alloca = _work_groups.work_group_alloca
intel_work_group_barrier_arrive = _work_groups.intel_work_group_barrier_arrive
intel_work_group_barrier_wait = _work_groups.intel_work_group_barrier_wait
clock_read_device = _work_groups.clock("clock_read_device")
clock_read_work_group = _work_groups.clock("clock_read_work_group")
clock_read_sub_group = _work_groups.clock("clock_read_sub_group")
clock_read_hilo_device = _work_groups.clock_hilo("clock_read_hilo_device")
clock_read_hilo_work_group = _work_groups.clock_hilo("clock_read_hilo_work_group")
clock_read_hilo_sub_group = _work_groups.clock_hilo("clock_read_hilo_sub_group")

if not _typing.TYPE_CHECKING:  # type checkers read the assignments above, and would take a computed list as empty
    __all__ = [
        name for name, value in globals().items() if name.startswith(("CLK_", "memory_scope_")) or callable(value)
    ]
