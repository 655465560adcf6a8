#include "compiler/lowering/flatten.h"

#include "compiler/address_spaces.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace pinion::compiler {
namespace {

using namespace llvm;

class Flattener final : ValueMapTypeRemapper, ValueMaterializer {
public:
    explicit Flattener(Module &module)
        : module_(module), pointer_(PointerType::get(module.getContext(), 0)) {}

    void run(unsigned variable_space) {
        const SmallVector<GlobalVariable *> variables(make_pointer_range(module_.globals()));
        const SmallVector<Function *> functions(make_pointer_range(module_));
        SmallVector<GlobalVariable *> new_variables;
        for (GlobalVariable *variable : variables)
            new_variables.push_back(declare(*variable, variable_space));
        for (Function *function : functions)
            declare(*function);

        for (auto [old, flat] : zip(variables, new_variables))
            if (old->hasInitializer())
                flat->setInitializer(cast<Constant>(map(old->getInitializer())));
        for (Function *function : functions)
            move_body(*function, *cast<Function>(values_[function]));

        values_.clear();
        for (GlobalVariable *variable : variables)
            variable->dropAllReferences();
        const auto erase = [](GlobalValue *old) {
            old->removeDeadConstantUsers();
            old->eraseFromParent();
        };
        for_each(variables, erase);
        for_each(functions, erase);
        rename_intrinsics();
    }

private:
    static constexpr auto flags =
        static_cast<RemapFlags>(unsigned{RF_NoModuleLevelChanges} | RF_IgnoreMissingLocals);

    Type *remapType(Type *type) override {
        if (type->isPointerTy() || type->isTargetExtTy())
            return pointer_;
        SmallVector<Type *> parts;
        for (Type *part : type->subtypes())
            parts.push_back(remapType(part));
        if (type->subtypes() == ArrayRef(parts))
            return type;
        if (const auto *function = dyn_cast<FunctionType>(type))
            return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), function->isVarArg());
        if (const auto *record = dyn_cast<StructType>(type))
            return StructType::get(type->getContext(), parts, record->isPacked());
        return ArrayType::get(parts[0], type->getArrayNumElements());
    }

    Value *materialize(Value *value) override {
        if (isa<ConstantTargetNone>(value))
            return ConstantPointerNull::get(pointer_);
        const auto *expression = dyn_cast<ConstantExpr>(value);
        return expression && expression->getOpcode() == Instruction::AddrSpaceCast
                   ? map(expression->getOperand(0))
                   : nullptr;
    }

    Value *map(Value *value) { return MapValue(value, values_, flags, this, this); }

    GlobalVariable *declare(GlobalVariable &old, unsigned variable_space) {
        auto *flat =
            new GlobalVariable(module_, remapType(old.getValueType()), old.isConstant(),
                               old.getLinkage(), nullptr, "", nullptr, GlobalValue::NotThreadLocal,
                               old.getAddressSpace() == local_space ? local_space : variable_space);
        flat->copyAttributesFrom(&old);
        flat->takeName(&old);
        values_[&old] = ConstantExpr::getPointerBitCastOrAddrSpaceCast(flat, pointer_);
        return flat;
    }

    void declare(Function &old) {
        Function *flat = Function::Create(cast<FunctionType>(remapType(old.getFunctionType())),
                                          old.getLinkage(), "", module_);
        flat->setAttributes(old.getAttributes());
        flat->setSubprogram(old.getSubprogram());
        flat->takeName(&old);
        flat->updateAfterNameChange(); // so that an intrinsic is still known as one
        values_[&old] = flat;
        for (auto [from, to] : zip(old.args(), flat->args()))
            values_[&from] = &to;
    }

    void move_body(Function &old, Function &flat) {
        flat.splice(flat.end(), &old);
        for (Instruction &instruction : instructions(flat))
            RemapInstruction(&instruction, values_, flags, this, this);
        for (Instruction &instruction : make_early_inc_range(instructions(flat))) {
            if (auto *call = dyn_cast<CallInst>(&instruction)) {
                call->setCallingConv(CallingConv::C);
            } else if (isa<AddrSpaceCastInst>(instruction)) {
                instruction.replaceAllUsesWith(instruction.getOperand(0));
                instruction.eraseFromParent();
            }
        }
    }

    // An intrinsic's name spells out the address spaces of its pointers, which have changed.
    void rename_intrinsics() {
        for (Function &function : make_early_inc_range(module_)) {
            if (const std::optional<Function *> renamed =
                    Intrinsic::remangleIntrinsicFunction(&function)) {
                function.replaceAllUsesWith(*renamed);
                function.eraseFromParent();
            }
        }
    }

    Module &module_;
    PointerType *pointer_;
    ValueToValueMapTy values_;
};

} // namespace

void flatten(Module &module, unsigned variable_space) {
    Flattener(module).run(variable_space);
}

} // namespace pinion::compiler
