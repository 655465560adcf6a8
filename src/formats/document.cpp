#include "formats/document.h"

#include "support/error.h"

namespace pinion {
namespace {

using nlohmann::json;

constexpr size_t max_depth = 32;

// Builds in place, so that a half-read tree is ours to destroy. The library's readers of CBOR and
// MessagePack would recurse without a limit.
class Builder final : public json::json_sax_t {
public:
    explicit Builder(json &root) : next_(&root) {}

    bool null() override { return add(nullptr); }
    bool boolean(bool value) override { return add(value); }
    bool number_integer(int64_t value) override { return add(value); }
    bool number_unsigned(uint64_t value) override { return add(value); }
    bool number_float(double value, const std::string & /*text*/) override { return add(value); }
    bool string(std::string &value) override { return add(std::move(value)); }
    bool binary(json::binary_t & /*value*/) override { return add(nullptr); }
    bool start_object(size_t /*size*/) override { return enter(json::value_t::object); }
    bool start_array(size_t /*size*/) override { return enter(json::value_t::array); }
    bool end_object() override { return leave(); }
    bool end_array() override { return leave(); }
    bool key(std::string &name) override {
        next_ = &(*open_.back())[name];
        return true;
    }
    bool parse_error(size_t /*at*/, const std::string & /*token*/,
                     const json::exception &error) override {
        fail(PI_ERROR_INVALID_BINARY, "the binary's metadata is malformed: {}", error.what());
    }

private:
    bool add(json value) {
        if (!open_.empty() && open_.back()->is_array())
            next_ = &open_.back()->emplace_back();
        *next_ = std::move(value);
        return true;
    }
    bool enter(json::value_t kind) {
        if (open_.size() == max_depth)
            fail(PI_ERROR_INVALID_BINARY, "the binary's metadata is nested over {} deep",
                 max_depth);
        add(kind);
        open_.push_back(next_);
        return true;
    }
    bool leave() {
        open_.pop_back();
        return true;
    }

    json *next_;
    std::vector<json *> open_;
};

// The library's destructor allocates, unless it finds every container empty.
void clear_recursively(json &value) noexcept {
    if (auto *array = value.get_ptr<json::array_t *>()) {
        std::ranges::for_each(*array, clear_recursively);
        array->clear();
    } else if (auto *object = value.get_ptr<json::object_t *>()) {
        for (auto &[name, part] : *object)
            clear_recursively(part);
        object->clear();
    }
}

} // namespace

// It delegates, so that the destructor runs if reading fails.
Document::Document(std::string_view bytes, json::input_format_t format) : Document() {
    Builder builder(root_);
    json::sax_parse(bytes, &builder, format);
}

Document::~Document() {
    clear_recursively(root_);
}

} // namespace pinion
