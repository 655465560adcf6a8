#include "compiler/lowering/space_casts.h"

#include "compiler/address_spaces.h"
#include "compiler/calls.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

namespace pinion::compiler {
namespace {

using namespace llvm;

// Gives an object's address space as the name of the cast to it, or nothing if it is unknown.
StringRef space_of(const Value &object, const Signature &kernel) {
    if (const auto *argument = dyn_cast<Argument>(&object)) {
        const pinion_parameter_kind kind = kernel.parameters[argument->getArgNo()].kind;
        return kind == PINION_PARAMETER_LOCAL   ? "__to_local"
               : kind == PINION_PARAMETER_VALUE ? "__to_private"
                                                : "__to_global";
    }
    if (const auto *variable = dyn_cast<GlobalVariable>(&object))
        return variable->getAddressSpace() == local_space ? "__to_local" : "__to_global";
    return isa<AllocaInst>(object) ? "__to_private" : "";
}

constexpr StringRef cast_names[] = {"__to_global", "__to_local", "__to_private"};

} // namespace

bool has_space_casts(const Module &module) {
    return any_of(cast_names, [&](StringRef name) { return module.getFunction(name); });
}

bool resolve_space_casts(Module &module, const std::vector<Signature> &kernels) {
    bool has_casts = false;
    for (const Signature &kernel : kernels) {
        for (Instruction &at :
             make_early_inc_range(instructions(module.getFunction(kernel.name)))) {
            const StringRef cast = callee_of(at);
            if (!is_contained(cast_names, cast))
                continue;
            SmallVector<const Value *> objects;
            getUnderlyingObjects(at.getOperand(0), objects, nullptr, 0);
            const bool is_elsewhere = all_of(objects, [&](const Value *object) {
                return !is_contained<StringRef>({"", cast}, space_of(*object, kernel));
            });
            replace(at, is_elsewhere ? Constant::getNullValue(at.getType()) : at.getOperand(0));
            has_casts = true;
        }
    }
    return has_casts;
}

} // namespace pinion::compiler
