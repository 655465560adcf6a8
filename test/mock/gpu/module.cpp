// Modules, and their functions and variables.
#include "module.h"

#include "support/bytes.h"
#include "support/elf_file.h"
#include "twin.h"

namespace mock {
namespace {

// It is the twin's own if it has one, so that the kernels see what the client copies there.
Handle place_variable(const Module &module, const std::string &name, const std::string &contents) {
    auto *in_twin = module.twin ? module.twin->find<std::byte>(name.c_str()) : nullptr;
    const auto memory = std::make_shared<Memory>();
    if (!in_twin) {
        memory->host_block = {std::malloc(contents.size()), std::free};
        contents.copy(static_cast<char *>(memory->host_block.get()), contents.size());
    }
    memory->start = in_twin ? in_twin : static_cast<std::byte *>(memory->host_block.get());
    memory->size = contents.size();
    memory->is_owned = false;
    return add_object(memory, memory->start);
}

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

std::map<std::string, std::string> variables_in_elf(std::string_view elf) {
    const pinion::ElfFile file(elf);
    const std::string_view symbols = file.section(".symtab").value_or("");
    const std::string_view names = file.section(".strtab").value_or("");
    std::map<std::string, std::string> variables;
    for (size_t at = 0; at < symbols.size(); at += sizeof(Elf64_Sym)) {
        const auto symbol = pinion::read_at<Elf64_Sym>(symbols, at);
        if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_shndx >= file.header().e_shnum)
            continue;
        const auto section = pinion::read_at<Elf64_Shdr>(
            elf, file.header().e_shoff + symbol.st_shndx * sizeof(Elf64_Shdr));
        std::string &contents = variables[&names[symbol.st_name]];
        if (section.sh_type == SHT_PROGBITS)
            contents =
                elf.substr(section.sh_offset + symbol.st_value - section.sh_addr, symbol.st_size);
        contents.resize(symbol.st_size);
    }
    return variables;
}

Handle load_module(Image image) {
    const auto module = std::make_shared<Module>();
    module->copy_of_bytes = image.bytes;
    if (const std::string path = twin_path(image.bytes); std::filesystem::exists(path))
        module->twin = pinion::SharedLibrary::private_copy(pinion::File::open(path).contents(), "");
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

Handle find_variable(Handle handle, const char *name, size_t *size) {
    const auto module = module_of(handle);
    require(module->image.variables.contains(name), not_found);
    const std::string &contents = module->image.variables.at(name);
    if (!module->variables.contains(name))
        module->variables[name] = place_variable(*module, name, contents);
    *size = contents.size();
    return module->variables.at(name);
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
