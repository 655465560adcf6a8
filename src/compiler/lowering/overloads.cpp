#include "compiler/lowering/overloads.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/Regex.h>

namespace pinion::compiler {
namespace {

using namespace llvm;

// A mangled name, such as _Z5frexp and Dv4_fPU3AS3Dv4_i.
struct Name {
    explicit Name(StringRef mangled) {
        StringRef rest = mangled.drop_front(std::strlen("_Z"));
        size_t length = 0;
        parameters = rest.consumeInteger(10, length) ? "" : rest.substr(length);
        function = mangled.drop_back(parameters.size());
    }

    std::string function, parameters;
};

// `edit` is given each match's groups, and gives the text for its place.
template <typename Edit>
std::string replace_all(StringRef text, const Regex &pattern, Edit edit) {
    std::string result;
    for (SmallVector<StringRef, 4> groups; pattern.match(text, &groups);) {
        result.append(text.begin(), groups[0].begin()).append(edit(groups));
        text = text.substr(groups[0].end() - text.begin());
    }
    return result.append(text);
}

// Address spaces are about to be flattened, so any can stand in for another. The libraries have no
// generic one, and libclc gives its number to the constant one.
std::string with_global_pointers(StringRef parameters) {
    static const Regex pointer("P(U3AS.)?");
    return replace_all(parameters, pointer, [](auto &) { return "PU3AS1"; });
}

// S_ and S0_ stand for the first two vector types, since no such function has a pointer before
// them.
std::string with_scalars(StringRef parameters) {
    static const Regex vector("Dv[0-9]+_(Dh|.)|S0?_");
    SmallVector<StringRef, 2> elements;
    return replace_all(parameters, vector, [&](ArrayRef<StringRef> groups) {
        if (!groups[1].empty())
            return elements.emplace_back(groups[1]);
        const size_t earlier = groups[0] == "S_" ? 0 : 1;
        return earlier < elements.size() ? elements[earlier] : groups[0];
    });
}

// Halves behind a pointer, which may be to a type that was named before, cannot be widened.
std::string with_floats(StringRef parameters) {
    static const Regex half("Dh"), pointer("P(U3AS.)?K?(Dv[0-9]+_)?(Dh|S[0-9]?_)");
    return pointer.match(parameters) ? parameters.str()
                                     : replace_all(parameters, half, [](auto &) { return "f"; });
}

const Function *find_overload(const Function &function, const Module &library) {
    const Name name(function.getName());
    const auto find = [&](const std::string &parameters) -> const Function * {
        for (const std::string &form : {with_global_pointers(parameters), parameters})
            if (const Function *found = library.getFunction(name.function + form);
                found && !found->isDeclaration())
                return found;
        return nullptr;
    };
    for (const std::string &parameters : {name.parameters, with_floats(name.parameters)}) {
        if (const Function *found = find(parameters))
            return found;
        if (function.getReturnType()->isVectorTy())
            if (const Function *found = find(with_scalars(parameters));
                found && !found->getReturnType()->isVectorTy())
                return found;
    }
    return nullptr;
}

void forward(Function &function, const Function &overload) {
    IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
    const FunctionCallee callee =
        function.getParent()->getOrInsertFunction(overload.getName(), overload.getFunctionType());
    const auto convert = [&](Value *value, Type *type) {
        return value->getType() == type
                   ? value
                   : builder.CreateCast(CastInst::getCastOpcode(value, true, type, true), value,
                                        type);
    };
    const auto call = [&](Type *type, auto part_of) {
        SmallVector<Value *> arguments;
        for (auto [given, wanted] : zip(function.args(), overload.args()))
            arguments.push_back(convert(part_of(&given), wanted.getType()));
        return convert(builder.CreateCall(callee, arguments), type);
    };

    Type *type = function.getReturnType();
    if (!type->isVectorTy() || overload.getReturnType()->isVectorTy()) {
        Value *result = call(type, [](Value *whole) { return whole; });
        builder.CreateRet(type->isVoidTy() ? nullptr : result);
        return;
    }
    // A pointer is to a second result: a vector of ints, or one like the first.
    Type *second = overload.getName().ends_with("i") ? builder.getInt32Ty() : type->getScalarType();
    Value *result = PoisonValue::get(type);
    for (unsigned i = 0; i < cast<FixedVectorType>(type)->getNumElements(); ++i) {
        const auto element_of = [&](Value *whole) {
            if (whole->getType()->isPointerTy())
                return builder.CreateConstInBoundsGEP1_32(second, whole, i);
            return whole->getType()->isVectorTy() ? builder.CreateExtractElement(whole, i) : whole;
        };
        result = builder.CreateInsertElement(result, call(type->getScalarType(), element_of), i);
    }
    builder.CreateRet(result);
}

} // namespace

bool is_missing_builtin(const Function &function) {
    return function.isDeclaration() && function.getName().starts_with("_Z") &&
           !function.getName().contains("__pinion_");
}

void forward_to_overloads(Module &module, const Module &library) {
    for (Function &function : module)
        if (is_missing_builtin(function))
            if (const Function *overload = find_overload(function, library);
                overload && overload->getName() != function.getName())
                forward(function, *overload);
}

} // namespace pinion::compiler
