#include "compiler/tool/compilation.h"

#include "compiler/frontend/objects.h"
#include "compiler/frontend/source_reader.h"
#include "compiler/frontend/spirv_reader.h"
#include "compiler/lowering/lowering.h"
#include "formats/object_code.h"
#include "formats/pack.h"
#include "formats/spirv.h"
#include "support/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace pinion::compiler {
namespace {

std::unique_ptr<Target> make_target(const std::string &name) {
    for (const auto make : {make_host_target, make_nvidia_target, make_amd_target})
        if (auto target = make(name))
            return target;
    fail(PI_ERROR_INVALID_BUILD_OPTIONS, "unknown target '{}'; see --help", name);
}

// LLVM's own handler exits on an error, and warns of each loop that it could not vectorise.
void report_errors(const llvm::DiagnosticInfo *diagnostic, void * /*unused*/) {
    if (diagnostic->getSeverity() != llvm::DS_Error)
        return;
    llvm::DiagnosticPrinterRawOStream printer(llvm::errs() << "error: ");
    diagnostic->print(printer);
    llvm::errs() << '\n';
}

// The inputs as one module of IR for SPIR.
class Program {
public:
    Program(const std::vector<Input> &inputs, const Options &options) : options_(options) {
        context_.setDiagnosticHandlerCallBack(report_errors);
        for (const auto &[name, bytes] : inputs) {
            if (is_object_code(bytes))
                for (const std::string_view code : read_objects(bytes, ObjectCode::bitcode))
                    link_into(module_, read_bitcode(context_, code, "an object"));
            else if (spirv::is_module(bytes))
                link_into(module_, translate_spirv(context_, bytes, options));
            else
                link_into(module_, parse_source(context_, name, bytes, options, &included_));
        }
        if (!module_)
            fail(PI_ERROR_BUILD_PROGRAM_FAILURE, "there is nothing to link");
        share_options(*module_, options_);
    }

    const llvm::Module &module() const { return *module_; }
    /// The last header of the user's that was included, or empty.
    const std::string &included() const { return included_; }

    /// Works on a copy of the module, except for the last target.
    std::string emit(Target &target, bool is_last) {
        const std::vector<Signature> kernels = read_signatures(*module_);
        const Declarations declarations = read_declarations(*module_);
        const auto copy = is_last ? std::move(module_) : llvm::CloneModule(*module_);
        lower(*copy, kernels, target, options_);
        return target.emit(*copy, kernels, declarations, options_);
    }

private:
    Options options_;
    llvm::LLVMContext context_;
    std::unique_ptr<llvm::Module> module_;
    std::string included_;
};

} // namespace

std::string make_object(const std::vector<Input> &inputs, const Options &options) {
    return write_object(Program(inputs, options).module());
}

std::string make_binary(const std::vector<Input> &inputs, const std::string &target,
                        const Options &options) {
    const std::unique_ptr<Target> layer = make_target(target);
    return Program(inputs, options).emit(*layer, true);
}

std::string make_pack(const std::vector<Input> &inputs, const std::vector<std::string> &targets,
                      const Options &options) {
    Program program(inputs, options);
    Pack pack;
    for (const Signature &kernel : read_signatures(program.module()))
        pack.kernels.push_back(kernel.name);
    for (const std::string &target : targets) {
        if (target != Pack::source_target) {
            pack.members.push_back({target, "", program.emit(*make_target(target), false)});
            continue;
        }
        if (inputs.size() != 1 || is_object_code(inputs[0].bytes))
            fail(PI_ERROR_INVALID_BUILD_OPTIONS,
                 "target 'source' takes one file of OpenCL C or SPIR-V");
        if (!program.included().empty())
            fail(PI_ERROR_INVALID_BUILD_OPTIONS,
                 "target 'source' packs only the input, but that includes {}", program.included());
        pack.members.push_back({target, options.portable_text(), inputs[0].bytes});
    }
    return pack.serialized();
}

std::string as_c_array(const std::string &name, std::string_view bytes) {
    const auto is_in_name = [](char c) { return llvm::isAlnum(c) || c == '_'; };
    if (llvm::isDigit(name.front()) || !llvm::all_of(name, is_in_name))
        fail(PI_ERROR_INVALID_BUILD_OPTIONS, "'{}' is not a name in C", name);
    std::string text = format("/* Made by pinion-cc, for pinion_register_code. */\n"
                              "#include <stddef.h>\n\n"
                              "#ifdef __cplusplus\nextern \"C\" {{\n#endif\n"
                              "extern const unsigned char {0}[];\n"
                              "extern const size_t {0}_size;\n"
                              "#ifdef __cplusplus\n}}\n#endif\n\n"
                              "const size_t {0}_size = {1};\n"
                              "const unsigned char {0}[] = {{",
                              name, bytes.size());
    for (size_t i = 0; i < bytes.size(); ++i)
        text += format("{}{},", i % 24 == 0 ? "\n" : "", static_cast<unsigned char>(bytes[i]));
    return text + "\n};\n";
}

} // namespace pinion::compiler
