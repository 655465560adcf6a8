// One step of k-means, on points of eight coordinates.
kernel void nearest_centre(global float *out, global const float *points,
                           global const float *centres, int dimensions, int count) {
    const int i = get_global_id(0);
    float point[16];
    for (int d = 0; d < dimensions; ++d)
        point[d] = points[i * dimensions + d];
    float best = INFINITY;
    for (int c = 0; c < count; ++c) {
        float distance = 0;
        for (int d = 0; d < dimensions; ++d) {
            const float apart = point[d] - centres[c * dimensions + d];
            distance += apart * apart;
        }
        best = fmin(best, distance);
    }
    out[i] = best;
}
