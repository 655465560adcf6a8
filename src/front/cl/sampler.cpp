// Calls on samplers.
#include "front/cl/properties.h"
#include "front/cl/table.h"
#include "front/images.h"

namespace pinion::front::cl {
namespace {

Ref<Sampler> clCreateSamplerWithProperties(Context &context,
                                           const cl_sampler_properties *properties) {
    require_images(context);
    SamplerState state = default_sampler_state;
    PropertyList list =
        read_properties(properties, PI_ERROR_INVALID_VALUE, [&](uint64_t key, uint64_t value) {
            return set_sampler_property(state, key, value);
        });
    Ref<Sampler> sampler = create_sampler(context, state);
    sampler->creation_properties = std::move(list);
    return sampler;
}

Ref<Sampler> clCreateSampler(Context &context, cl_bool normalized, cl_addressing_mode addressing,
                             cl_filter_mode filter) {
    require_images(context);
    SamplerState state{};
    set_sampler_property(state, CL_SAMPLER_NORMALIZED_COORDS, normalized);
    set_sampler_property(state, CL_SAMPLER_ADDRESSING_MODE, addressing);
    set_sampler_property(state, CL_SAMPLER_FILTER_MODE, filter);
    return create_sampler(context, state);
}

void clGetSamplerInfo(Sampler &sampler, cl_sampler_info query, Reply reply) {
    if (query == CL_SAMPLER_PROPERTIES)
        reply.set_array(sampler.creation_properties);
    else
        describe_sampler<Api>(sampler, query, reply);
}

} // namespace

void bind_samplers(Table &table) {
    PINION_CL_BIND(clCreateSampler, context, normalized_coords, addressing_mode, filter_mode,
                   errcode_ret);
    PINION_CL_BIND(clCreateSamplerWithProperties, context, sampler_properties, errcode_ret);
    PINION_CL_BIND(clGetSamplerInfo, sampler, PINION_CL_QUERY);
    PINION_CL_BIND_AS(clRetainSampler, retain<Sampler>, sampler);
    PINION_CL_BIND_AS(clReleaseSampler, release<Sampler>, sampler);
}

} // namespace pinion::front::cl
