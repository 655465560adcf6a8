#include "cases.h"

using namespace sycl;

CASE(read_and_written) {
    NEEDS(ext_intel_legacy_image);
    std::vector<float4> from(6 * 4);
    std::vector<uint8_t> to(4 * 6 * 4);
    for (size_t i = 0; i < from.size(); ++i)
        from[i] = float4(4 * i, 4 * i + 1, 4 * i + 2, 4 * i + 3);
    {
        image<2> source(from.data(), image_channel_order::rgba, image_channel_type::fp32, {6, 4});
        image<2> target(to.data(), image_channel_order::rgba, image_channel_type::unorm_int8,
                        {6, 4});
        queue.submit([&](handler &h) {
            auto in = source.get_access<float4, access::mode::read>(h);
            auto out = target.get_access<float4, access::mode::write>(h);
            h.parallel_for(range(6, 4), [=](id<2> i) {
                const int2 at(i[0], i[1]);
                out.write(at, in.read(at) / 255.F);
            });
        });
    }
    CHECK(each_is(to, to.size(), [](size_t i) { return i; }));
}

CASE(sampled) {
    NEEDS(ext_intel_legacy_image);
    float4 pixels[] = {float4(0), float4(8), float4(16), float4(24)};
    image<1> line(pixels, image_channel_order::rgba, image_channel_type::fp32, 4);
    float *out = shared<float>(queue, 4);
    queue
        .submit([&](handler &h) {
            auto in = line.get_access<float4, access::mode::read>(h);
            sampler smooth(coordinate_normalization_mode::unnormalized,
                           addressing_mode::clamp_to_edge, filtering_mode::linear);
            sampler around(coordinate_normalization_mode::normalized, addressing_mode::repeat,
                           filtering_mode::nearest);
            h.single_task([=] {
                out[0] = in.read(1.75F, smooth).x();
                out[1] = in.read(9.F, smooth).y();
                out[2] = in.read(1.3F, around).z();
                out[3] = in.get_range()[0];
            });
        })
        .wait();
    CHECK(out[0] == 10 && out[1] == 24 && out[2] == 8 && out[3] == 4);
}

CASE(of_integers_in_three_dimensions) {
    NEEDS(ext_intel_legacy_image);
    std::vector<int16_t> pixels(4 * 24);
    std::iota(pixels.begin(), pixels.end(), -50);
    std::vector<uint4> sums(1);
    {
        image<3> volume(pixels.data(), image_channel_order::rgba, image_channel_type::signed_int16,
                        {4, 3, 2});
        image<2> sum(sums.data(), image_channel_order::rgba, image_channel_type::unsigned_int32,
                     {1, 1});
        queue.submit([&](handler &h) {
            auto in = volume.get_access<int4, access::mode::read>(h);
            auto out = sum.get_access<uint4, access::mode::write>(h);
            h.single_task([=] {
                out.write(int2(0), (in.read(int4(3, 2, 1, 0)) - in.read(int4(0))).as<uint4>());
            });
        });
    }
    CHECK(sums[0].x() == 92 && sums[0].w() == 92);
}
