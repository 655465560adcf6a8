#include "support/resource_limits.h"

#include "support/text.h"

#include <algorithm>
#include <cerrno>

namespace pinion {
namespace {

struct Limit {
    int resource;
    const char *name;
    char letter; // of the shell's option
    const char *unit;
};

constexpr Limit limits[] = {
    {RLIMIT_AS, "AS", 'v', "bytes"},         {RLIMIT_CPU, "CPU", 't', "s"},
    {RLIMIT_DATA, "DATA", 'd', "bytes"},     {RLIMIT_FSIZE, "FSIZE", 'f', "bytes"},
    {RLIMIT_NOFILE, "NOFILE", 'n', "files"}, {RLIMIT_NPROC, "NPROC", 'u', "processes"},
    {RLIMIT_STACK, "STACK", 's', "bytes"},
};

} // namespace

std::string limits_on(std::initializer_list<int> resources) {
    std::string clauses;
    for (const Limit &limit : limits)
        if (rlimit now{}; std::ranges::count(resources, limit.resource) != 0 &&
                          getrlimit(limit.resource, &now) == 0 && now.rlim_cur != RLIM_INFINITY)
            clauses += format("; RLIMIT_{} (ulimit -{}) is {} {}", limit.name, limit.letter,
                              now.rlim_cur, limit.unit);
    return clauses;
}

std::string errno_text_with_limit(int number) {
    switch (number) {
    case EMFILE: return errno_text(number) + limits_on({RLIMIT_NOFILE});
    case EFBIG: return errno_text(number) + limits_on({RLIMIT_FSIZE});
    case ENOMEM: return errno_text(number) + limits_on({RLIMIT_AS, RLIMIT_DATA});
    case EAGAIN: return errno_text(number) + limits_on({RLIMIT_AS, RLIMIT_DATA, RLIMIT_NPROC});
    default: return errno_text(number);
    }
}

} // namespace pinion
