// Fuzzes the OpenCL front of each driver that the ICD loader lists. A call may only succeed, or
// give an error with a message.
#define CL_TARGET_OPENCL_VERSION 300
#include "fuzz.h"

#include <CL/cl_ext.h>

#include "front/cl/command_buffer_khr.h"
#include "support/arithmetic.h"

#include <array>
#include <cstring>
#include <deque>
#include <vector>

namespace pinion::fuzz {
namespace {

using List = std::vector<cl_ulong>;
using Size3 = std::array<size_t, 3>;

std::string last_message;

void hear(const char *message, const void * /*details*/, size_t /*size*/, void * /*unused*/) {
    last_message = message;
}

bool succeeded(cl_int code) {
    require(code == CL_SUCCESS || !last_message.empty(),
            "error " + std::to_string(code) + " has a message");
    last_message.clear();
    return code == CL_SUCCESS;
}

// Calls a function whose last parameter is errcode_ret.
auto make(auto create, auto... arguments) {
    cl_int code = 1;
    const auto made = create(arguments..., &code);
    require(succeeded(code) == (made != nullptr), "a call gives either a result or an error");
    return made;
}

cl_program program_of(cl_context context) {
    const char *source = "kernel void k(global int *x) { *x = 1; }";
    return make(clCreateProgramWithSource, context, 1, &source, nullptr);
}

struct Driver {
    explicit Driver(cl_platform_id platform) : platform(platform) {
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, nullptr);
        context = make(clCreateContext, nullptr, 1, &device, hear, nullptr);
        queue = make(clCreateCommandQueueWithProperties, context, device, nullptr);
        buffer = make(clCreateBuffer, context, 0, 4096, nullptr);
        object = program_of(context);
        clCompileProgram(object, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr);
        cl_program linked =
            make(clLinkProgram, context, 0, nullptr, "", 1, &object, nullptr, nullptr);
        kernel = make(clCreateKernel, linked, "k");
        clReleaseProgram(linked);
        require(clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<void *>(&buffer)) == 0,
                "the driver starts");
    }

    Driver(const Driver &) = delete;
    ~Driver() { // since a mock fails the process if anything is left
        clReleaseKernel(kernel);
        clReleaseProgram(object);
        clReleaseMemObject(buffer);
        clReleaseCommandQueue(queue);
        clReleaseContext(context);
    }

    cl_platform_id platform;
    cl_device_id device = nullptr;
    cl_context context;
    cl_command_queue queue;
    cl_mem buffer;
    cl_program object;
    cl_kernel kernel;
};

#define EXTENSION(type, name) \
    reinterpret_cast<type>(clGetExtensionFunctionAddressForPlatform(driver.platform, #name))
#define INTEL(name) EXTENSION(cl##name##INTEL_fn, cl##name##INTEL)
#define KHR(name) EXTENSION(pinion_cl##name##KHR_fn, cl##name##KHR)

const Driver &driver_for(const std::string &input) {
    static const auto drivers = [] {
        std::array<cl_platform_id, 3> platforms{};
        cl_uint count = 0;
        clGetPlatformIDs(platforms.size(), platforms.data(), &count);
        require(count == platforms.size(), "the emulator and both mocks are listed");
        return std::deque<Driver>(platforms.begin(), platforms.end());
    }();
    return drivers[input.size() % drivers.size()];
}

// Mostly small, and otherwise near a power of two, where products and sums wrap.
size_t number(FuzzedDataProvider &data) {
    const size_t small = data.ConsumeIntegralInRange<size_t>(0, 8);
    switch (data.ConsumeIntegralInRange(0, 7)) {
    case 5: return small << data.ConsumeIntegralInRange(0, 63);
    case 6: return (size_t{2} << data.ConsumeIntegralInRange(0, 63)) - small;
    case 7: return data.ConsumeIntegral<size_t>();
    default: return small;
    }
}

List property_list(FuzzedDataProvider &data, const Driver &driver) {
    constexpr cl_ulong keys[] = {CL_CONTEXT_PLATFORM,
                                 CL_CONTEXT_INTEROP_USER_SYNC,
                                 CL_QUEUE_PROPERTIES,
                                 CL_QUEUE_SIZE,
                                 CL_SAMPLER_NORMALIZED_COORDS,
                                 CL_SAMPLER_ADDRESSING_MODE,
                                 CL_SAMPLER_FILTER_MODE,
                                 CL_MEM_ALLOC_FLAGS_INTEL,
                                 CL_MEM_ALLOC_BUFFER_LOCATION_INTEL,
                                 PINION_CL_COMMAND_BUFFER_FLAGS_KHR,
                                 PINION_CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR,
                                 PINION_CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR,
                                 PINION_CL_MUTABLE_DISPATCH_ASSERTS_KHR};
    List list;
    while (data.remaining_bytes() != 0) {
        const cl_ulong key = data.ConsumeBool() ? data.PickValueInArray(keys) : number(data);
        if (key == 0)
            break;
        const cl_ulong base =
            data.PickValueInArray<cl_ulong>({0, CL_ADDRESS_NONE, CL_FILTER_NEAREST});
        // The loader would follow any other platform's pointer itself.
        list.insert(list.end(),
                    {key, key == CL_CONTEXT_PLATFORM ? reinterpret_cast<cl_ulong>(driver.platform)
                                                     : base + number(data)});
    }
    list.push_back(0);
    list.shrink_to_fit(); // so that ASan sees a read past the end
    return list;
}

void require_echo(const List &list, auto made, auto get_info, cl_uint query) {
    List answer(list.size());
    size_t size = 0;
    get_info(made, query, answer.size() * sizeof(cl_ulong), answer.data(), &size);
    require(answer == list && size == list.size() * sizeof(cl_ulong), "the list is given back");
}

void record_with(const List &list, const Driver &driver) {
    const cl_ulong updatable[] = {PINION_CL_COMMAND_BUFFER_FLAGS_KHR,
                                  PINION_CL_COMMAND_BUFFER_MUTABLE_KHR, 0};
    const auto commands = make(KHR(CreateCommandBuffer), 1, &driver.queue, updatable);
    const size_t one = 1;
    pinion_cl_mutable_command_khr launch = nullptr;
    if (succeeded(KHR(CommandNDRangeKernel)(commands, nullptr, list.data(), driver.kernel, 1,
                                            nullptr, &one, &one, 0, nullptr, nullptr, &launch)))
        require_echo(list, launch, KHR(GetMutableCommandInfo),
                     PINION_CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR);
    succeeded(KHR(CommandBarrierWithWaitList)(commands, nullptr, list.data(), 0, nullptr, nullptr,
                                              nullptr));
    KHR(ReleaseCommandBuffer)(commands);
}

size_t image_size(cl_mem image, cl_image_info query) {
    size_t value = 0;
    clGetImageInfo(image, query, sizeof value, &value, nullptr);
    return value;
}

// Host memory of just the size that the specification asks for, so that ASan sees any access past
// it. Empty if that size is too large to try.
std::vector<char> host_memory(size_t pixel_size, cl_mem_object_type type, const Size3 &region,
                              size_t row_pitch, size_t slice_pitch) {
    const bool has_layer_rows = type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    const size_t row = row_pitch != 0 ? row_pitch : saturating_multiply(region[0], pixel_size);
    const size_t packed = saturating_multiply(row, has_layer_rows ? 1 : region[1]);
    const bool has_slices =
        has_layer_rows || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D;
    const size_t size = saturating_multiply(slice_pitch != 0 && has_slices ? slice_pitch : packed,
                                            region[has_layer_rows ? 1 : 2]);
    return std::vector<char>(size <= 1 << 20 ? size : 0);
}

Size3 extent_of(const cl_image_desc &desc) {
    switch (desc.image_type) {
    case CL_MEM_OBJECT_IMAGE1D_ARRAY: return {desc.image_width, desc.image_array_size, 1};
    case CL_MEM_OBJECT_IMAGE2D: return {desc.image_width, desc.image_height, 1};
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
        return {desc.image_width, desc.image_height, desc.image_array_size};
    case CL_MEM_OBJECT_IMAGE3D: return {desc.image_width, desc.image_height, desc.image_depth};
    default: return {desc.image_width, 1, 1};
    }
}

void use_image(FuzzedDataProvider &data, const Driver &driver, cl_mem image,
               const cl_image_desc &desc) {
    Size3 origin{}, region = extent_of(desc);
    for (size_t d = 0; d < 3; ++d)
        if (data.ConsumeBool()) {
            origin[d] = number(data);
            region[d] = number(data);
        }
    size_t row_pitch = number(data), slice_pitch = number(data);
    const size_t pixel_size = image_size(image, CL_IMAGE_ELEMENT_SIZE);
    std::vector<char> host =
        host_memory(pixel_size, desc.image_type, region, row_pitch, slice_pitch);
    const Size3 corner{};
    const cl_uint4 colour{};
    const size_t offset = number(data);
    cl_command_queue queue = driver.queue;
#define PART origin.data(), region.data()
#define NO_EVENTS 0, nullptr, nullptr
    succeeded(clEnqueueWriteImage(queue, image, CL_TRUE, PART, row_pitch, slice_pitch, host.data(),
                                  NO_EVENTS));
    succeeded(clEnqueueReadImage(queue, image, CL_TRUE, PART, row_pitch, slice_pitch, host.data(),
                                 NO_EVENTS));
    succeeded(clEnqueueFillImage(queue, image, &colour, PART, NO_EVENTS));
    succeeded(clEnqueueCopyImage(queue, image, image, corner.data(), PART, NO_EVENTS));
    succeeded(clEnqueueCopyImageToBuffer(queue, image, driver.buffer, PART, offset, NO_EVENTS));
    succeeded(clEnqueueCopyBufferToImage(queue, driver.buffer, image, offset, PART, NO_EVENTS));
    if (void *mapped = make(clEnqueueMapImage, queue, image, CL_TRUE, number(data), PART,
                            &row_pitch, &slice_pitch, NO_EVENTS)) {
        std::memset(mapped, 1, region[0] * pixel_size);
        require(clEnqueueUnmapMemObject(queue, image, mapped, NO_EVENTS) == 0, "a mapping ends");
    }
    require(clFinish(queue) == CL_SUCCESS, "commands that were accepted run");
    clReleaseMemObject(image);
}

// The code's own faults and bad options are the only failures, and the compiler never crashes.
void require_clean(cl_int code, cl_int for_options, cl_int for_code) {
    require((code == CL_SUCCESS || code == for_options || code == for_code) &&
                last_message.find("died of signal") == std::string::npos,
            "a step ends cleanly, but it gave " + std::to_string(code) + ", " + last_message);
    succeeded(code);
}

} // namespace

void properties(const std::string &input) {
    const Driver &driver = driver_for(input);
    FuzzedDataProvider data = provider_of(input);
    const List list = property_list(data, driver);
    const auto check = [&](auto made, auto get_info, cl_uint query, auto release) {
        if (made) {
            require_echo(list, made, get_info, query);
            release(made);
        }
    };
    cl_context context = driver.context;
    // With no context yet, a refusal has no callback to go to.
    check(clCreateContext(reinterpret_cast<const cl_context_properties *>(list.data()), 1,
                          &driver.device, nullptr, nullptr, nullptr),
          clGetContextInfo, CL_CONTEXT_PROPERTIES, clReleaseContext);
    check(make(clCreateCommandQueueWithProperties, context, driver.device, list.data()),
          clGetCommandQueueInfo, CL_QUEUE_PROPERTIES_ARRAY, clReleaseCommandQueue);
    check(make(clCreateSamplerWithProperties, context, list.data()), clGetSamplerInfo,
          CL_SAMPLER_PROPERTIES, clReleaseSampler);
    check(make(clCreateBufferWithProperties, context, list.data(), 0, 16, nullptr),
          clGetMemObjectInfo, CL_MEM_PROPERTIES, clReleaseMemObject);
    check(KHR(CreateCommandBuffer)(1, &driver.queue, list.data(), nullptr),
          KHR(GetCommandBufferInfo), PINION_CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR,
          KHR(ReleaseCommandBuffer));
    last_message.clear();
    INTEL(MemBlockingFree)(context,
                           make(INTEL(SharedMemAlloc), context, driver.device, list.data(), 16, 0));
    record_with(list, driver);
}

void images(const std::string &input) {
    const Driver &driver = driver_for(input);
    FuzzedDataProvider data = provider_of(input);
    const auto near = [&](cl_uint first, cl_uint last) {
        return data.ConsumeIntegralInRange<cl_uint>(first - 1, last + 1);
    };
    const cl_image_format format{near(CL_R, CL_ABGR), near(CL_SNORM_INT8, CL_UNORM_INT_101010_2)};
    cl_image_desc desc{near(CL_MEM_OBJECT_BUFFER, CL_MEM_OBJECT_PIPE)};
    for (size_t *field : {&desc.image_width, &desc.image_height, &desc.image_depth,
                          &desc.image_array_size, &desc.image_row_pitch, &desc.image_slice_pitch})
        *field = number(data);
    const cl_mem_flags flags = data.ConsumeBool() ? number(data) : 0;
    if (data.ConsumeBool()) {
        desc.buffer = data.ConsumeBool() ? driver.buffer : nullptr;
        desc.num_mip_levels = data.ConsumeBool();
    }
    cl_mem image = make(clCreateImage, driver.context, flags, &format, &desc, nullptr);
    if (!image)
        return;
    std::vector<char> host =
        host_memory(image_size(image, CL_IMAGE_ELEMENT_SIZE), desc.image_type, extent_of(desc),
                    desc.image_row_pitch, desc.image_slice_pitch);
    use_image(data, driver, image, desc);
    const cl_mem_flags source = data.ConsumeBool() ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR;
    image = make(clCreateImage, driver.context, flags | source, &format, &desc, host.data());
    if (image)
        use_image(data, driver, image, desc);
}

void builds(const std::string &input) {
    const Driver &driver = driver_for(input);
    const std::string text = options_from(input);
    const char *options = text.c_str();
    cl_program program = program_of(driver.context);
    require_clean(clBuildProgram(program, 0, nullptr, options, nullptr, nullptr),
                  CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE);
    clReleaseProgram(program);
    cl_int code = 1;
    program = clLinkProgram(driver.context, 0, nullptr, options, 1, &driver.object, nullptr,
                            nullptr, &code);
    require_clean(code, CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE);
    if (program)
        clReleaseProgram(program);
}

} // namespace pinion::fuzz
