#include "plugin/cached_build.h"

#include "support/build_inputs.h"
#include "support/disk_cache.h"
#include "support/fields.h"
#include "support/log.h"

namespace pinion::plugin {
namespace {

// True if the word was there, between spaces.
bool remove_word(std::string &text, std::string_view word) {
    const size_t size = text.size();
    const auto is_gap = [&](size_t at) {
        return at >= text.size() || std::isspace(static_cast<unsigned char>(text[at]));
    };
    for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1))
        if (is_gap(at - 1) && is_gap(at + word.size()))
            text.erase(at, word.size());
    return text.size() != size;
}

// One build's dealings with the cache. Headers are no part of the key, since only the compiler can
// name them. An entry lists them instead, and counts only while they are unchanged.
class Attempt {
public:
    Attempt(std::string_view step, const Device &device, const Code &code, std::string options,
            std::string &log)
        : options_(std::move(options)), report_{log} {
        if (remove_word(options_, no_cache_option) || code.form == Code::Form::binary)
            return;
        if (cache_.emplace().is_on()) {
            key_ = fields({PINION_VERSION, step, device.build_identity(), options_,
                           std::to_string(static_cast<int>(code.form)), code.bytes});
            for (const auto &[name, text] : code.headers)
                key_ += fields({name, text});
        }
    }

    const std::string &options() const { return options_; }
    BuildReport &report() { return report_; }

    /// Gives `use` what an earlier build made. False if there is none, or if `use` refuses it.
    template <class Use>
    bool reuse(Use use) {
        const std::optional<std::string> entry = key_.empty() ? std::nullopt : cache_->find(key_);
        if (!entry)
            return false;
        try {
            std::string_view rest = *entry;
            if (!BuildInputs::are_unchanged(take_field(rest)))
                return false;
            const std::string_view messages = take_field(rest);
            use(std::string(take_field(rest)));
            report_.log = messages;
            log("cache", "hit");
            return true;
        } catch (const Error &error) {
            report_.log.clear();
            log("cache", "miss: the entry was refused: {}", error.what());
            return false;
        }
    }

    template <class Get>
    void store(Get get_result) {
        if (key_.empty())
            return;
        try {
            if (!report_.inputs)
                fail(PI_ERROR_UNSUPPORTED_FEATURE, "it is not known what the build depends on");
            cache_->store(key_, fields({*report_.inputs, report_.log, get_result()}));
        } catch (const Error &error) {
            log("cache", "not stored: {}", error.what());
        }
    }

private:
    std::string options_;
    BuildReport report_;
    std::optional<DiskCache> cache_;
    std::string key_; // empty if this build goes without the cache
};

} // namespace

std::unique_ptr<Module> cached_build(Context &context, Device &device, const Code &code,
                                     const std::string &options, std::string &log) {
    Attempt attempt("build", device, code, options, log);
    std::unique_ptr<Module> module;
    const auto build = [&](const Code &from) {
        module = context.build(device, from, attempt.options(), attempt.report());
    };
    if (!attempt.reuse(
            [&](std::string binary) { build({Code::Form::binary, std::move(binary)}); })) {
        build(code);
        attempt.store([&] { return module->binary(); });
    }
    return module;
}

std::string cached_compile(Context &context, Device &device, const Code &code,
                           const std::string &options, std::string &log) {
    Attempt attempt("compile", device, code, options, log);
    std::string object;
    if (!attempt.reuse([&](std::string stored) { object = std::move(stored); })) {
        object = context.compile(device, code, attempt.options(), attempt.report());
        attempt.store([&] { return object; });
    }
    return object;
}

} // namespace pinion::plugin
