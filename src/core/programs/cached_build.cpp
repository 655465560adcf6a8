#include "core/programs/cached_build.h"

#include "core/programs/compiler.h"
#include "core/programs/source_scan.h"
#include "formats/build_inputs.h"
#include "formats/checksum.h"
#include "formats/disk_cache.h"
#include "formats/fields.h"
#include "support/log.h"

namespace pinion::core {
namespace {

constexpr std::string_view create_library_option = "-create-library";

// Removes a space-delimited word from `text`, and returns whether it was there.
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

// As an option, the context's checks are a part of the cache's key.
std::string with_checks(const std::string &options, const Context &context) {
    const Checks checks = context.checks();
    return checks ? format("{}{} {}", Checks::build_option, checks.text(), options) : options;
}

// One build's lookup in the cache, and its store. Included headers cannot be part of the key, since
// only the compiler knows which they are. So an entry lists them, and is a hit only while they are
// unchanged.
class CachedBuild {
public:
    CachedBuild(std::string_view step, const Device &device, const Code &code, std::string options,
                std::string &log)
        : device_(device), code_(code), options_(std::move(options)), report_{log},
          may_reuse_(!remove_word(options_, no_cache_option)) {
        if (!may_reuse_ || code.form == Code::Form::binary)
            return;
        identity_ = device.build_identity();
        if (cache_.emplace().is_on()) {
            key_ = fields({PINION_VERSION, step, identity_, options_,
                           std::to_string(static_cast<int>(code.form)), code.bytes});
            for (const auto &[name, text] : code.headers)
                key_ += fields({name, text});
        }
    }

    const std::string &options() const { return options_; }
    BuildReport &report() { return report_; }
    std::shared_ptr<const Provenance> provenance() const { return provenance_; }

    /// Gives `use` what an earlier build made. False if there is none, or if `use` refuses it.
    template <class Use>
    bool reuse(Use use) {
        const std::optional<std::string> entry = key_.empty() ? std::nullopt : cache_->find(key_);
        if (!entry)
            return false;
        try {
            std::string_view rest = *entry;
            auto stored = std::make_shared<Provenance>(identity_, std::string(take_field(rest)));
            if (!stored->is_current(device_))
                return false;
            const std::string_view messages = take_field(rest);
            use(std::string(take_field(rest)));
            report_.log = messages;
            provenance_ = std::move(stored);
            log("cache", "hit");
            return true;
        } catch (const Error &error) {
            report_.log.clear();
            log("cache", "miss: the entry was refused: {}", error.what());
            return false;
        }
    }

    /// Runs `build`, and finds out what it depended on.
    template <class Build>
    void run(Build build) {
        const bool is_by_driver = device_.compiler_target().empty();
        std::optional<std::string> inputs = "";
        if (is_by_driver && code_.form == Code::Form::source)
            inputs = scan_source(code_, options_);
        // A driver may have a cache of its own, keyed by the source and the options alone. Putting
        // the headers' hash in the options makes that cache miss when a header changes.
        if (inputs && !inputs->empty())
            options_.insert(0, format("-D__PINION_HEADERS__=0x{:.7} ", digest_of(*inputs)));
        build();
        if (!is_by_driver && code_.form != Code::Form::binary)
            inputs = report_.inputs;
        else if (inputs && !BuildInputs::are_unchanged(*inputs))
            // A header changed during the build, so it is unknown which version the driver read.
            inputs.reset();
        if (may_reuse_ && inputs)
            provenance_ = std::make_shared<Provenance>(identity_, std::move(*inputs));
    }

    template <class Get>
    void store(Get get_result) {
        if (key_.empty())
            return;
        try {
            if (!provenance_)
                fail(PI_ERROR_UNSUPPORTED_FEATURE, "it is not known what the build depends on");
            cache_->store(key_, fields({provenance_->inputs, report_.log, get_result()}));
        } catch (const Error &error) {
            log("cache", "not stored: {}", error.what());
        }
    }

private:
    const Device &device_;
    const Code &code_;
    std::string options_;
    BuildReport report_;
    bool may_reuse_;
    std::string identity_;
    std::optional<DiskCache> cache_;
    std::string key_; // empty if this build goes without the cache
    std::shared_ptr<const Provenance> provenance_;
};

} // namespace

bool Provenance::is_current(const Device &device) const {
    if (!identity.empty() && identity != device.build_identity()) {
        log("cache", "miss: the compiler has changed");
        return false;
    }
    return BuildInputs::are_unchanged(inputs);
}

Built<std::unique_ptr<Module>> cached_build(Context &context, Device &device, const Code &code,
                                            const std::string &options, std::string &log) {
    CachedBuild cached("build", device, code, with_checks(options, context), log);
    std::unique_ptr<Module> module;
    const auto build = [&](const Code &from) {
        module = context.build(device, from, cached.options(), cached.report());
    };
    if (!cached.reuse(
            [&](std::string binary) { build({Code::Form::binary, std::move(binary)}); })) {
        cached.run([&] { build(code); });
        cached.store([&] { return module->binary(); });
    }
    return {std::move(module), cached.provenance()};
}

Built<std::string> cached_compile(Context &context, Device &device, const Code &code,
                                  const std::string &options, std::string &log) {
    CachedBuild cached("compile", device, code, with_checks(options, context), log);
    std::string object;
    if (!cached.reuse([&](std::string stored) { object = std::move(stored); })) {
        cached.run(
            [&] { object = context.compile(device, code, cached.options(), cached.report()); });
        cached.store([&] { return object; });
    }
    return {std::move(object), cached.provenance()};
}

void check_library_options(Context &context, Device &device, const Code &objects,
                           std::string options, std::string &log) {
    remove_word(options, create_library_option);
    remove_word(options, "-enable-link-options");
    if (!trimmed(options).empty() && !device.compiler_target().empty() && has_compiler())
        cached_compile(context, device, objects, options, log);
}

bool creates_library(std::string options) {
    return remove_word(options, create_library_option);
}

} // namespace pinion::core
