// What the calls on images and samplers have in common in every front.
#pragma once

#include "core/checks/image.h"
#include "front/binding.h"

namespace pinion::front {

/// A read or a write of a box of an image. `Host` is `void *` for a read, and else `const void *`.
template <class Host>
Operation checked_image_transfer(Context &context, Image &image, const Size3 &origin,
                                 const Size3 &region, size_t row_pitch, size_t slice_pitch,
                                 Host host) {
    const Size3 extent = image.layout().in_bytes(region);
    Copy copy{place_in(image, "image", context, origin, region),
              place_at(host, "host", context,
                       checked_host_box(image, region, row_pitch, slice_pitch), extent),
              extent};
    if (std::same_as<Host, const void *>)
        std::swap(copy.source, copy.target);
    return checked_copy(std::move(copy));
}

template <class Api>
void describe_sampler(Sampler &sampler, pi_uint32 query, Reply reply) {
    switch (query) {
    case PI_SAMPLER_INFO_REFERENCE_COUNT: return reply.set<pi_uint32>(sampler.reference_count());
    case PI_SAMPLER_INFO_CONTEXT:
        return reply.set<Handle<Api, Context>>(to_handle<Api>(sampler.context()));
    case PI_SAMPLER_INFO_NORMALIZED_COORDS: return reply.set<pi_bool>(sampler.state().normalized);
    case PI_SAMPLER_INFO_ADDRESSING_MODE: return reply.set<pi_uint32>(sampler.state().addressing);
    case PI_SAMPLER_INFO_FILTER_MODE: return reply.set<pi_uint32>(sampler.state().filter);
    default: unknown_query(query);
    }
}

} // namespace pinion::front
