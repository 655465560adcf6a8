#include "compiler/linker.h"

#include "support/error.h"
#include "support/file.h"

#include <fcntl.h>
#include <lld/Common/Driver.h>
#include <llvm/Object/ArchiveWriter.h>
#include <unistd.h>

LLD_HAS_DRIVER(elf)

namespace pinion::compiler {
namespace {

// The objects go to LLD as one archive, so that any number of them takes one descriptor.
std::unique_ptr<llvm::MemoryBuffer> archive_of(const std::vector<std::string> &objects) {
    std::vector<llvm::NewArchiveMember> members;
    for (const std::string &object : objects)
        members.emplace_back(llvm::MemoryBufferRef(object, "kernels.o"));
    return llvm::cantFail(llvm::writeArchiveToBuffer(members, llvm::SymtabWritingMode::NoSymtab,
                                                     llvm::object::Archive::K_GNU, true, false));
}

} // namespace

std::string link_shared_object(const std::vector<std::string> &objects,
                               const std::vector<std::string> &libraries) {
    const File archive = File::in_memory("kernels.a", archive_of(objects)->getBuffer());
    std::vector<std::string> paths{"--whole-archive", archive.path(), "--no-whole-archive"};
    paths.insert(paths.end(), libraries.begin(), libraries.end());
    std::vector<const char *> arguments{"ld.lld",     "-shared",    "--no-undefined", "--as-needed",
                                        "-Bsymbolic", "--build-id", "--eh-frame-hdr", "--threads=1",
                                        "-o",         "-"};
    // Otherwise a kernel called _init or _fini would be run by the dynamic linker.
    arguments.insert(arguments.end(), {"--init=.none", "--fini=.none"});
    for (const std::string &path : paths)
        arguments.push_back(path.c_str());

    // LLD makes a temporary file beside any output but the standard one, and no folder need be
    // writable. So point that at a file in memory for a moment.
    const File output = File::in_memory("kernels.so");
    const File saved(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "keep the standard output");
    dup2(output.descriptor(), STDOUT_FILENO);
    const lld::Result result =
        lld::lldMain(arguments, llvm::outs(), llvm::errs(), {{lld::Gnu, &lld::elf::link}});
    llvm::outs().flush();
    dup2(saved.descriptor(), STDOUT_FILENO);
    if (result.retCode != 0)
        fail(PI_ERROR_BUILD_PROGRAM_FAILURE, ""); // LLD has said why
    return output.contents();
}

} // namespace pinion::compiler
