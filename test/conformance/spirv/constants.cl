// The translator makes each of these calls a specialization constant, with an ID and a default.
#define DECLARE(type) \
    __attribute__((overloadable)) type __spirv_SpecConstant(int id, type by_default);
DECLARE(bool)
DECLARE(char)
DECLARE(short)
DECLARE(int)
DECLARE(double)

kernel void constants(global long *out) {
    out[0] = __spirv_SpecConstant(0, (bool)false);
    out[1] = __spirv_SpecConstant(1, (char)3);
    out[2] = __spirv_SpecConstant(2, (short)9);
    out[3] = __spirv_SpecConstant(3, 70000);
    out[4] = __spirv_SpecConstant(4, 0.25) * 100;
}
