__attribute__((overloadable)) int __spirv_SpecConstant(int id, int by_default);

int two(void) {
    return __spirv_SpecConstant(20, 2);
}
