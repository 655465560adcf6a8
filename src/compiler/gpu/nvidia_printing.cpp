#include "compiler/gpu/nvidia_printing.h"

#include "compiler/calls.h"
#include "support/text.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>

namespace pinion::compiler::gpu {
namespace {

using namespace llvm;

constexpr size_t max_values = 32;
// C promises no conversion of over 4095 characters.
constexpr unsigned precision_digits = 4, max_precision = 9999;

AllocaInst *private_variable(IRBuilder<> &builder, Type *type) {
    return IRBuilder<>(&builder.GetInsertBlock()->getParent()->front().front()).CreateAlloca(type);
}

// vprintf documents neither %F nor a precision of `*`. For a format that has one of them, the
// kernel writes an equivalent format into private memory.
class FormatWriter {
public:
    /// `pattern` is the text that `source` points at.
    FormatWriter(IRBuilder<> &builder, Value *source, StringRef pattern)
        : builder_(builder), source_(source), pattern_(pattern) {}

    /// Gives the format to use. The precisions that it now holds are taken out of `values`.
    Value *write(SmallVectorImpl<Value *> &values) {
        Value **value = values.begin();
        for (size_t at = 0; (at = pattern_.find('%', at)) != StringRef::npos; ++at) {
            for (++at; StringRef("-+ #0123456789.*l").contains(pattern_[at]); ++at) {
                if (pattern_.substr(at).starts_with(".*")) {
                    skip(at++, 2);
                    write_precision(*value);
                    value = values.erase(value);
                } else if (pattern_[at] == '*') {
                    ++value;
                }
            }
            if (pattern_[at] == 'F') {
                skip(at, 1);
                write_fixed_point_letter(*value);
            }
            value += pattern_[at] != '%';
        }
        if (!buffer_)
            return source_;
        skip(pattern_.size() + 1, 0); // with the terminator
        return buffer_;
    }

private:
    // Copies the pattern as far as `at`, and leaves out the next `count` characters.
    void skip(size_t at, size_t count) {
        if (!buffer_) {
            const size_t size = pattern_.size() + 1 + precision_digits * pattern_.count('*');
            end_ = buffer_ = private_variable(builder_, ArrayType::get(builder_.getInt8Ty(), size));
        }
        builder_.CreateMemCpy(end_, Align(), advanced(source_, copied_), Align(), at - copied_);
        end_ = advanced(end_, at - copied_);
        copied_ = at + count;
    }

    // A negative precision counts as none, so then the next characters overwrite it.
    void write_precision(Value *precision) {
        Value *start = end_;
        Value *bounded = builder_.CreateBinaryIntrinsic(Intrinsic::umin, precision,
                                                        builder_.getInt32(max_precision));
        put(builder_.getInt8('.'));
        for (unsigned unit = (max_precision + 1) / 10; unit != 0; unit /= 10) {
            Value *digit = builder_.CreateURem(
                builder_.CreateUDiv(bounded, builder_.getInt32(unit)), builder_.getInt32(10));
            put(builder_.CreateAdd(digit, builder_.getInt32('0')));
        }
        end_ = builder_.CreateSelect(builder_.CreateIsNeg(precision), start, end_);
    }

    // %F is %f, except that it spells INF and NAN as %E does.
    void write_fixed_point_letter(Value *real) {
        put(builder_.CreateSelect(builder_.createIsFPClass(real, fcFinite), builder_.getInt8('f'),
                                  builder_.getInt8('E')));
    }

    void put(Value *character) {
        builder_.CreateStore(builder_.CreateTrunc(character, builder_.getInt8Ty()), end_);
        end_ = advanced(end_, 1);
    }

    Value *advanced(Value *pointer, size_t count) {
        return builder_.CreatePtrAdd(pointer, builder_.getInt64(count));
    }

    IRBuilder<> &builder_;
    Value *source_;
    StringRef pattern_;
    size_t copied_ = 0;       // how much of the pattern is dealt with
    Value *buffer_ = nullptr; // null until the format must differ from the pattern
    Value *end_ = nullptr;
};

} // namespace

// vprintf takes its values as one struct.
Value *call_vprintf(IRBuilder<> &builder, ArrayRef<Value *> arguments) {
    StringRef pattern;
    getConstantStringInfo(arguments.front(), pattern);
    SmallVector<Value *> values(arguments.drop_front());
    Value *text = FormatWriter(builder, arguments.front(), pattern).write(values);
    if (values.size() > max_values)
        fail_at(*builder.GetInsertPoint(),
                format("printf has {} values, over this target's limit of {}", values.size(),
                       max_values));

    const auto types = to_vector(map_range(values, [](Value *v) { return v->getType(); }));
    StructType *type = StructType::get(builder.getContext(), types);
    AllocaInst *packed = private_variable(builder, type);
    packed->setAlignment(Align(8));
    for (unsigned i = 0; i < values.size(); ++i)
        builder.CreateStore(values[i], builder.CreateStructGEP(type, packed, i));
    const FunctionCallee vprintf = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
        "vprintf", builder.getInt32Ty(), builder.getPtrTy(), builder.getPtrTy());
    return builder.CreateCall(vprintf, {text, packed});
}

} // namespace pinion::compiler::gpu
