#include "compiler/lowering/atomics.h"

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

// The values of OpenCL C's memory_order and memory_scope.
constexpr std::pair<unsigned, AtomicOrdering> weaker_orders[] = {
    {0, AtomicOrdering::Monotonic},
    {2, AtomicOrdering::Acquire},
    {3, AtomicOrdering::Release},
    {4, AtomicOrdering::AcquireRelease}};
constexpr unsigned relaxed = 0, sequential = 5;
enum Scope : uint8_t { work_item, work_group, device, all_devices, sub_group };

class Definition {
public:
    /// `operation` is the name without "atomic_", and `parameters` their types as C spells them.
    Definition(Function &function, StringRef operation, StringRef parameters, bool has_scopes)
        : function_(function), builder_(function.getContext()), operation_(operation),
          parameters_(parameters), has_scopes_(has_scopes) {
        operation_.consume_front("fetch_");
        operation_.consume_back("_explicit");
    }

    // Orders and scopes are arguments, so the body has a case for each. Inlining leaves only one.
    void write() {
        builder_.SetInsertPoint(add_block());
        Value *scope = argument_or("memory_scope", device);
        SwitchInst *scopes = builder_.CreateSwitch(scope, write_scope(all_devices));
        if (has_scopes_)
            scopes->addCase(builder_.getInt32(device), write_scope(device));
        if (has_scopes_ || operation_ == "fence") {
            BasicBlock *narrow = write_scope(work_group);
            for (const Scope each : {work_item, sub_group, work_group})
                scopes->addCase(builder_.getInt32(each), narrow);
        }
        if (!is_known_)
            function_.deleteBody(); // it will be reported as missing
    }

private:
    Value *argument_or(StringRef type, unsigned otherwise) {
        const size_t at = parameters_.find(type);
        if (at == StringRef::npos)
            return builder_.getInt32(otherwise);
        return function_.getArg(parameters_.take_front(at).count(','));
    }

    BasicBlock *write_scope(Scope scope) {
        const IRBuilder<>::InsertPointGuard guard(builder_);
        LLVMContext &context = function_.getContext();
        scope_ = scope == all_devices ? SyncScope::ID{SyncScope::System}
                 : has_scopes_
                     ? context.getOrInsertSyncScopeID(scope == device ? device_scope : group_scope)
                     : SyncScope::ID{SyncScope::SingleThread};
        const bool is_ordered = parameters_.contains("_Atomic") && operation_ != "init";
        builder_.SetInsertPoint(add_block());
        SwitchInst *orders =
            builder_.CreateSwitch(argument_or("memory_order", is_ordered ? sequential : relaxed),
                                  write_order(AtomicOrdering::SequentiallyConsistent));
        for (const auto &[value, order] : weaker_orders)
            if (allows(order))
                orders->addCase(builder_.getInt32(value), write_order(order));
        return orders->getParent();
    }

    bool allows(AtomicOrdering order) const {
        const bool only_stores =
            is_contained<StringRef>({"store", "init", "flag_clear"}, operation_);
        return !(only_stores && isAcquireOrStronger(order)) &&
               !(operation_ == "load" && isReleaseOrStronger(order));
    }

    BasicBlock *write_order(AtomicOrdering order) {
        const IRBuilder<>::InsertPointGuard guard(builder_);
        builder_.SetInsertPoint(add_block());
        order_ = order;
        if (operation_ == "fence") {
            if (order != AtomicOrdering::Monotonic)
                builder_.CreateFence(order, scope_);
            builder_.CreateRetVoid();
        } else if (Value *result = operate()) {
            builder_.CreateRet(result->getType()->isVoidTy() ? nullptr : result);
        } else {
            is_known_ = false;
        }
        return builder_.GetInsertBlock();
    }

    BasicBlock *add_block() { return BasicBlock::Create(function_.getContext(), "", &function_); }
    Value *address() const { return function_.getArg(0); }
    static Align alignment_of(Type *type) { return Align(type->getScalarSizeInBits() / 8); }

    Value *operate() {
        if (operation_ == "load") {
            Type *type = function_.getReturnType();
            LoadInst *load = builder_.CreateAlignedLoad(type, address(), alignment_of(type));
            load->setAtomic(order_, scope_);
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
        store->setAtomic(order_, scope_);
        return store;
    }

    Value *change(AtomicRMWInst::BinOp how, Value *value) {
        return how == none ? nullptr
                           : builder_.CreateAtomicRMW(how, address(), value, {}, order_, scope_);
    }

    // Gives the old value, and whether it was the expected one.
    std::pair<Value *, Value *> swap_if(Value *expected, Value *wanted) {
        Type *bits = builder_.getIntNTy(wanted->getType()->getScalarSizeInBits());
        Value *both = builder_.CreateAtomicCmpXchg(
            address(), builder_.CreateBitCast(expected, bits), builder_.CreateBitCast(wanted, bits),
            {}, order_, AtomicCmpXchgInst::getStrongestFailureOrdering(order_), scope_);
        return {builder_.CreateBitCast(builder_.CreateExtractValue(both, 0), wanted->getType()),
                builder_.CreateExtractValue(both, 1)};
    }

    Function &function_;
    IRBuilder<> builder_;
    StringRef operation_, parameters_;
    bool has_scopes_, is_known_ = true;
    AtomicOrdering order_{};
    SyncScope::ID scope_{};
};

} // namespace

void define_atomics(Module &module, bool has_scopes) {
    IRBuilder<> types(module.getContext());
    FunctionCallee fence = module.getOrInsertFunction("__pinion_fence", types.getVoidTy(),
                                                      types.getInt32Ty(), types.getInt32Ty());
    Definition(*cast<Function>(fence.getCallee()), "fence", "memory_order, memory_scope",
               has_scopes)
        .write();
    for (Function &function : module) {
        if (!function.isDeclaration() || !function.getName().contains("atom") ||
            function.arg_empty() || !function.getArg(0)->getType()->isPointerTy())
            continue;
        const std::string signature = demangle(function.getName());
        if (auto [name, parameters] = StringRef(signature).split('(');
            !parameters.empty() && (name.consume_front("atomic_") || name.consume_front("atom_")))
            Definition(function, name, parameters, has_scopes).write();
    }
}

} // namespace pinion::compiler
