// libFuzzer's entry to each parser, which FUZZ_TARGET names. Bad input may only give an error.
#include "fuzz.h"

#include "compiler/options.h"
#include "cuda/binary.h"
#include "formats/build_inputs.h"
#include "formats/checksum.h"
#include "formats/declarations.h"
#include "formats/disk_cache.h"
#include "formats/elf_file.h"
#include "formats/spirv_preparation.h"
#include "support/error.h"

#include <pinion/pinion.h>

#include <fstream>
#include <list>

namespace {

using namespace pinion;

template <class Parse>
void may_refuse(Parse parse) try {
    parse();
} catch (const Error &) { // NOLINT(bugprone-empty-catch)
}

// A checksum would keep nearly every input from the parser behind it.
std::string with_new_checksum(std::string bytes) {
    if (bytes.size() >= checksum_size && bytes.ends_with("PNSEAL01")) {
        bytes.resize(bytes.size() - checksum_size);
        append_checksum(bytes);
    }
    return bytes;
}

struct Devices {
    Devices() {
        const pinion_device_manager_options options{.size = sizeof options, .config = ""};
        pinion_device_manager_create(&options, &manager);
        for (size_t i = 0; const auto *info = pinion_device_manager_get_info(manager, i); ++i) {
            const pinion_choice choice{.size = sizeof choice, .selector = info->id};
            pinion_choose(manager, &choice, &opened.emplace_back());
        }
    }
    ~Devices() {
        std::ranges::for_each(opened, pinion_close);
        pinion_device_manager_release(manager);
    }

    pinion_device_manager *manager = nullptr;
    std::vector<pinion_device *> opened;
};

const Devices &devices() {
    static const Devices all;
    return all;
}

void binaries(const std::string &input) {
    const std::string bytes = with_new_checksum(input);
    for (pinion_device *device : devices().opened) {
        const pinion_device_info &info = *pinion_device_get_info(device);
        const auto *start = reinterpret_cast<const unsigned char *>(bytes.data());
        const size_t size = bytes.size();
        if (pi_program program = nullptr;
            info.plugin->pi->piProgramCreateWithBinary(pinion_device_get_context(device), 1,
                                                       &info.handle, &size, &start, 0, nullptr,
                                                       nullptr, &program) == PI_SUCCESS)
            info.plugin->pi->piProgramRelease(program);
    }
    may_refuse([&] { std::ranges::for_each(cuda::variants_of(input), cuda::kernels_of); });
    may_refuse([&] { gpu::read_manifest(input); });
    if (pinion_module *module = nullptr;
        pinion_register_code(nullptr, bytes.data(), bytes.size(), nullptr, &module) == PI_SUCCESS)
        pinion_unregister(module);
}

// What a program says of itself, which is read only when the program is loaded. The samples are
// whole programs, so the sections are also taken out of the input.
void sections(const std::string &input) {
    const auto parse = [](std::string_view bytes) {
        may_refuse([&] {
            const std::string text = Declarations::read(bytes).serialized();
            fuzz::require(Declarations::read(text).serialized() == text, "declarations read back");
        });
        may_refuse([&] {
            const CheckPlan plan = CheckPlan::read(bytes);
            for (const auto &[name, kernel] : plan.kernels)
                for (const CheckPlan::Site &site : kernel.sites) // as a report does
                    for (uint32_t at = site.location; at != CheckPlan::none;)
                        at = plan.locations.at(at).caller;
        });
    };
    parse(input);
    may_refuse([&] {
        for (const char *name : {Declarations::section, CheckPlan::section})
            parse(ElfFile(input).section(name).value_or(""));
    });
}

// A pack keeps its options as text, which must mean the same when it is read again.
void options(const std::string &input) {
    compiler::Options first, second;
    may_refuse([&] { first.parse("-w " + fuzz::options_from(input)); });
    second.parse(first.portable_text());
    fuzz::require(second.portable_text() == first.portable_text(), "portable options read back");
}

void descriptors(const std::string &input) {
    FuzzedDataProvider data = fuzz::provider_of(input);
    std::list<std::string> texts;
    const auto text = [&] { return texts.emplace_back(data.ConsumeRandomLengthString(64)).data(); };
    const auto few = [&] { return data.ConsumeIntegralInRange<size_t>(0, 3); };
    std::vector<_pi_device_binary_property_set_struct> sets;
    std::list<std::vector<_pi_device_binary_property_struct>> lists;
    for (const char *name :
         {__SYCL_PI_PROPERTY_SET_SPEC_CONST_MAP,
          __SYCL_PI_PROPERTY_SET_SPEC_CONST_DEFAULT_VALUES_MAP,
          __SYCL_PI_PROPERTY_SET_KERNEL_PARAM_OPT_INFO, __SYCL_PI_PROPERTY_SET_DEVICELIB_REQ_MASK,
          __SYCL_PI_PROPERTY_SET_PROGRAM_METADATA, __SYCL_PI_PROPERTY_SET_SYCL_ASSERT_USED,
          __SYCL_PI_PROPERTY_SET_SYCL_EXPORTED_SYMBOLS}) {
        auto &list = lists.emplace_back(few());
        for (auto &property : list)
            property = {text(), text(), static_cast<uint32_t>(few()), texts.back().size()};
        sets.push_back({const_cast<char *>(name), list.data(), list.data() + list.size()});
    }
    std::vector<_pi_offload_entry_struct> entries(few());
    for (auto &entry : entries)
        entry.name = text();
    const std::vector<uint8_t> code = data.ConsumeBytes<uint8_t>(64);
    pi_device_binary_struct image{2,
                                  PI_DEVICE_BINARY_OFFLOAD_KIND_SYCL,
                                  static_cast<uint8_t>(few()),
                                  text(),
                                  text(),
                                  text(),
                                  nullptr,
                                  nullptr,
                                  code.data(),
                                  code.data() + code.size(),
                                  entries.data(),
                                  entries.data() + entries.size(),
                                  sets.data(),
                                  sets.data() + sets.size()};
    const pi_device_binaries_struct all{1, 1, &image};
    if (pinion_module *module = nullptr;
        pinion_register_binaries(nullptr, &all, &module) == PI_SUCCESS)
        pinion_unregister(module);
}

void spirv_modules(const std::string &input) {
    may_refuse([&] { spirv::prepare(input); });
    may_refuse([&] {
        spirv::Module module(input);
        module.kernel_names();
        for (const spirv::Constant &constant : module.constants())
            module.specialize(constant.id, constant.value);
    });
}

// Checkpoints and cache entries.
void files(const std::string &input) {
    const DiskCache cache;
    const std::string path = cache.folder() / (digest_of("key") + ".pinion");
    std::ofstream(path) << with_new_checksum(input);
    cache.find("key");
    may_refuse([&] { BuildInputs::are_unchanged(input); });
    if (pinion_checkpoint *checkpoint = nullptr;
        pinion_checkpoint_open(path.c_str(), &checkpoint) == PI_SUCCESS)
        pinion_checkpoint_close(checkpoint);
}

// Selectors, priority lists and the settings file.
void choices(const std::string &input) {
    size_t count = 0;
    pinion_device_manager_find(devices().manager, input.c_str(), 0, nullptr, &count);
    pinion_device_manager_set_list(devices().manager, "list", input.c_str());
    if (pinion_device *device = nullptr;
        pinion_acquire(devices().manager, "list", 0, &device) == PI_SUCCESS)
        pinion_close(device);
    const pinion_device_manager_options options{
        .size = sizeof options, .plugins = "none", .config = "", .settings = input.c_str()};
    if (pinion_device_manager *manager = nullptr;
        pinion_device_manager_create(&options, &manager) == PI_SUCCESS)
        pinion_device_manager_release(manager);
}

} // namespace

std::string pinion::fuzz::options_from(const std::string &input) {
    // clang-format off
    constexpr const char *words[] = {
        " ", "\"", "'", "\\", "\r\n", "=", ",", "N", " -D", " -U", " -I", " -W", " -Werror", " -w", " -g",
        " -O0", " -cl-std=", "CL1.1", "CL3.0", " -cl-opt-disable", " -cl-fast-relaxed-math",
        " -cl-denorms-are-zero", " -cl-nv-maxrregcount", " -ftarget-", " -create-library",
        " -enable-link-options", " -pinion-no-cache", " -pinion-check=", "bounds", "all"};
    // clang-format on
    std::string text;
    for (const char byte : input) {
        const size_t index = static_cast<unsigned char>(byte) ^ 0x80U;
        text += index < 4 * std::size(words) ? words[index / 4] : std::string(byte != 0, byte);
    }
    return text;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const auto target = std::map<std::string_view, void (*)(const std::string &)>{
        {"binaries", binaries},       {"sections", sections},           {"options", options},
        {"builds", fuzz::builds},     {"properties", fuzz::properties}, {"images", fuzz::images},
        {"descriptors", descriptors}, {"spirv", spirv_modules},         {"files", files},
        {"choices", choices}}.at(std::getenv("FUZZ_TARGET"));
    target(std::string(reinterpret_cast<const char *>(data), size));
    return 0;
}
