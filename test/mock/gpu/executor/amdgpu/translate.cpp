// amdgpu-to-host: makes a shared object, as context.h describes it, of LLVM IR for an AMD GPU.
// It reads the standard input and writes the standard output.
#include "compiler/linker.h"
#include "compiler/passes.h"
#include "executor/amdgpu/context.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/AMDGPUAddrSpace.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>

namespace mock::amdgpu {
namespace {

using namespace llvm;
using llvm::Function;
using llvm::Module;
using namespace pinion::compiler;

// Parameters lie in the constant space, beside global memory, so its addresses are generic.
Space space_of(const Type *pointer) {
    switch (pointer->getPointerAddressSpace()) {
    case AMDGPUAS::GLOBAL_ADDRESS: return Space::global;
    case AMDGPUAS::LOCAL_ADDRESS: return Space::shared;
    case AMDGPUAS::PRIVATE_ADDRESS: return Space::local;
    default: return Space::generic;
    }
}

bool is_short_pointer(const Type *type) {
    return type->isPtrOrPtrVectorTy() && space_of(type) > Space::global;
}

bool is_convergent(const Instruction &at) {
    const auto *call = dyn_cast<CallInst>(&at);
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    return callee && callee->isTargetIntrinsic() &&
           Intrinsic::getAttributes(at.getContext(), callee->getIntrinsicID())
               .hasFnAttr(Attribute::Convergent);
}

// Only the back edges of loops lead back in this order, and each loop's blocks are adjacent.
void order_blocks(ArrayRef<BasicBlock *> all, const LoopInfo &loops, const Loop *outer,
                  std::vector<BasicBlock *> &order) {
    for (BasicBlock *block : all) {
        const Loop *loop = loops.getLoopFor(block);
        if (loop == outer)
            order.push_back(block);
        else if (loop && loop->getHeader() == block && loop->getParentLoop() == outer)
            order_blocks(all, loops, loop, order);
    }
}

class KernelTranslator {
public:
    KernelTranslator(Function &kernel, std::vector<std::string> &intrinsics)
        : kernel_(kernel), layout_(kernel.getDataLayout()), intrinsics_(intrinsics),
          builder_(kernel.getContext()),
          host_(*Function::Create(
              FunctionType::get(builder_.getPtrTy(), {builder_.getPtrTy()}, false),
              GlobalValue::InternalLinkage, "", kernel.getParent())) {
        host_.setPresplitCoroutine();
        host_.setUWTableKind(UWTableKind::Sync); // a Fault is thrown through it
    }

    Function *translate(json::Array &manifest) {
        const DominatorTree dominators(kernel_);
        const LoopInfo loops(dominators);
        std::vector<BasicBlock *> order;
        order_blocks(to_vector(ReversePostOrderTraversal<Function *>(&kernel_)), loops, nullptr,
                     order);
        for (const Loop *loop : loops.getLoopsInPreorder())
            if (any_of(loop->blocks(), [](BasicBlock *block) { return any_of(*block, may_wait); }))
                for (BasicBlock *from : predecessors(loop->getHeader()))
                    if (loop->contains(from))
                        ends_of_trips_.insert(from->getTerminator());

        begin();
        std::vector<Instruction *> original;
        for (BasicBlock *block : order)
            append_range(original, make_pointer_range(*block));
        for (Instruction *instruction : original)
            visit(*instruction);
        manifest.push_back(
            json::Object{{"name", kernel_.getName().str()}, {"variables", std::move(variables_)}});
        kernel_.eraseFromParent();
        return &host_;
    }

private:
    static bool may_wait(const Instruction &at) {
        return is_convergent(at) || at.isAtomic() || at.isVolatile();
    }

    void begin() {
        BasicBlock *body = &kernel_.getEntryBlock();
        builder_.SetInsertPoint(BasicBlock::Create(builder_.getContext(), "", &host_));
        host_.splice(host_.end(), &kernel_);
        Value *null = ConstantPointerNull::get(builder_.getPtrTy());
        Value *id = builder_.CreateIntrinsic(Intrinsic::coro_id, {},
                                             {builder_.getInt32(0), null, null, null});
        Value *size = builder_.CreateIntrinsic(Intrinsic::coro_size, {builder_.getInt64Ty()}, {});
        Value *room = call_mock(offsetof(Context, allocate), builder_.getPtrTy(), {size});
        Value *frame = builder_.CreateIntrinsic(Intrinsic::coro_begin, {}, {id, room});
        prologue_end_ = builder_.CreateBr(body);

        builder_.SetInsertPoint(leave_ = BasicBlock::Create(builder_.getContext(), "", &host_));
        builder_.CreateIntrinsic(Intrinsic::coro_end, {}, {frame, builder_.getFalse(), no_token()});
        builder_.CreateRet(frame);

        builder_.SetInsertPoint(prologue_end_);
        for (Argument &argument : kernel_.args())
            argument.replaceAllUsesWith(receive(argument));
    }

    Value *no_token() { return ConstantTokenNone::get(builder_.getContext()); }

    Value *receive(const Argument &argument) {
        Type *type = argument.hasByRefAttr() ? argument.getParamByRefType() : argument.getType();
        const Align alignment = argument.hasByRefAttr() ? argument.getParamAlign().valueOrOne()
                                                        : layout_.getABITypeAlign(type);
        Value *address = builder_.CreateIntToPtr(
            builder_.CreateAdd(add_variable(Space::parameter, type, alignment),
                               builder_.getInt64(window_of(Space::parameter))),
            builder_.getPtrTy(AMDGPUAS::CONSTANT_ADDRESS));
        return argument.hasByRefAttr() ? address : load(type, address, alignment);
    }

    // Gives its address, as a number.
    Value *add_variable(Space space, Type *type, Align alignment) {
        const size_t index = variables_.size();
        variables_.push_back(json::Array{static_cast<int>(space),
                                         layout_.getTypeAllocSize(type).getFixedValue(),
                                         alignment.value()});
        IRBuilder<> prologue(prologue_end_);
        Value *addresses = prologue.CreateLoad(prologue.getPtrTy(), host_.getArg(0));
        return prologue.CreateLoad(
            prologue.getInt64Ty(),
            prologue.CreateConstGEP1_64(prologue.getInt64Ty(), addresses, index));
    }

    Value *field(size_t offset) {
        return builder_.CreatePtrAdd(host_.getArg(0), builder_.getInt64(offset));
    }

    Value *call_mock(size_t offset, Type *result, SmallVector<Value *> arguments) {
        arguments.insert(arguments.begin(), host_.getArg(0));
        const auto types =
            to_vector(map_range(arguments, [](Value *value) { return value->getType(); }));
        return builder_.CreateCall(FunctionType::get(result, types, false),
                                   builder_.CreateLoad(builder_.getPtrTy(), field(offset)),
                                   arguments);
    }

    // On the host every pointer has 64 bits.
    Value *number_of(Value *pointer) {
        Value *number = builder_.CreatePtrToInt(
            pointer, pointer->getType()->getWithNewType(builder_.getInt64Ty()));
        return is_short_pointer(pointer->getType()) ? builder_.CreateAnd(number, UINT32_MAX)
                                                    : number;
    }

    Value *locate(Value *pointer, Value *size, Align alignment, Access access) {
        return call_mock(offsetof(Context, locate), builder_.getPtrTy(),
                         {number_of(pointer), builder_.CreateZExt(size, builder_.getInt64Ty()),
                          builder_.getInt64(alignment.value()),
                          builder_.getInt32(static_cast<int>(space_of(pointer->getType()))),
                          builder_.getInt32(static_cast<int>(access))});
    }

    Value *locate(Value *pointer, Type *type, Align alignment, Access access) {
        return locate(pointer, builder_.getInt64(layout_.getTypeStoreSize(type)), alignment,
                      access);
    }

    Value *load(Type *type, Value *pointer, Align alignment) {
        Type *stored = is_short_pointer(type) ? layout_.getIntPtrType(type) : type;
        return builder_.CreateBitOrPointerCast(
            builder_.CreateAlignedLoad(stored, locate(pointer, type, alignment, Access::read),
                                       Align()),
            type);
    }

    // Constant expressions become instructions, and shared variables addresses.
    void expand_constants(Instruction &user) {
        for (Use &use : user.operands()) {
            auto *phi = dyn_cast<PHINode>(&user);
            Instruction *place = phi ? phi->getIncomingBlock(use)->getTerminator() : &user;
            if (auto *expression = dyn_cast<ConstantExpr>(use.get())) {
                Instruction *expanded = expression->getAsInstruction();
                expanded->insertBefore(place);
                if (phi)
                    phi->setIncomingValueForBlock(phi->getIncomingBlock(use), expanded);
                use.set(expanded);
                visit(*expanded);
            } else if (auto *variable = dyn_cast<GlobalVariable>(use.get());
                       variable && is_short_pointer(variable->getType())) {
                Value *&address = shared_[variable];
                if (!address)
                    address =
                        IRBuilder<>(prologue_end_)
                            .CreateIntToPtr(add_variable(Space::shared, variable->getValueType(),
                                                         layout_.getPreferredAlign(variable)),
                                            variable->getType());
                use.set(address);
            }
        }
    }

    void visit(Instruction &at) {
        expand_constants(at);
        builder_.SetInsertPoint(&at);
        if (ends_of_trips_.contains(&at))
            call_intrinsic(end_of_trip, true);
        if (const std::optional<Value *> replacement = rewrite(at)) {
            if (!at.use_empty())
                at.replaceAllUsesWith(*replacement);
            at.eraseFromParent();
        }
    }

    // Nothing, if the instruction stays.
    std::optional<Value *> rewrite(Instruction &at) {
        if (auto *variable = dyn_cast<AllocaInst>(&at))
            return builder_.CreateIntToPtr(
                add_variable(Space::local, variable->getAllocatedType(), variable->getAlign()),
                at.getType());
        if (auto *read = dyn_cast<LoadInst>(&at))
            return load(at.getType(), read->getPointerOperand(), read->getAlign());
        if (auto *write = dyn_cast<StoreInst>(&at)) {
            Value *value = write->getValueOperand();
            if (is_short_pointer(value->getType()))
                value = builder_.CreatePtrToInt(value, layout_.getIntPtrType(value->getType()));
            return builder_.CreateAlignedStore(value,
                                               locate(write->getPointerOperand(), value->getType(),
                                                      write->getAlign(), Access::write),
                                               Align());
        }
        if (isa<AtomicRMWInst, AtomicCmpXchgInst>(at))
            return keep_atomic(at);
        if (isa<GetElementPtrInst>(at))
            return builder_.CreatePtrAdd(at.getOperand(0),
                                         emitGEPOffset(&builder_, layout_, &at, true));
        if (isa<AddrSpaceCastInst>(at))
            return cast_space(at.getOperand(0), at.getType());
        if (isa<ReturnInst>(at))
            return builder_.CreateBr(leave_);
        if (auto *call = dyn_cast<CallInst>(&at))
            return rewrite_call(*call);
        return std::nullopt;
    }

    // One thread runs at a time, so a later pass makes it plain. Private memory takes no atomics.
    std::nullopt_t keep_atomic(Instruction &atomic) {
        Type *type = atomic.getOperand(1)->getType();
        atomic.setOperand(
            0, locate(atomic.getOperand(0), type, layout_.getABITypeAlign(type), Access::atomic));
        return std::nullopt;
    }

    // The null of a short pointer is all ones.
    Value *cast_space(Value *pointer, Type *type) {
        Value *number = number_of(pointer);
        const auto constant = [&](uint64_t value) {
            return ConstantInt::get(number->getType(), value);
        };
        const auto null_of = [&](Type *of) {
            return constant(is_short_pointer(of) ? UINT32_MAX : 0);
        };
        Value *moved = builder_.CreateAdd(
            number, constant(window_of(space_of(pointer->getType())) - window_of(space_of(type))));
        return builder_.CreateIntToPtr(
            builder_.CreateSelect(builder_.CreateICmpEQ(number, null_of(pointer->getType())),
                                  null_of(type), moved),
            type);
    }

    std::optional<Value *> rewrite_call(CallInst &call) {
        if (isa<LifetimeIntrinsic>(call))
            return nullptr;
        if (auto *change = dyn_cast<MemIntrinsic>(&call)) {
            Value *size = change->getLength();
            Value *target = locate(change->getRawDest(), size, change->getDestAlign().valueOrOne(),
                                   Access::write);
            if (auto *copy = dyn_cast<MemTransferInst>(change))
                return builder_.CreateMemMove(target, {},
                                              locate(copy->getRawSource(), size,
                                                     copy->getSourceAlign().valueOrOne(),
                                                     Access::read),
                                              {}, size);
            return builder_.CreateMemSet(target, cast<MemSetInst>(change)->getValue(), size, {});
        }
        if (is_contained({Intrinsic::fma, Intrinsic::fmuladd}, call.getIntrinsicID()))
            return fuse(call);
        const Function *callee = call.getCalledFunction();
        if (!callee)
            throw std::runtime_error("the IR has inline assembly, or a call through a pointer");
        if (callee->isIntrinsic() && !callee->isTargetIntrinsic() &&
            call.getIntrinsicID() != Intrinsic::trap)
            return std::nullopt;

        size_t count = 0;
        for (Value *argument : call.args())
            for (unsigned i = 0; i < length_of(argument->getType()); ++i)
                put_word(count++, argument->getType()->isVectorTy()
                                      ? builder_.CreateExtractElement(argument, i)
                                      : argument);
        call_intrinsic(callee->getName(), is_convergent(call));
        return call.getType()->isVoidTy() ? nullptr : take_words(call.getType());
    }

    // The host would round a sum of halves to a float first. A double is too fine for that to show.
    Value *fuse(CallInst &call) {
        Type *type = call.getType();
        if (type->getScalarType()->isHalfTy())
            type = type->getWithNewType(builder_.getDoubleTy());
        const auto widen = [&](Value *value) { return builder_.CreateFPExt(value, type); };
        return builder_.CreateFPTrunc(
            builder_.CreateIntrinsic(Intrinsic::fma, {type},
                                     to_vector(map_range(call.args(), widen))),
            call.getType());
    }

    static unsigned length_of(const Type *type) {
        return type->isVectorTy() ? cast<FixedVectorType>(type)->getNumElements() : 1;
    }

    Value *word_at(size_t index) {
        return field(offsetof(Context, words) + index * sizeof(uint64_t));
    }

    void put_word(size_t index, Value *scalar) {
        builder_.CreateStore(builder_.getInt64(0), word_at(index));
        builder_.CreateStore(scalar->getType()->isIntegerTy(1)
                                 ? builder_.CreateZExt(scalar, builder_.getInt8Ty())
                                 : scalar,
                             word_at(index));
    }

    Value *take_words(Type *type) {
        if (!type->isVectorTy())
            return builder_.CreateLoad(type, word_at(0));
        Value *vector = PoisonValue::get(type);
        for (unsigned i = 0; i < length_of(type); ++i)
            vector = builder_.CreateInsertElement(
                vector, builder_.CreateLoad(type->getScalarType(), word_at(i)), i);
        return vector;
    }

    void call_intrinsic(StringRef name, bool suspends) {
        const size_t index = find(intrinsics_, name) - intrinsics_.begin();
        if (index == intrinsics_.size())
            intrinsics_.emplace_back(name);
        call_mock(offsetof(Context, call), builder_.getVoidTy(),
                  {builder_.getInt32(index), builder_.getInt32(suspends ? ++sites_ : 0)});
        if (!suspends)
            return;
        Instruction *next = &*builder_.GetInsertPoint();
        BasicBlock *before = next->getParent();
        BasicBlock *after = before->splitBasicBlock(next);
        before->getTerminator()->eraseFromParent();
        builder_.SetInsertPoint(before);
        Value *way = builder_.CreateIntrinsic(Intrinsic::coro_suspend, {},
                                              {no_token(), builder_.getFalse()});
        builder_.CreateSwitch(way, leave_)->addCase(builder_.getInt8(0), after);
        builder_.SetInsertPoint(next);
    }

    Function &kernel_;
    const DataLayout &layout_; // still the GPU's
    std::vector<std::string> &intrinsics_;
    IRBuilder<> builder_;
    Function &host_;
    Instruction *prologue_end_ = nullptr;
    BasicBlock *leave_ = nullptr;
    json::Array variables_;
    DenseMap<GlobalVariable *, Value *> shared_;
    DenseSet<const Instruction *> ends_of_trips_;
    uint32_t sites_ = 0;
};

void add_export(Module &module, const char *name, Constant *value) {
    cast<GlobalVariable>(module.getOrInsertGlobal(name, value->getType()))->setInitializer(value);
}

// Nothing keeps its name, which might be one of the C library's.
void translate(Module &module) {
    PointerType *pointer = PointerType::get(module.getContext(), 0);
    const auto table = [&](ArrayRef<Constant *> all) {
        return ConstantArray::get(ArrayType::get(pointer, all.size()), all);
    };
    json::Array kernel_facts;
    std::vector<std::string> intrinsics;
    std::vector<Constant *> kernels;
    for (Function *function : to_vector(make_pointer_range(module)))
        if (function->getCallingConv() == CallingConv::AMDGPU_KERNEL)
            kernels.push_back(KernelTranslator(*function, intrinsics).translate(kernel_facts));

    json::Array global_facts;
    std::vector<Constant *> globals;
    for (GlobalVariable &variable : make_early_inc_range(module.globals())) {
        if (variable.getName().starts_with("llvm.")) {
            variable.eraseFromParent();
        } else if (!is_short_pointer(variable.getType()) && !variable.isDeclaration()) {
            global_facts.push_back(json::Array{
                variable.getName().str(),
                module.getDataLayout().getTypeAllocSize(variable.getValueType()).getFixedValue()});
            globals.push_back(ConstantExpr::getPointerCast(&variable, pointer));
            variable.setLinkage(GlobalValue::InternalLinkage);
            variable.setConstant(false); // the host may write it
            variable.setName("");
        }
    }
    std::string manifest;
    raw_string_ostream(manifest) << json::Value(json::Object{{"kernels", std::move(kernel_facts)},
                                                             {"globals", std::move(global_facts)},
                                                             {"intrinsics", intrinsics}});
    add_export(module, "manifest", ConstantDataArray::getString(module.getContext(), manifest));
    add_export(module, "kernels", table(kernels));
    add_export(module, "globals", table(globals));
}

std::string shared_object_of(Module &module) {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    const auto machine = create_machine("x86_64-linux-gnu", "x86-64", "");
    machine->setOptLevel(CodeGenOptLevel::None);
    StripDebugInfo(module);
    for (Function &function : module)
        for (const StringRef attribute : {"target-cpu", "target-features"})
            function.removeFnAttr(attribute);
    run_passes(module, *machine, "function(loop-simplify)");
    translate(module);
    module.setTargetTriple(machine->getTargetTriple().str());
    module.setDataLayout(machine->createDataLayout());
    run_passes(
        module, *machine,
        "globaldce,function(lower-atomic),coro-early,cgscc(coro-split),coro-cleanup,globaldce");
    return link_shared_object(
        {generate_code(module, *machine, CodeGenFileType::ObjectFile)},
        {"-L" HOST_LIBRARIES, "-l:libm.so.6", "-l:libgcc_s.so.1", "-l:libc.so.6"});
}

} // namespace
} // namespace mock::amdgpu

int main() try {
    llvm::LLVMContext context;
    llvm::SMDiagnostic problem;
    const std::unique_ptr<llvm::Module> module = llvm::parseIRFile("-", problem, context);
    if (!module)
        throw std::runtime_error(problem.getMessage().str());
    llvm::outs() << mock::amdgpu::shared_object_of(*module);
    return 0;
} catch (const std::exception &error) {
    llvm::errs() << error.what() << '\n';
    return 1;
}
