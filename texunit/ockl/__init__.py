"""AMD's device library for images: every `__ockl_image_*` function, less that prefix, with its argument order.

Every argument broadcasts. A vector is a tuple of components or the last axis of an array.
"""

from texunit.ockl import families as _make
from texunit.ockl.naming import names as _names

image_load_1D = _make.load("image_load_1D")
image_load_1Db = _make.load("image_load_1Db")
image_load_1Da = _make.load("image_load_1Da")
image_load_2D = _make.load("image_load_2D")
image_load_2Da = _make.load("image_load_2Da")
image_load_3D = _make.load("image_load_3D")
image_load_CM = _make.load_face("image_load_CM")
image_load_CMa = _make.load_face("image_load_CMa")
image_load_2Dd = _make.load("image_load_2Dd")
image_load_2Dad = _make.load("image_load_2Dad")

image_load_lod_1D = _make.load_lod("image_load_lod_1D")
image_load_lod_1Da = _make.load_lod("image_load_lod_1Da")
image_load_lod_2D = _make.load_lod("image_load_lod_2D")
image_load_lod_2Da = _make.load_lod("image_load_lod_2Da")
image_load_lod_3D = _make.load_lod("image_load_lod_3D")
image_load_lod_CM = _make.load_face_lod("image_load_lod_CM")
image_load_lod_CMa = _make.load_face_lod("image_load_lod_CMa")
image_load_lod_2Dd = _make.load_lod("image_load_lod_2Dd")
image_load_lod_2Dad = _make.load_lod("image_load_lod_2Dad")

image_store_1D = _make.store("image_store_1D")
image_store_1Db = _make.store("image_store_1Db")
image_store_1Da = _make.store("image_store_1Da")
image_store_2D = _make.store("image_store_2D")
image_store_2Da = _make.store("image_store_2Da")
image_store_3D = _make.store("image_store_3D")
image_store_CM = _make.store_face("image_store_CM")
image_store_CMa = _make.store_face("image_store_CMa")
image_store_2Dd = _make.store("image_store_2Dd")
image_store_2Dad = _make.store("image_store_2Dad")

image_store_lod_1D = _make.store_lod("image_store_lod_1D")
image_store_lod_1Da = _make.store_lod("image_store_lod_1Da")
image_store_lod_2D = _make.store_lod("image_store_lod_2D")
image_store_lod_2Da = _make.store_lod("image_store_lod_2Da")
image_store_lod_3D = _make.store_lod("image_store_lod_3D")
image_store_lod_CM = _make.store_face_lod("image_store_lod_CM")
image_store_lod_CMa = _make.store_face_lod("image_store_lod_CMa")
image_store_lod_2Dd = _make.store_lod("image_store_lod_2Dd")
image_store_lod_2Dad = _make.store_lod("image_store_lod_2Dad")

image_sample_1D = _make.sample("image_sample_1D")
image_sample_1Da = _make.sample("image_sample_1Da")
image_sample_2D = _make.sample("image_sample_2D")
image_sample_2Da = _make.sample("image_sample_2Da")
image_sample_3D = _make.sample("image_sample_3D")
image_sample_CM = _make.sample("image_sample_CM")
image_sample_CMa = _make.sample("image_sample_CMa")
image_sample_2Dd = _make.sample("image_sample_2Dd")
image_sample_2Dad = _make.sample("image_sample_2Dad")

image_sample_lod_1D = _make.sample_lod("image_sample_lod_1D")
image_sample_lod_1Da = _make.sample_lod("image_sample_lod_1Da")
image_sample_lod_2D = _make.sample_lod("image_sample_lod_2D")
image_sample_lod_2Da = _make.sample_lod("image_sample_lod_2Da")
image_sample_lod_3D = _make.sample_lod("image_sample_lod_3D")
image_sample_lod_CM = _make.sample_lod("image_sample_lod_CM")
image_sample_lod_CMa = _make.sample_lod("image_sample_lod_CMa")
image_sample_lod_2Dd = _make.sample_lod("image_sample_lod_2Dd")
image_sample_lod_2Dad = _make.sample_lod("image_sample_lod_2Dad")

image_sample_grad_1D = _make.sample_grad("image_sample_grad_1D")
image_sample_grad_1Da = _make.sample_grad("image_sample_grad_1Da")
image_sample_grad_2D = _make.sample_grad("image_sample_grad_2D")
image_sample_grad_2Da = _make.sample_grad("image_sample_grad_2Da")
image_sample_grad_3D = _make.sample_grad("image_sample_grad_3D")
image_sample_grad_2Dd = _make.sample_grad("image_sample_grad_2Dd")
image_sample_grad_2Dad = _make.sample_grad("image_sample_grad_2Dad")

image_gather4r_2D = _make.sample("image_gather4r_2D")
image_gather4g_2D = _make.sample("image_gather4g_2D")
image_gather4b_2D = _make.sample("image_gather4b_2D")
image_gather4a_2D = _make.sample("image_gather4a_2D")

image_loadh_1D = _make.load("image_loadh_1D")
image_loadh_1Db = _make.load("image_loadh_1Db")
image_loadh_1Da = _make.load("image_loadh_1Da")
image_loadh_2D = _make.load("image_loadh_2D")
image_loadh_2Da = _make.load("image_loadh_2Da")
image_loadh_3D = _make.load("image_loadh_3D")
image_loadh_CM = _make.load_face("image_loadh_CM")
image_loadh_CMa = _make.load_face("image_loadh_CMa")

image_loadh_lod_1D = _make.load_lod("image_loadh_lod_1D")
image_loadh_lod_1Da = _make.load_lod("image_loadh_lod_1Da")
image_loadh_lod_2D = _make.load_lod("image_loadh_lod_2D")
image_loadh_lod_2Da = _make.load_lod("image_loadh_lod_2Da")
image_loadh_lod_3D = _make.load_lod("image_loadh_lod_3D")
image_loadh_lod_CM = _make.load_face_lod("image_loadh_lod_CM")
image_loadh_lod_CMa = _make.load_face_lod("image_loadh_lod_CMa")

image_storeh_1D = _make.store("image_storeh_1D")
image_storeh_1Db = _make.store("image_storeh_1Db")
image_storeh_1Da = _make.store("image_storeh_1Da")
image_storeh_2D = _make.store("image_storeh_2D")
image_storeh_2Da = _make.store("image_storeh_2Da")
image_storeh_3D = _make.store("image_storeh_3D")
image_storeh_CM = _make.store_face("image_storeh_CM")
image_storeh_CMa = _make.store_face("image_storeh_CMa")

image_storeh_lod_1D = _make.store_lod("image_storeh_lod_1D")
image_storeh_lod_1Da = _make.store_lod("image_storeh_lod_1Da")
image_storeh_lod_2D = _make.store_lod("image_storeh_lod_2D")
image_storeh_lod_2Da = _make.store_lod("image_storeh_lod_2Da")
image_storeh_lod_3D = _make.store_lod("image_storeh_lod_3D")
image_storeh_lod_CM = _make.store_face_lod("image_storeh_lod_CM")
image_storeh_lod_CMa = _make.store_face_lod("image_storeh_lod_CMa")

image_sampleh_1D = _make.sample("image_sampleh_1D")
image_sampleh_1Da = _make.sample("image_sampleh_1Da")
image_sampleh_2D = _make.sample("image_sampleh_2D")
image_sampleh_2Da = _make.sample("image_sampleh_2Da")
image_sampleh_3D = _make.sample("image_sampleh_3D")
image_sampleh_CM = _make.sample("image_sampleh_CM")
image_sampleh_CMa = _make.sample("image_sampleh_CMa")

image_sampleh_lod_1D = _make.sample_lod("image_sampleh_lod_1D")
image_sampleh_lod_1Da = _make.sample_lod("image_sampleh_lod_1Da")
image_sampleh_lod_2D = _make.sample_lod("image_sampleh_lod_2D")
image_sampleh_lod_2Da = _make.sample_lod("image_sampleh_lod_2Da")
image_sampleh_lod_3D = _make.sample_lod("image_sampleh_lod_3D")
image_sampleh_lod_CM = _make.sample_lod("image_sampleh_lod_CM")
image_sampleh_lod_CMa = _make.sample_lod("image_sampleh_lod_CMa")

image_sampleh_grad_1D = _make.sample_grad("image_sampleh_grad_1D")
image_sampleh_grad_1Da = _make.sample_grad("image_sampleh_grad_1Da")
image_sampleh_grad_2D = _make.sample_grad("image_sampleh_grad_2D")
image_sampleh_grad_2Da = _make.sample_grad("image_sampleh_grad_2Da")
image_sampleh_grad_3D = _make.sample_grad("image_sampleh_grad_3D")

image_width_1D = _make.query("image_width_1D")
image_width_1Db = _make.query("image_width_1Db")
image_width_1Da = _make.query("image_width_1Da")
image_width_2D = _make.query("image_width_2D")
image_width_2Da = _make.query("image_width_2Da")
image_width_3D = _make.query("image_width_3D")
image_width_CM = _make.query("image_width_CM")
image_width_CMa = _make.query("image_width_CMa")
image_width_2Dd = _make.query("image_width_2Dd")
image_width_2Dad = _make.query("image_width_2Dad")

image_channel_data_type_1D = _make.query("image_channel_data_type_1D")
image_channel_data_type_1Db = _make.query("image_channel_data_type_1Db")
image_channel_data_type_1Da = _make.query("image_channel_data_type_1Da")
image_channel_data_type_2D = _make.query("image_channel_data_type_2D")
image_channel_data_type_2Da = _make.query("image_channel_data_type_2Da")
image_channel_data_type_3D = _make.query("image_channel_data_type_3D")
image_channel_data_type_CM = _make.query("image_channel_data_type_CM")
image_channel_data_type_CMa = _make.query("image_channel_data_type_CMa")
image_channel_data_type_2Dd = _make.query("image_channel_data_type_2Dd")
image_channel_data_type_2Dad = _make.query("image_channel_data_type_2Dad")

image_channel_order_1D = _make.query("image_channel_order_1D")
image_channel_order_1Db = _make.query("image_channel_order_1Db")
image_channel_order_1Da = _make.query("image_channel_order_1Da")
image_channel_order_2D = _make.query("image_channel_order_2D")
image_channel_order_2Da = _make.query("image_channel_order_2Da")
image_channel_order_3D = _make.query("image_channel_order_3D")
image_channel_order_CM = _make.query("image_channel_order_CM")
image_channel_order_CMa = _make.query("image_channel_order_CMa")
image_channel_order_2Dd = _make.query("image_channel_order_2Dd")
image_channel_order_2Dad = _make.query("image_channel_order_2Dad")

image_height_2D = _make.query("image_height_2D")
image_height_2Da = _make.query("image_height_2Da")
image_height_3D = _make.query("image_height_3D")
image_height_CM = _make.query("image_height_CM")
image_height_CMa = _make.query("image_height_CMa")
image_height_2Dd = _make.query("image_height_2Dd")
image_height_2Dad = _make.query("image_height_2Dad")

image_depth_3D = _make.query("image_depth_3D")

image_array_size_1Da = _make.query("image_array_size_1Da")
image_array_size_2Da = _make.query("image_array_size_2Da")
image_array_size_CMa = _make.query("image_array_size_CMa")
image_array_size_2Dad = _make.query("image_array_size_2Dad")

image_num_mip_levels_1D = _make.query("image_num_mip_levels_1D")
image_num_mip_levels_1Da = _make.query("image_num_mip_levels_1Da")
image_num_mip_levels_2D = _make.query("image_num_mip_levels_2D")
image_num_mip_levels_2Da = _make.query("image_num_mip_levels_2Da")
image_num_mip_levels_3D = _make.query("image_num_mip_levels_3D")
image_num_mip_levels_CM = _make.query("image_num_mip_levels_CM")
image_num_mip_levels_CMa = _make.query("image_num_mip_levels_CMa")
image_num_mip_levels_2Dd = _make.query("image_num_mip_levels_2Dd")
image_num_mip_levels_2Dad = _make.query("image_num_mip_levels_2Dad")

# ockl.h declares these names, although the library defines the ones above.
image_load_mip_1D = image_load_lod_1D
image_load_mip_1Da = image_load_lod_1Da
image_load_mip_2D = image_load_lod_2D
image_load_mip_2Da = image_load_lod_2Da
image_load_mip_3D = image_load_lod_3D
image_load_mip_CM = image_load_lod_CM
image_load_mip_CMa = image_load_lod_CMa
image_load_mip_2Dd = image_load_lod_2Dd
image_load_mip_2Dad = image_load_lod_2Dad
image_loadh_mip_1D = image_loadh_lod_1D
image_loadh_mip_1Da = image_loadh_lod_1Da
image_loadh_mip_2D = image_loadh_lod_2D
image_loadh_mip_2Da = image_loadh_lod_2Da
image_loadh_mip_3D = image_loadh_lod_3D
image_loadh_mip_CM = image_loadh_lod_CM
image_loadh_mip_CMa = image_loadh_lod_CMa

__all__ = [name for name in globals() if name.startswith("image_")]


def __dir__() -> list[str]:
    return _names
