#include "executor/ptx/program.h"

#include "executor/ptx/decoder.h"

namespace mock::ptx {
namespace {

class Program final : public Code {
public:
    Program(std::string text, unsigned compute_capability)
        : outline_(std::move(text), compute_capability) {
        for (const auto &[name, function] : outline_.functions) {
            if (!function.kernel || !function.body)
                continue;
            const Executable &decoded = executables_[name] = decode_kernel(outline_, name);
            Kernel &kernel = kernels[std::string(name)] = *function.kernel;
            kernel.static_shared_size = decoded.layout.size_for(Owner::block);
            if (kernel.static_shared_size > model.default_shared_size)
                function.body->fail(format("Entry function '{}' uses too much shared data", name));
        }
    }

    std::span<std::byte> variable(const std::string &name) override {
        const auto found = outline_.variables.find(name);
        return found == outline_.variables.end() ? std::span<std::byte>() : found->second.bytes;
    }

    void run(const Dispatch &dispatch) override {
        Launch(executables_.at(dispatch.kernel), dispatch).run();
    }

    std::map<std::string, Kernel> kernels;

private:
    Outline outline_;
    std::map<std::string_view, Executable> executables_;
};

} // namespace

Image load(std::string text, unsigned compute_capability, std::string &log) try {
    const auto program = std::make_shared<Program>(std::move(text), compute_capability);
    return {{}, program->kernels, program};
} catch (const SyntaxError &error) {
    log = format("ptxas application ptx input, line {}; fatal: {}", error.line, error.text);
    throw error.result;
} catch (const Fault &fault) {
    log = "ptxas fatal: " + fault.text;
    throw invalid_ptx;
}

} // namespace mock::ptx
