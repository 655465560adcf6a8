kernel void blend(global float4 *out, global const float4 *below, global const float4 *above,
                  float opacity) {
    const size_t i = get_global_id(0);
    out[i] = clamp(mix(below[i], above[i], opacity), 0.1f, 0.9f);
}
