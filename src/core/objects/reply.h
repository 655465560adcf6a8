// Writes the answer of a GetInfo query into the client's buffer, after checking its capacity.
#pragma once

#include "support/error.h"

#include <cstring>
#include <type_traits>
#include <vector>

namespace pinion::core {

class Reply {
public:
    Reply(size_t capacity, void *value, size_t *size)
        : capacity_(capacity), value_(value), size_(size) {}

    /// T cannot be deduced: the answer's size is part of the API, so each caller states the type.
    template <class T>
    void set(const std::type_identity_t<T> &answer) const {
        set_bytes(&answer, sizeof(T));
    }

    template <class T>
    void set_array(const std::vector<T> &answers) const {
        set_bytes(answers.data(), answers.size() * sizeof(T));
    }

    void set_text(const std::string &text) const { set_bytes(text.c_str(), text.size() + 1); }

    void set_bytes(const void *answer, size_t size) const {
        if (void *value = claim(size); value && size != 0)
            std::memcpy(value, answer, size);
    }

    /// Reports the answer's size, and gives the place for it, or null if only the size is wanted.
    void *claim(size_t size) const {
        if (value_ && capacity_ < size)
            fail(PI_ERROR_INVALID_VALUE, "the answer takes {} bytes, but value_size is {}", size,
                 capacity_);
        if (size_)
            *size_ = size;
        return value_;
    }

private:
    size_t capacity_;
    void *value_;
    size_t *size_;
};

[[noreturn]] inline void unknown_query(pi_uint32 query) {
    fail(PI_ERROR_INVALID_VALUE, "query {:#x} has no answer here", query);
}

} // namespace pinion::core
