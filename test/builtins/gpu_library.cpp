// Makes a pinion-cc that gives every target NVIDIA's built-in functions, so that the emulator can
// run them. The linker sends the calls of link_builtins here.
#include "compiler/builtins.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBuffer.h>

#include <limits>

using namespace llvm;

namespace {

Value *flushed(IRBuilder<> &builder, Value *x) {
    Value *least = ConstantFP::get(x->getType(), std::numeric_limits<float>::min());
    return builder.CreateSelect(
        builder.CreateFCmpOLT(builder.CreateUnaryIntrinsic(Intrinsic::fabs, x), least),
        builder.CreateCopySign(ConstantFP::get(x->getType(), 0), x), x);
}

// A stand-in flushes denormals as the instruction does, but is more accurate.
void define_stand_in(Function &function) {
    const Intrinsic::ID id = function.getIntrinsicID();
    function.setName("stand_in");
    IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
    Value *x = flushed(builder, function.getArg(0));
    if (id == Intrinsic::nvvm_ex2_approx_ftz_f)
        x = builder.CreateUnaryIntrinsic(Intrinsic::exp2, x);
    if (id == Intrinsic::nvvm_rsqrt_approx_ftz_f)
        x = builder.CreateUnaryIntrinsic(Intrinsic::sqrt, x);
    if (id == Intrinsic::nvvm_rcp_approx_ftz_f || id == Intrinsic::nvvm_rsqrt_approx_ftz_f)
        x = builder.CreateFDiv(ConstantFP::get(x->getType(), 1), x);
    builder.CreateRet(flushed(builder, x));
}

// The processor has no such instruction for halves.
void define_fused_halves(Function &function) {
    function.setName("stand_in");
    IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
    Type *type = function.getReturnType();
    const auto wide = [&](unsigned i) {
        return builder.CreateFPExt(function.getArg(i), type->getWithNewType(builder.getDoubleTy()));
    };
    Value *sum = builder.CreateFAdd(builder.CreateFMul(wide(0), wide(1)), wide(2));
    builder.CreateRet(builder.CreateFPTrunc(sum, type));
}

} // namespace

decltype(pinion::compiler::link_builtins) link_any asm("__real_" LINK_BUILTINS);
decltype(pinion::compiler::link_builtins) link_for_gpu asm("__wrap_" LINK_BUILTINS);

void link_for_gpu(Module &module, ArrayRef<uint8_t> /*own_library*/) {
    const auto file = cantFail(errorOrToExpected(MemoryBuffer::getFile(GPU_LIBRARY)));
    link_any(module, arrayRefFromStringRef(file->getBuffer()));
    for (Function &function : module)
        if (function.getName().ends_with(".approx.ftz.f"))
            define_stand_in(function);
        else if (function.getIntrinsicID() == Intrinsic::fma && function.getName().ends_with("f16"))
            define_fused_halves(function);
}
