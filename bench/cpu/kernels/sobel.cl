kernel void sobel(global uchar *out, global const uchar *in, int width, int height) {
    const int i = get_global_id(0), x = i % width, y = i / width;
    int edge = 0;
    if (x > 0 && y > 0 && x < width - 1 && y < height - 1) {
        global const uchar *above = in + i - width, *below = in + i + width;
        const int across =
            above[1] - above[-1] + 2 * (in[i + 1] - in[i - 1]) + below[1] - below[-1];
        const int down = below[-1] - above[-1] + 2 * (below[0] - above[0]) + below[1] - above[1];
        edge = min(abs(across) + abs(down), 63U);
    }
    out[i] = edge;
}
