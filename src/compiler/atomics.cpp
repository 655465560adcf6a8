#include "compiler/atomics.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>

namespace pinion::compiler {
namespace {

using namespace llvm;

struct Change {
    StringLiteral name;
    AtomicRMWInst::BinOp of_signed, of_unsigned, of_real;
};

constexpr auto none = AtomicRMWInst::BAD_BINOP;
constexpr Change changes[] = {
    {"add", AtomicRMWInst::Add, AtomicRMWInst::Add, AtomicRMWInst::FAdd},
    {"sub", AtomicRMWInst::Sub, AtomicRMWInst::Sub, AtomicRMWInst::FSub},
    {"inc", AtomicRMWInst::Add, AtomicRMWInst::Add, none},
    {"dec", AtomicRMWInst::Sub, AtomicRMWInst::Sub, none},
    {"min", AtomicRMWInst::Min, AtomicRMWInst::UMin, AtomicRMWInst::FMin},
    {"max", AtomicRMWInst::Max, AtomicRMWInst::UMax, AtomicRMWInst::FMax},
    {"and", AtomicRMWInst::And, AtomicRMWInst::And, none},
    {"or", AtomicRMWInst::Or, AtomicRMWInst::Or, none},
    {"xor", AtomicRMWInst::Xor, AtomicRMWInst::Xor, none},
    {"xchg", AtomicRMWInst::Xchg, AtomicRMWInst::Xchg, AtomicRMWInst::Xchg},
    {"exchange", AtomicRMWInst::Xchg, AtomicRMWInst::Xchg, AtomicRMWInst::Xchg},
};

class Definition {
public:
    /// `operation` is the name without "atomic_", and `parameters` their types as C spells them.
    Definition(Function &function, StringRef operation, StringRef parameters)
        : function_(function), builder_(function.getContext()), operation_(operation),
          parameters_(parameters) {
        operation_.consume_front("fetch_");
        operation_.consume_back("_explicit");
    }

    void write() {
        builder_.SetInsertPoint(add_block());
        Value *is_relaxed =
            builder_.getInt1(!parameters_.contains("_Atomic") || operation_ == "init");
        if (const size_t at = parameters_.find("memory_order"); at != StringRef::npos)
            is_relaxed =
                builder_.CreateIsNull(function_.getArg(parameters_.take_front(at).count(',')));
        const BranchInst *choice = builder_.CreateCondBr(is_relaxed, add_block(), add_block());
        for (const unsigned side : {0, 1}) {
            builder_.SetInsertPoint(choice->getSuccessor(side));
            order_ = side == 0 ? AtomicOrdering::Monotonic : AtomicOrdering::SequentiallyConsistent;
            Value *result = operate();
            if (!result)
                return function_.deleteBody(); // it will be reported as missing
            builder_.CreateRet(result->getType()->isVoidTy() ? nullptr : result);
        }
    }

private:
    BasicBlock *add_block() { return BasicBlock::Create(function_.getContext(), "", &function_); }
    Value *address() const { return function_.getArg(0); }
    static Align alignment_of(Type *type) { return Align(type->getScalarSizeInBits() / 8); }

    Value *operate() {
        if (operation_ == "load") {
            Type *type = function_.getReturnType();
            LoadInst *load = builder_.CreateAlignedLoad(type, address(), alignment_of(type));
            load->setAtomic(order_);
            return load;
        }
        if (operation_ == "store" || operation_ == "init")
            return store(function_.getArg(1));
        if (operation_ == "flag_clear")
            return store(builder_.getInt32(0));
        if (operation_ == "flag_test_and_set")
            return builder_.CreateIsNotNull(change(AtomicRMWInst::Xchg, builder_.getInt32(1)));
        if (operation_ == "cmpxchg")
            return swap_if(function_.getArg(1), function_.getArg(2)).first;
        if (operation_.starts_with("compare_exchange")) {
            Value *place = function_.getArg(1);
            Value *wanted = function_.getArg(2);
            const auto [old, is_done] =
                swap_if(builder_.CreateLoad(wanted->getType(), place), wanted);
            builder_.CreateStore(old, place);
            return is_done;
        }
        const auto *found = std::ranges::find(changes, operation_, &Change::name);
        if (found == std::end(changes))
            return nullptr;
        Type *type = function_.getReturnType();
        return change(type->isFloatingPointTy()             ? found->of_real
                      : parameters_.starts_with("unsigned") ? found->of_unsigned
                                                            : found->of_signed,
                      function_.arg_size() == 1 ? ConstantInt::get(type, 1)
                                                : static_cast<Value *>(function_.getArg(1)));
    }

    Value *store(Value *value) {
        StoreInst *store =
            builder_.CreateAlignedStore(value, address(), alignment_of(value->getType()));
        store->setAtomic(order_);
        return store;
    }

    Value *change(AtomicRMWInst::BinOp how, Value *value) {
        return how == none ? nullptr : builder_.CreateAtomicRMW(how, address(), value, {}, order_);
    }

    // Gives the old value, and whether it was the expected one.
    std::pair<Value *, Value *> swap_if(Value *expected, Value *wanted) {
        Type *bits = builder_.getIntNTy(wanted->getType()->getScalarSizeInBits());
        Value *both =
            builder_.CreateAtomicCmpXchg(address(), builder_.CreateBitCast(expected, bits),
                                         builder_.CreateBitCast(wanted, bits), {}, order_, order_);
        return {builder_.CreateBitCast(builder_.CreateExtractValue(both, 0), wanted->getType()),
                builder_.CreateExtractValue(both, 1)};
    }

    Function &function_;
    IRBuilder<> builder_;
    StringRef operation_, parameters_;
    AtomicOrdering order_{};
};

} // namespace

void define_atomics(Module &module) {
    for (Function &function : module) {
        if (!function.isDeclaration() || !function.getName().contains("atom") ||
            function.arg_empty() || !function.getArg(0)->getType()->isPointerTy())
            continue;
        const std::string signature = demangle(function.getName());
        if (auto [name, parameters] = StringRef(signature).split('(');
            !parameters.empty() && (name.consume_front("atomic_") || name.consume_front("atom_")))
            Definition(function, name, parameters).write();
    }
}

} // namespace pinion::compiler
