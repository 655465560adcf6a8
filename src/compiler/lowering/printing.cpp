#include "compiler/lowering/printing.h"

#include "compiler/calls.h"
#include "support/text.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>

namespace pinion::compiler {
namespace {

using namespace llvm;

// One conversion of a format, such as %-8.2v4hlf.
struct Conversion {
    StringRef layout; // flags, width and precision, which C shares
    unsigned lanes;
    StringRef length;
    char letter;
};

// Takes it off the front of `text`, which starts just after the percent sign.
std::optional<Conversion> take_conversion(StringRef &text) {
    static const Regex syntax(
        "^([-+ #0]*[0-9*]*\\.?[0-9*]*)(v(2|3|4|8|16))?(hh|hl|h|l|ll|j|t|z)?([diouxXcfFeEgGaAsp])");
    SmallVector<StringRef> parts;
    if (!syntax.match(text, &parts))
        return std::nullopt;
    text = text.drop_front(parts[0].size());
    Conversion conversion{parts[1], 1, parts[4], parts[5].front()};
    parts[3].getAsInteger(10, conversion.lanes);
    return conversion;
}

// Appends one scalar's conversion to the C format, and gives its argument. Null if it does not fit.
Value *convert(IRBuilder<> &builder, const Conversion &conversion, Value *value,
               std::string &c_format) {
    const auto is_one_of = [&](StringRef letters) { return letters.contains(conversion.letter); };
    c_format += format("%{}{}{}", conversion.layout.str(), is_one_of("diouxX") ? "ll" : "",
                       conversion.letter);
    Type *type = value->getType();
    if (is_one_of("sp"))
        return type->isPointerTy() ? value : nullptr;
    if (!is_one_of("diouxXc"))
        return type->isFloatingPointTy() ? builder.CreateFPExt(value, builder.getDoubleTy())
                                         : nullptr;
    if (type->isPointerTy())
        value = builder.CreatePtrToInt(value, builder.getInt64Ty());
    else if (!type->isIntegerTy())
        return nullptr;
    const unsigned bits = StringSwitch<unsigned>(conversion.length)
                              .Case("hh", 8)
                              .Case("h", 16)
                              .Cases("", "hl", 32)
                              .Default(64);
    Value *as_named = builder.CreateIntCast(value, builder.getIntNTy(bits), is_one_of("di"));
    return builder.CreateIntCast(as_named, builder.getIntNTy(is_one_of("c") ? 32 : 64),
                                 is_one_of("di"));
}

void lower_call(CallInst &call, unsigned variable_space, EmitPrintf emit) {
    StringRef text;
    if (!getConstantStringInfo(call.getArgOperand(0), text))
        fail_at(call, "the format of printf must be a string literal");
    IRBuilder<> builder(&call);
    std::string c_format;
    SmallVector<Value *> arguments{nullptr};
    for (unsigned next = 1; !text.empty();) {
        if (text.consume_front("%%")) {
            c_format += "%%";
        } else if (!text.consume_front("%")) {
            c_format += text.front();
            text = text.drop_front();
        } else {
            const std::optional<Conversion> conversion = take_conversion(text);
            const size_t stars = conversion ? conversion->layout.count('*') : 0;
            if (!conversion || next + stars >= call.arg_size())
                fail_at(call,
                        format("conversion {} of printf is malformed or has no argument", next));
            const ArrayRef<Use> sizes(call.arg_begin() + next, stars);
            next += stars;
            Value *value = call.getArgOperand(next);
            const auto *vector = dyn_cast<FixedVectorType>(value->getType());
            for (unsigned lane = 0; lane < conversion->lanes; ++lane) {
                c_format += lane == 0 ? "" : ",";
                append_range(arguments, sizes);
                Value *scalar = vector ? builder.CreateExtractElement(value, lane) : value;
                arguments.push_back(convert(builder, *conversion, scalar, c_format));
            }
            if ((vector ? vector->getNumElements() : 1) != conversion->lanes || !arguments.back() ||
                !all_of(sizes, [](const Value *size) { return size->getType()->isIntegerTy(32); }))
                fail_at(call, format("conversion {} of printf does not fit its argument", next));
            ++next;
        }
    }
    arguments[0] = builder.CreateAddrSpaceCast(
        builder.CreateGlobalString(c_format, "", variable_space), builder.getPtrTy());
    Value *result = emit(builder, arguments);
    // OpenCL's gives 0 or -1, not a count.
    replace(call, builder.CreateAShr(result, 31));
}

} // namespace

void lower_printf(Module &module, unsigned variable_space, EmitPrintf emit) {
    if (Function *printf = module.getFunction(printf_function))
        for (User *call : make_early_inc_range(printf->users()))
            lower_call(*cast<CallInst>(call), variable_space, emit);
}

} // namespace pinion::compiler
