// What the compiler tells the emulator about a program with checks in it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace pinion {

/// A set of the checks that PINION_CHECK can name.
struct Checks {
    enum Bit : uint8_t { bounds = 1, races = 2, uninitialized = 4, barriers = 8 };
    static constexpr std::string_view build_option = "-pinion-check=";

    unsigned bits = 0;

    /// Reads "all", or names with commas between them. Throws `code` for any other text.
    static Checks parse(std::string_view text, int code);
    std::string text() const;

    bool has(unsigned any) const { return (bits & any) != 0; }
    explicit operator bool() const { return bits != 0; }
};

struct CheckPlan {
    static constexpr const char *section = ".pinion.checks";
    /// A program with a plan has this format version, since its kernels take one more argument.
    static constexpr uint32_t program_version = 2;
    static constexpr uint32_t none = UINT32_MAX;

    /// A place in the source. Functions are inlined, so each call of one has its own locations.
    struct Location {
        std::string file;
        std::string function;
        uint32_t line;
        uint32_t column;
        std::string text; // of the line, if the source was at hand
        uint32_t caller;  // an earlier location, or none
    };

    /// An operation that is checked.
    struct Site {
        enum Kind : uint8_t {
            read,
            write,
            copy, // the writing side of a memcpy
            fill,
            atomic_read,
            atomic_write, // also one that reads first
            fence,
            barrier,
            sub_group_barrier,
            sub_group_function,
            assertion,
            // The uses that an uninitialised value must not reach.
            stored_value,
            condition,
            address,
        };
        enum Ordering : uint8_t { acquires = 1, releases = 2, spans_groups = 4 };

        Kind kind;
        uint32_t location; // or none
        uint32_t size = 0; // of an access, if it is constant
        uint32_t alignment = 1;
        uint32_t ordering = 0;
    };

    /// What a pointer can come from: null, then each parameter, and then each variable.
    struct Object {
        enum Kind : uint8_t {
            null,
            parameter,
            private_variable,
            local_variable,
            global_variable,
            constant
        };

        Kind kind;
        std::string name;
        uint64_t size = 0; // of a variable
        bool is_written = false;
    };

    /// The values of OpenCL C's cl_mem_fence_flags.
    enum Space : uint8_t { local = 1, global = 2 };

    struct Kernel {
        std::vector<Site> sites;
        std::vector<Object> objects;
        bool writes_through_stored_pointers = false;
        /// The spaces in which a work-item may run again after another, with no fence between.
        uint32_t interleaved_spaces = 0;
    };

    Checks checks; // empty for a program that only has assertions
    std::vector<Location> locations;
    std::map<std::string, Kernel> kernels;

    std::string serialized() const;
    /// Throws PI_ERROR_INVALID_BINARY.
    static CheckPlan read(std::string_view bytes);
};

} // namespace pinion
