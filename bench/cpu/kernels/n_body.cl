kernel void n_body(global float4 *forces, global const float4 *bodies, int n) {
    const float4 own = bodies[get_global_id(0)];
    float3 force = 0;
    for (int j = 0; j < n; ++j) {
        const float4 other = bodies[j];
        const float3 apart = other.xyz - own.xyz;
        const float inverse = rsqrt(dot(apart, apart) + 0.01f);
        force += other.w * inverse * inverse * inverse * apart;
    }
    forces[get_global_id(0)] = (float4)(force, 0);
}
