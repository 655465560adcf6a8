// The fuzzer's targets that are outside fuzz.cpp. Each takes one input.
#pragma once

#include <fuzzer/FuzzedDataProvider.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace pinion::fuzz {

void properties(const std::string &input);
void images(const std::string &input);
void builds(const std::string &input);

inline FuzzedDataProvider provider_of(const std::string &input) {
    return {reinterpret_cast<const uint8_t *>(input.data()), input.size()};
}

/// Build and link options, of known words and any other bytes.
std::string options_from(const std::string &input);

/// Ends the run, so that libFuzzer keeps the input.
inline void require(bool holds, const std::string &claim) {
    if (!holds) {
        std::fprintf(stderr, "not true: %s\n", claim.c_str());
        std::abort();
    }
}

} // namespace pinion::fuzz
