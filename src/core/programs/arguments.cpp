#include "core/programs/arguments.h"

#include "support/arithmetic.h"

namespace pinion::core {

void Arguments::set(size_t index, const ArgumentView &argument, Retention retention) {
    Slot &slot = slots_[index];
    if (argument.bytes) {
        constexpr size_t largest = UINT16_MAX * sizeof(Block);
        if (argument.size > largest)
            fail(PI_ERROR_INVALID_ARG_SIZE, "a value of {} bytes is over the limit of {}",
                 argument.size, largest);
        if (const size_t needed = divide_up(argument.size, sizeof(Block));
            needed > slot.block_count) {
            blocks_.resize(blocks_.size() + needed);
            slot.first_block = static_cast<uint32_t>(blocks_.size() - needed);
            slot.block_count = static_cast<uint16_t>(needed);
        }
        std::memcpy(&blocks_[slot.first_block], argument.bytes, argument.size);
    }
    slot.object.set(argument.object, retention);
    slot.kind = argument.kind;
    slot.size = argument.size;
    slot.serial = argument.serial;
}

} // namespace pinion::core
