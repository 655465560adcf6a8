#include "compiler/options.h"

#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

#include <iomanip>
#include <sstream>

namespace pinion::compiler {
namespace {

using llvm::StringRef;

constexpr StringRef for_clang[] = {"-w",
                                   "-Werror",
                                   "-cl-std=CL1.0",
                                   "-cl-std=CL1.1",
                                   "-cl-std=CL1.2",
                                   "-cl-std=CL2.0",
                                   "-cl-std=CL3.0",
                                   "-cl-fast-relaxed-math",
                                   "-cl-finite-math-only",
                                   "-cl-fp32-correctly-rounded-divide-sqrt",
                                   "-cl-mad-enable",
                                   "-cl-no-signed-zeros",
                                   "-cl-single-precision-constant",
                                   "-cl-unsafe-math-optimizations"};

// Options that are accepted, but change nothing in this compiler.
constexpr StringRef without_effect[] = {"-O1",
                                        "-O2",
                                        "-O3",
                                        "-cl-denorms-are-zero",
                                        "-cl-kernel-arg-info",
                                        "-cl-no-subgroup-ifp",
                                        "-cl-strict-aliasing",
                                        "-cl-uniform-work-group-size"};

} // namespace

void Options::parse(const std::string &text) {
    llvm::BumpPtrAllocator memory;
    llvm::StringSaver saver(memory);
    llvm::SmallVector<const char *> words;
    llvm::cl::TokenizeGNUCommandLine(text, saver, words);

    for (size_t i = 0; i < words.size(); ++i) {
        const StringRef word = words[i];
        if (word.starts_with("-D") || word.starts_with("-U") || word.starts_with("-I")) {
            if (word.size() == 2 && ++i == words.size())
                fail(PI_ERROR_INVALID_BUILD_OPTIONS, "option {} needs a value", word.str());
            frontend.push_back(word.take_front(2).str());
            frontend.push_back(word.size() == 2 ? words[i] : word.drop_front(2).str());
        } else if (llvm::is_contained(for_clang, word)) {
            frontend.push_back(word.str());
        } else if (word == "-cl-opt-disable" || word == "-O0") {
            optimize = false;
        } else if (word == "-g") {
            keep_line_tables = true;
        } else if (!llvm::is_contained(without_effect, word)) {
            fail(PI_ERROR_INVALID_BUILD_OPTIONS, "unknown build option '{}'", word.str());
        }
    }
}

std::string Options::portable_text() const {
    std::vector<std::string> words;
    for (size_t i = 0; i < frontend.size(); ++i) {
        const std::string &word = frontend[i];
        if (word == "-I") {
            ++i;
        } else if (word.find_first_of(" \t\n\"'\\") == std::string::npos) {
            words.push_back(word);
        } else {
            words.emplace_back((std::ostringstream() << std::quoted(word)).str());
        }
    }
    return join(words, " ");
}

} // namespace pinion::compiler
