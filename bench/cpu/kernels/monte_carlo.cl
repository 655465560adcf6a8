kernel void monte_carlo(global float *hits, int samples) {
    uint state = get_global_id(0) * 2654435761U + 1;
    int inside = 0;
    for (int s = 0; s < samples; ++s) {
        state ^= state << 13, state ^= state >> 17, state ^= state << 5;
        const double x = (state & 0xFFFF) / 65536.0, y = (state >> 16) / 65536.0;
        inside += x * x + y * y < 1;
    }
    hits[get_global_id(0)] = inside;
}
