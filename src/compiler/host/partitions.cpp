#include "compiler/host/partitions.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Support/Threading.h>

#include <atomic>
#include <future>

namespace pinion::compiler::host {
namespace {

using namespace llvm;

// Each partition reads all variables again, so it should hold about half a second of work.
constexpr size_t instructions_per_partition = 10000;
constexpr size_t most_pieces = 64;

using Partition = DenseSet<StringRef>; // the names of its functions

// The largest functions come first, so that no thread starts one when the others are nearly done.
std::vector<Partition> cut(const Module &module) {
    std::vector<std::pair<size_t, StringRef>> functions;
    for (const Function &function : module)
        if (!function.isDeclaration())
            functions.emplace_back(function.getInstructionCount(), function.getName());
    sort(functions, std::greater());

    const size_t enough =
        std::max(instructions_per_partition, module.getInstructionCount() / most_pieces);
    std::vector<Partition> partitions;
    size_t filled = enough;
    for (const auto &[size, name] : functions) {
        if (filled >= enough) {
            partitions.emplace_back();
            filled = 0;
        }
        partitions.back().insert(name);
        filled += size;
    }
    return partitions;
}

// Exports internal symbols, since one partition may define what only another uses. The linker makes
// them local again.
void share_between_partitions(Module &module) {
    for (GlobalValue &global : module.global_values()) {
        if (!global.isDiscardableIfUnused())
            continue;
        if (!global.hasName())
            global.setName("pinion.constant");
        global.setLinkage(GlobalValue::ExternalLinkage);
        global.setVisibility(GlobalValue::HiddenVisibility);
    }
}

// Another partition defines the variables, but their initialisers stay visible to the optimiser.
void leave_variables_to_another(Module &module) {
    for (GlobalVariable &variable : make_early_inc_range(module.globals())) {
        if (variable.hasAppendingLinkage())
            variable.eraseFromParent();
        else if (!variable.isDeclaration())
            variable.setLinkage(GlobalValue::AvailableExternallyLinkage);
    }
}

std::unique_ptr<Module> read_piece(LLVMContext &context, StringRef bitcode,
                                   const Partition &partition) {
    std::unique_ptr<Module> module = cantFail(getLazyBitcodeModule({bitcode, "kernels"}, context));
    for (Function &function : *module)
        if (!function.isDeclaration() && !partition.contains(function.getName()))
            function.deleteBody();
    cantFail(module->materializeAll());
    return module;
}

} // namespace

std::vector<std::string>
compile_in_partitions(Module &module, const std::function<std::string(Module &)> &compile) {
    const std::vector<Partition> partitions = cut(module);
    if (partitions.size() < 2)
        return {compile(module)};

    share_between_partitions(module);
    std::string bitcode;
    raw_string_ostream stream(bitcode);
    WriteBitcodeToFile(module, stream);

    std::vector<std::string> objects(partitions.size());
    std::atomic<size_t> next = 0;
    const auto work = [&] {
        for (size_t i = next++; i < partitions.size(); i = next++) {
            LLVMContext context;
            context.setDiagnosticHandlerCallBack(
                module.getContext().getDiagnosticHandlerCallBack());
            const std::unique_ptr<Module> part = read_piece(context, bitcode, partitions[i]);
            if (i != 0)
                leave_variables_to_another(*part);
            objects[i] = compile(*part);
        }
    };
    // Where no thread can be had, the work is done as its result is asked for.
    std::vector<std::future<void>> workers(
        std::min<size_t>(hardware_concurrency().compute_thread_count(), partitions.size()));
    for (std::future<void> &worker : workers)
        worker = std::async(work);
    for (std::future<void> &worker : workers)
        worker.get();
    return objects;
}

} // namespace pinion::compiler::host
