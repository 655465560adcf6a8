#include "compiler/inputs.h"

#include "formats/checksum.h"
#include "support/file.h"

#include <link.h>

#include <filesystem>

namespace pinion::compiler {
namespace {

using namespace llvm;

class Recorder final : public vfs::ProxyFileSystem {
public:
    Recorder() : ProxyFileSystem(vfs::getRealFileSystem()) {}

    ErrorOr<vfs::Status> status(const Twine &path) override {
        inputs.add_searched(path.str());
        return ProxyFileSystem::status(path);
    }

    // Clang is given the very bytes that are recorded, even if the file changes meanwhile.
    ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine &path) override {
        inputs.add_searched(path.str());
        auto file = ProxyFileSystem::openFileForRead(path);
        if (!file)
            return file;
        const ErrorOr<vfs::Status> status = (*file)->status();
        if (!status || !status->isRegularFile()) {
            inputs.is_repeatable &= status && status->isDirectory();
            return file;
        }
        auto contents = (*file)->getBuffer(path, -1, true, true);
        if (!contents)
            return contents.getError();
        inputs.add_read(path.str(), (*contents)->getBuffer());
        return std::make_unique<Snapshot>(*status, std::move(*contents));
    }

private:
    class Snapshot final : public vfs::File {
    public:
        Snapshot(const vfs::Status &status, std::unique_ptr<MemoryBuffer> contents)
            : status_(vfs::Status::copyWithNewSize(status, contents->getBufferSize())),
              contents_(std::move(contents)) {}

        ErrorOr<vfs::Status> status() override { return status_; }
        ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &name, int64_t, bool,
                                                         bool) override {
            return MemoryBuffer::getMemBufferCopy(contents_->getBuffer(), name);
        }
        std::error_code close() override { return {}; }

    private:
        vfs::Status status_;
        std::unique_ptr<MemoryBuffer> contents_;
    };
};

} // namespace

IntrusiveRefCntPtr<vfs::FileSystem> recording_file_system() {
    return makeIntrusiveRefCnt<Recorder>();
}

void report_inputs() {
    if (!inputs.is_repeatable)
        return;
    inputs.add_tool(std::filesystem::canonical("/proc/self/exe"));
    dl_iterate_phdr(
        [](dl_phdr_info *library, size_t, void *) {
            const StringRef path = library->dlpi_name;
            if (path.contains("libLLVM") || path.contains("libclang"))
                inputs.add_tool(path.str());
            return 0;
        },
        nullptr);
    std::string list = inputs.serialized();
    append_checksum(list);
    File(report_descriptor, "write the report").write(list);
}

} // namespace pinion::compiler
