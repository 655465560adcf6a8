// test_types.py takes this as SPIR-V, with and without a record of its signs.
kernel void k(global ulong *out, global uint *p, global ushort2 *q, uchar a, short b, uint c,
              ulong d, uint2 e, int f) {
    out[0] = *p, out[1] = q->y, out[2] = a, out[3] = -b, out[4] = c, out[5] = d, out[6] = e.y;
    out[7] = -f;
}
