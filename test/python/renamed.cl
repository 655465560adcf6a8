// test_gpu_code.py renames this kernel in its SPIR-V.
kernel void xyz(global int *out) {
    *out = 7;
}
