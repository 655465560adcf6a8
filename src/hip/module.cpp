// AMD's code objects and Clang's bundles of them, as LLVM's AMDGPUUsage and ClangOffloadBundler
// documents describe them.
#include "formats/amd_families.h"
#include "formats/bytes.h"
#include "formats/document.h"
#include "formats/elf_file.h"
#include "hip/libamdhip.h"

#include <algorithm>

namespace pinion::gpu {
namespace {

constexpr std::string_view bundle_magic = "__CLANG_OFFLOAD_BUNDLE__";

// Such as "gfx90a:xnack+", from the end of "amdgcn-amd-amdhsa--gfx90a:xnack+".
std::string_view processor_in(std::string_view target) {
    return target.substr(std::min(target.find("gfx"), target.size()));
}

bool is_generic(std::string_view target) {
    return target.find("-generic") != std::string_view::npos;
}

// 0 unless the code is for the processor or its family, and each feature that it insists on is
// there. The processor's own code always rates higher.
unsigned rate(std::string_view code_target, std::string_view architecture) {
    constexpr unsigned max_needs = 3; // a processor, sramecc and xnack
    const std::vector<std::string_view> needs = split(code_target, ':');
    std::vector<std::string_view> has = split(architecture, ':');
    if (is_generic(code_target) && !has.empty())
        has.front() = generic_target_of(has.front());
    const auto is_met = [&](std::string_view need) { return std::ranges::count(has, need) != 0; };
    if (needs.empty() || !std::ranges::all_of(needs, is_met))
        return 0;
    return static_cast<unsigned>(needs.size()) + (is_generic(code_target) ? 0 : max_needs);
}

Document metadata_of(std::string_view code) {
    constexpr unsigned machine = 224;
    constexpr unsigned metadata_note = 32;
    const ElfFile file(code);
    if (file.header().e_machine != machine)
        fail(PI_ERROR_INVALID_BINARY, "the ELF file is not an AMD code object");
    if (file.header().e_type != ET_DYN)
        fail(PI_ERROR_INVALID_BINARY,
             "the code object must be linked first: ld.lld -shared does it");
    for (std::string_view notes = file.section(".note").value_or(""); !notes.empty();) {
        const auto note = read_at<Elf64_Nhdr>(notes, 0);
        const size_t start = sizeof note + round_up(note.n_namesz, 4);
        const std::string_view contents = range_of(notes, start, note.n_descsz);
        if (note.n_type == metadata_note)
            return {contents, nlohmann::json::input_format_t::msgpack};
        notes.remove_prefix(std::min(start + round_up(contents.size(), 4), notes.size()));
    }
    fail(PI_ERROR_INVALID_BINARY,
         "the code object has no metadata; it must be of version 4 or later");
}

template <class Read>
auto read_metadata(std::string_view code, Read read) try {
    return read(metadata_of(code).root());
} catch (const nlohmann::json::exception &error) {
    fail(PI_ERROR_INVALID_BINARY, "the code object's metadata is malformed: {}", error.what());
}

// Each code object, with its target.
std::vector<std::pair<std::string, std::string_view>> variants_of(std::string_view binary) {
    if (binary.starts_with(ELFMAG)) {
        const auto target = read_metadata(binary, [](const nlohmann::json &metadata) {
            return metadata.at("amdhsa.target").get<std::string>();
        });
        return {{std::string(processor_in(target)), binary}};
    }
    if (binary.starts_with("CCOB"))
        fail(PI_ERROR_INVALID_BINARY, "the bundle is compressed; build with --no-offload-compress");
    if (!binary.starts_with(bundle_magic))
        fail(PI_ERROR_INVALID_BINARY, "the binary is not an AMD code object or a bundle of them");

    struct Entry {
        uint64_t offset, size, target_size;
    };
    std::vector<std::pair<std::string, std::string_view>> variants;
    size_t at = bundle_magic.size() + sizeof(uint64_t);
    for (auto left = read_at<uint64_t>(binary, bundle_magic.size()); left != 0; --left) {
        const auto entry = read_at<Entry>(binary, at);
        const std::string_view target = range_of(binary, at + sizeof entry, entry.target_size);
        if (!processor_in(target).empty())
            variants.emplace_back(processor_in(target), range_of(binary, entry.offset, entry.size));
        at += sizeof entry + target.size();
    }
    return variants;
}

KernelList kernels_in(const nlohmann::json &metadata) {
    KernelList kernels;
    for (const nlohmann::json &kernel : metadata.at("amdhsa.kernels")) {
        KernelEntry &entry = kernels[kernel.at(".name")];
        entry.required_local_size = kernel.value(".reqd_workgroup_size", Size3{});
        entry.max_group_size = kernel.at(".max_flat_workgroup_size");
        const nlohmann::json none;
        for (const nlohmann::json &parameter : kernel.contains(".args") ? kernel.at(".args") : none)
            if (!parameter.at(".value_kind").get<std::string>().starts_with("hidden_"))
                entry.add_untyped_parameter(parameter.at(".size"));
    }
    return kernels;
}

} // namespace

SelectedCode vendor::select_code(std::string_view binary, const std::string &architecture) {
    SelectedCode best{{}, 0};
    std::string best_target;
    std::vector<std::string> targets;
    for (const auto &[target, code] : variants_of(binary)) {
        targets.push_back(target);
        if (const unsigned rating = rate(target, architecture); rating > best.rating) {
            best = {code, rating};
            best_target = target;
        }
    }
    if (is_generic(best_target) && hip::runtime.release < hip::Release{6, 4})
        fail(PI_ERROR_INVALID_BINARY, "code for {} needs HIP 6.4, but the runtime is HIP {}.{}",
             best_target, hip::runtime.release.first, hip::runtime.release.second);
    if (best.rating == 0)
        fail(PI_ERROR_INVALID_BINARY, "the binary is for {}, but the device is {}",
             targets.empty() ? "no GPU" : join(targets, ", "), architecture);
    const ElfFile whole(best.bytes); // the driver is told no size
    return best;
}

// HIP compiles nothing here, and so has no log.
Handle vendor::load_module(const std::string &code, std::string & /*log*/) {
    return hip::runtime.load_module.get<Handle>(code.data());
}

KernelList vendor::list_kernels(std::string_view code, Handle /*module*/) {
    if (code.empty())
        fail(PI_ERROR_UNSUPPORTED_FEATURE,
             "HIP cannot list a module's kernels; create the program from its code object");
    return read_metadata(code, kernels_in);
}

} // namespace pinion::gpu
