#include "compiler/options.h"

#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

#include <iomanip>
#include <sstream>

namespace pinion::compiler {
namespace {

using llvm::StringRef;

constexpr StringRef correct_rounding = "-cl-fp32-correctly-rounded-divide-sqrt";

constexpr StringRef for_clang[] = {"-w",
                                   "-cl-fast-relaxed-math",
                                   "-cl-finite-math-only",
                                   correct_rounding,
                                   "-cl-mad-enable",
                                   "-cl-no-signed-zeros",
                                   "-cl-single-precision-constant",
                                   "-cl-unsafe-math-optimizations"};

constexpr StringRef language_versions[] = {"CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0"};

// Options that are accepted, but change nothing in this compiler.
constexpr StringRef without_effect[] = {"-O1",
                                        "-O2",
                                        "-O3",
                                        "-cl-denorms-are-zero",
                                        "-cl-kernel-arg-info",
                                        "-cl-no-subgroup-ifp",
                                        "-cl-strict-aliasing",
                                        "-cl-uniform-work-group-size"};

// How other vendors' options begin, where they only tune the code or say what to keep of it.
// clang-format off
constexpr StringRef foreign_hints[] = {
    // NVIDIA
    "-cl-nv-", "-nv-",
    // Intel and DPC++
    "-cl-intel-", "-ze-", "-ftarget-", "-igc_opts", "-cl-take-global-address",
    "-cl-poison-unsupported-fp64-kernels", "-cl-fp64-gen-emu", "-gline-tables-only",
    // AMD
    "-cl-amd-", "-fbin-", "-fno-bin-", "-save-temps", "-O4", "-O5",
    // Arm and Qualcomm
    "-cl-arm-", "-fregister-allocation", "-fkernel-vectorizer", "-fkernel-unroller", "-qcom-"};
// clang-format on

bool is_foreign_hint(StringRef word) {
    return llvm::any_of(foreign_hints, [&](StringRef start) { return word.starts_with(start); });
}

std::string language_option(StringRef version) {
    if (!llvm::is_contained(language_versions, version.upper()))
        fail(PI_ERROR_INVALID_BUILD_OPTIONS, "-cl-std is '{}', but must be one of {}",
             version.str(), llvm::join(llvm::ArrayRef(language_versions), ", "));
    return "-cl-std=" + version.upper();
}

[[noreturn]] void refuse_option(StringRef word) {
    if (word == "-create-library")
        fail(PI_ERROR_INVALID_BUILD_OPTIONS, "option {} is only for a link", word.str());
    if (word == "-enable-link-options")
        fail(PI_ERROR_INVALID_BUILD_OPTIONS, "option {} is only for a link with -create-library",
             word.str());
    fail(PI_ERROR_INVALID_BUILD_OPTIONS, "unknown build option '{}'", word.str());
}

} // namespace

void Options::parse(const std::string &text) {
    llvm::BumpPtrAllocator memory;
    llvm::StringSaver saver(memory);
    llvm::SmallVector<const char *> words;
    llvm::cl::TokenizeGNUCommandLine(text, saver, words);

    std::vector<std::string> hints;
    for (size_t i = 0; i < words.size(); ++i) {
        StringRef word = words[i];
        if (word == "-cl-no-signed-zeroes") // as the linker's option was spelled in OpenCL 1.2
            word = "-cl-no-signed-zeros";
        rounds_correctly |= word == correct_rounding;
        if (word.starts_with("-D") || word.starts_with("-U") || word.starts_with("-I")) {
            if (word.size() == 2 && ++i == words.size())
                fail(PI_ERROR_INVALID_BUILD_OPTIONS, "option {} needs a value", word.str());
            frontend.push_back(word.take_front(2).str());
            frontend.push_back(word.size() == 2 ? words[i] : word.drop_front(2).str());
        } else if (llvm::is_contained(for_clang, word) || word.starts_with("-W")) {
            frontend.push_back(word.str());
        } else if (word.consume_front("-cl-std=")) {
            frontend.push_back(language_option(word));
        } else if (word == "-cl-opt-disable" || word == "-O0") {
            optimize = false;
        } else if (word == "-g") {
            keep_line_tables = true;
        } else if (word.consume_front(Checks::build_option)) {
            checks.bits |= Checks::parse(word, PI_ERROR_INVALID_BUILD_OPTIONS).bits;
        } else if (is_foreign_hint(word)) {
            hints.push_back(word.str());
            // Some take a value, as "-cl-nv-maxrregcount 32" does. No option lacks a dash.
            if (i + 1 < words.size() && *words[i + 1] != '-' && !word.contains('='))
                hints.back() += format(" {}", words[++i]);
        } else if (!llvm::is_contained(without_effect, word)) {
            refuse_option(word);
        }
    }
    if (!llvm::is_contained(frontend, "-w"))
        for (const std::string &hint : hints)
            llvm::errs() << "note: option '" << hint
                         << "' is for another compiler, and is ignored\n";
}

std::string Options::portable_text() const {
    std::vector<std::string> words;
    const auto add = [&](const std::string &word) {
        words.push_back(word.find_first_of(" \t\r\n\"'\\") == std::string::npos
                            ? word
                            : (std::ostringstream() << std::quoted(word)).str());
    };
    for (auto option = frontend.begin(); option != frontend.end(); ++option) {
        if (*option == "-I") {
            ++option;
            continue;
        }
        add(*option);
        if (*option == "-D" || *option == "-U")
            add(*++option);
    }
    return join(words, " ");
}

} // namespace pinion::compiler
