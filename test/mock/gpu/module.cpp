// Modules, and their functions and variables.
#include "module.h"

#include "formats/bytes.h"
#include "formats/elf_file.h"

namespace mock {
namespace {

class MachineCode final : public Code {
public:
    explicit MachineCode(std::string_view elf) {
        const pinion::ElfFile file(elf);
        const std::string_view symbols = file.section(".symtab").value_or("");
        const std::string_view names = file.section(".strtab").value_or("");
        for (size_t at = 0; at < symbols.size(); at += sizeof(Elf64_Sym)) {
            const auto symbol = pinion::read_at<Elf64_Sym>(symbols, at);
            if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT ||
                symbol.st_shndx >= file.header().e_shnum)
                continue;
            const auto section = pinion::read_at<Elf64_Shdr>(
                elf, file.header().e_shoff + symbol.st_shndx * sizeof(Elf64_Shdr));
            std::string &contents = variables_[&names[symbol.st_name]];
            if (section.sh_type == SHT_PROGBITS)
                contents = elf.substr(section.sh_offset + symbol.st_value - section.sh_addr,
                                      symbol.st_size);
            contents.resize(symbol.st_size);
        }
    }

    std::span<std::byte> variable(const std::string &name) override {
        return std::as_writable_bytes(std::span(variables_[name]));
    }

    void run(const Dispatch &dispatch) override {
        throw Fault{
            format("kernel '{}' has only machine code, which no mock runs", dispatch.kernel)};
    }

private:
    std::map<std::string, std::string> variables_;
};

std::shared_ptr<Module> module_of(Handle handle) {
    auto module = object<Module>(handle);
    if (module->ordinal != current_ordinal())
        break_rule("a module was used while another device was current", invalid_context);
    if (model.is_hip && module->image.bytes != module->copy_of_bytes)
        break_rule("an image was changed while HIP has it loaded");
    return module;
}

} // namespace

std::string_view endless_from(const void *start) {
    return {static_cast<const char *>(start), PTRDIFF_MAX}; // NOLINT(bugprone-string-constructor)
}

std::string_view elf_at(const void *start) {
    const std::string_view endless = endless_from(start);
    const auto header = pinion::read_at<Elf64_Ehdr>(endless, 0);
    return endless.substr(0, std::max(header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr),
                                      header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr)));
}

std::shared_ptr<Code> code_that_cannot_run(std::string_view elf) {
    return std::make_shared<MachineCode>(elf);
}

Handle load_module(Image image) {
    const auto module = std::make_shared<Module>();
    module->copy_of_bytes = image.bytes;
    for (const auto &[name, kernel] : image.kernels) {
        const auto function = std::make_shared<Function>();
        function->is_owned = false;
        function->module = module.get();
        function->name = name;
        function->kernel = kernel;
        function->max_dynamic_shared_size = model.default_shared_size - kernel.static_shared_size;
        module->functions[name] = add_object(function);
    }
    module->image = std::move(image);
    module->handle = add_object(module);
    return module->handle;
}

void unload_module(Handle handle) {
    const auto module = module_of(handle);
    for (const auto &[name, variable] : module->variables)
        destroy_when_idle(variable);
    destroy_when_idle(handle);
    for (const auto &[name, function] : module->functions)
        remove_object(function);
}

std::vector<Handle> functions_of(Handle module) {
    std::vector<Handle> functions;
    for (const auto &[name, function] : module_of(module)->functions)
        functions.push_back(function);
    return functions;
}

Handle find_function(Handle handle, const char *name) {
    const auto module = module_of(handle);
    require(module->functions.contains(name), not_found);
    return module->functions.at(name);
}

Handle find_variable(Handle handle, const char *name, size_t *size) try {
    const auto module = module_of(handle);
    const std::span<std::byte> bytes = module->image.code->variable(name);
    require(!bytes.empty(), not_found);
    if (!module->variables.contains(name)) {
        const auto memory = std::make_shared<Memory>();
        memory->start = bytes.data();
        memory->size = bytes.size();
        memory->is_owned = false;
        module->variables[name] = add_object(memory, memory->start);
    }
    *size = bytes.size();
    return bytes.data();
} catch (const Fault &fault) {
    report(fault);
}

void report(const Fault &fault) {
    write_text(gpu_mock.last_fault, sizeof gpu_mock.last_fault, fault.text);
    if (fault.breaks_rule)
        break_rule(fault.text, fault.result);
    std::fprintf(stderr, "%s: fault: %s\n", model.name, fault.text.c_str());
    throw fault.result;
}

size_t max_threads_of(const Function &function) {
    const auto by_registers = 65536 / gpu_mock.registers / model.warp_size * model.warp_size;
    return std::min(function.kernel.max_threads, static_cast<size_t>(by_registers));
}

int function_attribute(int attribute, Handle handle) {
    const auto function = object<Function>(handle);
    switch (attribute) {
    case 0: return static_cast<int>(max_threads_of(*function));
    case 1: return static_cast<int>(function->kernel.static_shared_size);
    case 3: return 0;
    case 4: return gpu_mock.registers;
    default: throw invalid_value;
    }
}

} // namespace mock
