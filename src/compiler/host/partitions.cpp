#include "compiler/host/partitions.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Support/Threading.h>

#include <atomic>
#include <future>

namespace pinion::compiler::host {
namespace {

using namespace llvm;

// A piece reads every variable again, so it should be worth about half a second.
constexpr size_t instructions_per_piece = 10000;
constexpr size_t most_pieces = 64;

using Piece = DenseSet<StringRef>; // the names of its functions

// The largest functions come first, so that no thread starts one when the others are nearly done.
std::vector<Piece> cut(const Module &module) {
    std::vector<std::pair<size_t, StringRef>> functions;
    for (const Function &function : module)
        if (!function.isDeclaration())
            functions.emplace_back(function.getInstructionCount(), function.getName());
    sort(functions, std::greater());

    const size_t enough =
        std::max(instructions_per_piece, module.getInstructionCount() / most_pieces);
    std::vector<Piece> pieces;
    size_t filled = enough;
    for (const auto &[size, name] : functions) {
        if (filled >= enough) {
            pieces.emplace_back();
            filled = 0;
        }
        pieces.back().insert(name);
        filled += size;
    }
    return pieces;
}

// A piece must keep what only another one uses. The linker makes them local again.
void share_between_pieces(Module &module) {
    for (GlobalValue &global : module.global_values()) {
        if (!global.isDiscardableIfUnused())
            continue;
        if (!global.hasName())
            global.setName("pinion.constant");
        global.setLinkage(GlobalValue::ExternalLinkage);
        global.setVisibility(GlobalValue::HiddenVisibility);
    }
}

// Their values stay in sight, for the optimiser.
void leave_variables_to_another(Module &module) {
    for (GlobalVariable &variable : make_early_inc_range(module.globals())) {
        if (variable.hasAppendingLinkage())
            variable.eraseFromParent();
        else if (!variable.isDeclaration())
            variable.setLinkage(GlobalValue::AvailableExternallyLinkage);
    }
}

std::unique_ptr<Module> read_piece(LLVMContext &context, StringRef bitcode, const Piece &piece) {
    std::unique_ptr<Module> module = cantFail(getLazyBitcodeModule({bitcode, "kernels"}, context));
    for (Function &function : *module)
        if (!function.isDeclaration() && !piece.contains(function.getName()))
            function.deleteBody();
    cantFail(module->materializeAll());
    return module;
}

} // namespace

std::vector<std::string> compile_in_pieces(Module &module,
                                           const std::function<std::string(Module &)> &compile) {
    const std::vector<Piece> pieces = cut(module);
    if (pieces.size() < 2)
        return {compile(module)};

    share_between_pieces(module);
    std::string bitcode;
    raw_string_ostream stream(bitcode);
    WriteBitcodeToFile(module, stream);

    std::vector<std::string> objects(pieces.size());
    std::atomic<size_t> next = 0;
    const auto work = [&] {
        for (size_t i = next++; i < pieces.size(); i = next++) {
            LLVMContext context;
            context.setDiagnosticHandlerCallBack(
                module.getContext().getDiagnosticHandlerCallBack());
            const std::unique_ptr<Module> part = read_piece(context, bitcode, pieces[i]);
            if (i != 0)
                leave_variables_to_another(*part);
            objects[i] = compile(*part);
        }
    };
    // Where no thread can be had, the work is done as its result is asked for.
    std::vector<std::future<void>> workers(
        std::min<size_t>(hardware_concurrency().compute_thread_count(), pieces.size()));
    for (std::future<void> &worker : workers)
        worker = std::async(work);
    for (std::future<void> &worker : workers)
        worker.get();
    return objects;
}

} // namespace pinion::compiler::host
