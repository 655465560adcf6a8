// Chooses among code images, works out their options, and has the plugin compile and link them.
#pragma once

#include "runtime/programs/program.h"

namespace pinion::runtime {

/// One input of a build: a code image, with the constants and options to compile it with.
struct CompileUnit {
    explicit CompileUnit(std::shared_ptr<const CodeImage> from)
        : image(std::move(from)), constants(image->constants()) {}

    std::shared_ptr<const CodeImage> image;
    ConstantValues constants;
    std::string options; // the caller's compile options, which come before the image's own
    Program::Ptr object; // null until the unit has been compiled apart from a link
};

/// A builder remembers no program and never changes, so any threads may share it. Its owner, a
/// ProgramManager or a Session, has the cache.
class ProgramBuilder {
public:
    /// An override that `options` leaves null is read from its environment variable.
    explicit ProgramBuilder(std::shared_ptr<const PluginContext> pi,
                            const pinion_program_manager_options &options = {});

    const PluginContext &pi() const { return *pi_; }

    /// `images`, unless PINION_OVERRIDE_IMAGE names a file to use in their place.
    const CodeImages &with_override(const CodeImages &images) const;
    /// The image that suits the device best, or null if none runs there.
    std::shared_ptr<const CodeImage> select(const CodeImages &images, pi_device device) const;
    /// Throws the reason that `select` found nothing. `kernel` is empty for a whole program.
    [[noreturn]] void fail_to_select(const CodeImages &images, const std::string &kernel,
                                     pi_device device) const;

    // These two give the options as the plugin gets them: the caller's and then the images' own,
    // unless an override replaces both.
    std::string compile_options(const CompileUnit &unit) const;
    std::string link_options(std::span<const CompileUnit> units, const std::string &given) const;

    /// Compiles source or SPIR-V to an object.
    Program::Ptr compile(pi_device device, const CompileUnit &unit) const;
    // These two make an executable. Their `link_options` come from the function of that name.
    Program::Ptr build(pi_device device, const CompileUnit &unit,
                       const std::string &link_options) const;
    Program::Ptr link(pi_device device, const std::vector<Program::Ptr> &objects,
                      const std::string &link_options) const;

private:
    bool can_compile(const CodeImage &image, pi_device device) const;

    const std::shared_ptr<const PluginContext> pi_;
    const bool requires_jit_;
    const CodeImages override_;
    const std::optional<std::string> compile_options_;
    const std::optional<std::string> link_options_;
};

} // namespace pinion::runtime
