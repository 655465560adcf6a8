// Creating images, and asking about them.
#include "core/checks/image.h"
#include "front/cl/memory_flags.h"
#include "front/cl/properties.h"

#include <bit>

namespace pinion::front::cl {
namespace {

ImageShape checked_shape(const cl_image_desc *desc) {
    if (!desc)
        fail(PI_ERROR_INVALID_IMAGE_DESCRIPTOR, "image_desc is null");
    const ImageShape shape{static_cast<pi_mem_type>(desc->image_type),
                           {desc->image_width, desc->image_height, desc->image_depth},
                           desc->image_array_size};
    const ImageType type = parameter_type_of(shape.type);
    if (type.dimensions == 0)
        fail(PI_ERROR_INVALID_IMAGE_DESCRIPTOR, "image_type {:#x} is not a type of image",
             desc->image_type);
    if (desc->num_mip_levels != 0 || desc->num_samples != 0)
        fail(PI_ERROR_INVALID_IMAGE_DESCRIPTOR, "num_mip_levels and num_samples must be 0");
    for (size_t d = 0; d < type.dimensions; ++d)
        if (shape.size[d] == 0)
            fail(PI_ERROR_INVALID_IMAGE_DESCRIPTOR, "the {} is 0",
                 std::array{"width", "height", "depth"}[d]);
    if (type.flags & ImageType::array && shape.array_size == 0)
        fail(PI_ERROR_INVALID_IMAGE_DESCRIPTOR, "the array size is 0");
    if (desc->buffer && shape.type == PI_MEM_TYPE_IMAGE2D)
        fail(PI_ERROR_INVALID_OPERATION, "a 2D image cannot be made of another memory object");
    if (desc->buffer && shape.type != PI_MEM_TYPE_IMAGE1D_BUFFER)
        fail(PI_ERROR_INVALID_IMAGE_DESCRIPTOR, "mem_object must be null for this type of image");
    return shape;
}

Ref<Image> create_image_buffer(Context &context, cl_mem_flags flags, const ImageLayout &layout,
                               cl_mem storage) {
    Buffer &buffer = checked_image_storage(context, from_handle<Api, Mem>(storage), layout);
    Ref<Image> image = context.create_image_over(buffer, inherited_flags(buffer, flags), layout);
    image->client_memory = buffer.client_memory;
    return image;
}

Ref<Image> create_own_image(Context &context, cl_mem_flags flags, const ImageLayout &layout,
                            const HostPixels &host) {
    Ref<Image> image = create_image(context, flags, layout, host);
    image->client_memory = flags & CL_MEM_USE_HOST_PTR ? host.pixels : nullptr;
    return image;
}

Ref<Image> clCreateImageWithProperties(Context &context, const cl_mem_properties *properties,
                                       cl_mem_flags flags, const cl_image_format *format,
                                       const cl_image_desc *desc, void *host) {
    PropertyList list = read_no_properties(properties);
    check_flags(flags, host);
    if (!format)
        fail(PI_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR, "image_format is null");
    const ImageLayout layout =
        checked_layout(context, checked_shape(desc), std::bit_cast<pi_image_format>(*format));
    Ref<Image> image = layout.type == PI_MEM_TYPE_IMAGE1D_BUFFER
                           ? create_image_buffer(context, flags, layout, desc->buffer)
                           : create_own_image(context, flags, layout,
                                              {static_cast<std::byte *>(host),
                                               desc->image_row_pitch, desc->image_slice_pitch});
    image->creation_properties = std::move(list);
    return image;
}

Ref<Image> clCreateImage(Context &context, cl_mem_flags flags, const cl_image_format *format,
                         const cl_image_desc *desc, void *host) {
    return clCreateImageWithProperties(context, nullptr, flags, format, desc, host);
}

// OpenCL 1.1 has no descriptor, and one code for every bad size or pitch.
Ref<Image> create_as_in_1_1(Context &context, cl_mem_flags flags, const cl_image_format *format,
                            const cl_image_desc &desc, void *host) {
    try {
        return clCreateImage(context, flags, format, &desc, host);
    } catch (const Error &error) {
        if (error.code() == PI_ERROR_INVALID_IMAGE_DESCRIPTOR)
            fail(PI_ERROR_INVALID_IMAGE_SIZE, "{}", error.what());
        throw;
    }
}

Ref<Image> clCreateImage2D(Context &context, cl_mem_flags flags, const cl_image_format *format,
                           size_t width, size_t height, size_t row_pitch, void *host) {
    return create_as_in_1_1(context, flags, format,
                            {CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, row_pitch}, host);
}

Ref<Image> clCreateImage3D(Context &context, cl_mem_flags flags, const cl_image_format *format,
                           size_t width, size_t height, size_t depth, size_t row_pitch,
                           size_t slice_pitch, void *host) {
    if (depth < 2)
        fail(PI_ERROR_INVALID_IMAGE_SIZE, "the depth is {}, but this call needs at least 2", depth);
    return create_as_in_1_1(
        context, flags, format,
        {CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, row_pitch, slice_pitch}, host);
}

// Every format serves every type of image, and every kind of access.
void clGetSupportedImageFormats(Context &context, cl_mem_flags flags, cl_mem_object_type type,
                                cl_uint capacity, cl_image_format *formats, cl_uint *count) {
    const bool names_host = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
    check_flags(flags & ~cl_mem_flags{CL_MEM_KERNEL_READ_AND_WRITE},
                names_host ? &context : nullptr);
    if (parameter_type_of(static_cast<pi_mem_type>(type)).dimensions == 0)
        fail(PI_ERROR_INVALID_VALUE, "image_type {:#x} is not a type of image", type);
    if (formats && capacity == 0)
        fail(PI_ERROR_INVALID_VALUE, "num_entries is 0, but image_formats is not null");
    const std::vector<pi_image_format> all = supported_pixel_formats();
    for (size_t i = 0; formats && i < std::min<size_t>(capacity, all.size()); ++i)
        formats[i] = std::bit_cast<cl_image_format>(all[i]);
    if (count)
        *count = static_cast<cl_uint>(all.size());
}

// The pitches are those of a mapping of the whole image, since a client sees no other storage.
void clGetImageInfo(Image &image, cl_image_info query, Reply reply) {
    const HostPixels &host = image.host();
    switch (query) {
    case CL_IMAGE_ROW_PITCH: return reply.set<size_t>(host.row_pitch);
    case CL_IMAGE_SLICE_PITCH:
        return reply.set<size_t>(
            image.layout().client_slice_pitch(host.row_pitch, host.slice_pitch));
    case CL_IMAGE_BUFFER:
        return reply.set<cl_mem>(image.parent() ? handle_of<Mem>(*image.parent()) : nullptr);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES: return reply.set<cl_uint>(0);
    default: image.describe(query, reply);
    }
}

} // namespace

void bind_images(Table &table) {
    PINION_CL_BIND(clCreateImage, context, flags, image_format, image_desc, host_ptr, errcode_ret);
    PINION_CL_BIND(clCreateImageWithProperties, context, properties, flags, image_format,
                   image_desc, host_ptr, errcode_ret);
    PINION_CL_BIND(clCreateImage2D, context, flags, image_format, image_width, image_height,
                   image_row_pitch, host_ptr, errcode_ret);
    PINION_CL_BIND(clCreateImage3D, context, flags, image_format, image_width, image_height,
                   image_depth, image_row_pitch, image_slice_pitch, host_ptr, errcode_ret);
    PINION_CL_BIND(clGetSupportedImageFormats, context, flags, image_type, num_entries,
                   image_formats, num_image_formats);
    PINION_CL_BIND(clGetImageInfo, image, PINION_CL_QUERY);
}

} // namespace pinion::front::cl
