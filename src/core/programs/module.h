// Code built for one device: what a backend supplies for programs and kernels.
#pragma once

#include "core/objects/device.h"
#include "core/programs/arguments.h"
#include "formats/declarations.h"
#include "formats/image_type.h"

#include <pinion/kernel.h>

#include <map>
#include <memory>
#include <optional>

namespace pinion::core {

/// Notes that came with a binary from another compiler, by names such as "k@reqd_work_group_size".
using Metadata = std::map<std::string, std::string>;

using Headers = std::map<std::string, std::string>;

/// What a program is built from. Specialization constants are written into the SPIR-V.
struct Code {
    enum class Form : uint8_t { source, spirv, binary, objects };

    Form form = Form::source;
    std::string bytes;
    Metadata metadata;
    Headers headers; // embedded headers, for the compile step only
};

/// What a compiler says, whether or not it succeeds.
struct BuildReport {
    std::string &log;
    /// A serialised BuildInputs. With none, the result cannot be cached.
    std::optional<std::string> inputs;
};

using pinion::Declaration;

struct Parameter {
    std::string name;
    std::string type_name;
    std::optional<pinion_parameter_kind> kind; // unknown in code that came with no signature
    size_t size = 0;                           // of a by-value parameter; 0 if unknown
    /// Absent for other parameters, and for an image that a driver knows only by a typedef.
    std::optional<ImageType> image_type = image_type_named(type_name);
    std::optional<Declaration> declaration; // absent where the binary does not say
};

using Signature = std::vector<Parameter>;

/// Gives `parameters` the declarations of a binary's kernel at `index`, if it has them. Returns the
/// kernel's attributes.
inline std::string declare(Signature &parameters, const Declarations &all, size_t index) {
    if (index >= all.kernels.size() || all.kernels[index].parameters.size() != parameters.size())
        return "";
    for (size_t i = 0; i < parameters.size(); ++i)
        parameters[i].declaration = all.kernels[index].parameters[i];
    return all.kernels[index].attributes;
}

struct FunctionProperties {
    Signature parameters;
    size_t max_group_size = 0;
    size_t preferred_multiple = 1;
    Size3 required_local_size{}; // all 0 if any size will do
    size_t local_memory_size = 0;
    size_t private_memory_size = 0;
    Size3 max_local_size{SIZE_MAX, SIZE_MAX, SIZE_MAX}; // where it is less than the device's
    pi_uint32 sub_group_size = 1;
    bool requires_sub_group_size = false;
    /// As in "reqd_work_group_size(8,1,1) vec_type_hint(float4)". Empty unless built from source.
    std::string attributes;
};

/// One kernel's code on one device. Each Kernel has its own, so it may keep state about arguments.
class Function {
public:
    explicit Function(FunctionProperties properties) : properties_(std::move(properties)) {}
    Function(const Function &) = delete;
    virtual ~Function() = default;

    const FunctionProperties &properties() const { return properties_; }

    /// Called as each argument is set, so that the backend can refuse it then by throwing.
    virtual void accept(pi_uint32 /*index*/, const ArgumentView & /*argument*/) {}
    /// The kernel may follow pointers to USM that is not among its arguments.
    virtual void allow_indirect_access() {}
    /// The driver's kernel, or 0.
    virtual pi_native_handle native() { return 0; }

private:
    FunctionProperties properties_;
};

/// A program-scope variable, where the device sees it.
struct Variable {
    std::byte *address;
    size_t size;
    bool is_writable;
};

/// A program built for one device. It outlives its functions.
class Module {
public:
    Module() = default;
    Module(const Module &) = delete;
    virtual ~Module() = default;

    virtual std::vector<std::string> kernel_names() = 0;
    /// `name` is one of `kernel_names`.
    virtual std::unique_ptr<Function> create_function(const std::string &name) = 0;
    /// Nothing if the module has none of that name.
    virtual std::optional<Variable> find_variable(const std::string & /*name*/) {
        fail(PI_ERROR_UNSUPPORTED_FEATURE, "the host cannot reach a program's variables here");
    }
    /// The bytes that its variables in global memory take, or 0 if the code does not say.
    virtual size_t variables_size() { return 0; }
    /// The bytes from which a later program can be created without compiling.
    virtual std::string binary() = 0;
    /// The driver's program, or 0.
    virtual pi_native_handle native() { return 0; }
};

} // namespace pinion::core
