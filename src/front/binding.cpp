#include "front/binding.h"

namespace pinion::front {

void fail_null(Name name) {
    fail(PI_ERROR_INVALID_VALUE, "{} is null", name.text());
}

void fail_bad_handle(const std::string &name, const void *handle, const Kind &kind,
                     pi_result code) {
    if (!handle)
        fail(code, "{} is null", name);
    fail(code, "{} is {}, which is no live {} of this plugin", name, handle, kind.noun);
}

void check_list(Name name, pi_uint32 count, const void *list, pi_result code) {
    if ((count == 0) != (list == nullptr))
        fail(code, "{} is {}, but {} is {}", name.text(), count, name.next().text(),
             list ? "not null" : "null");
}

} // namespace pinion::front
