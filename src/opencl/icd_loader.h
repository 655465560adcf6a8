// The ICD loader, opened at run time, and helpers for calling it and owning its objects.
#pragma once

#include "core/objects/object.h"

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_ext.h>

#include <vector>

namespace pinion::opencl {

using core::Ref;

/// Throws unless `result` is success. OpenCL's codes are PI's too.
void check(cl_int result, const char *call);

/// A driver's function together with its name, for messages.
template <class Function>
struct Call {
    const char *name;
    Function *raw = nullptr;

    explicit operator bool() const { return raw != nullptr; }

    /// For a function that returns its result code.
    template <class... Args>
    void operator()(Args... arguments) const {
        if (const cl_int result = raw(arguments...); result != CL_SUCCESS)
            check(result, name);
    }

    /// For one that returns what it made, and takes a place for the code last.
    template <class... Args>
    auto make(Args... arguments) const {
        cl_int result = CL_SUCCESS;
        const auto made = raw(arguments..., &result);
        check(result, name);
        return made;
    }

    // For queries. The arguments are those before the size.
    template <class T, class... Args>
    T get(Args... arguments) const {
        T answer{};
        (*this)(arguments..., sizeof answer, static_cast<void *>(&answer), nullptr);
        return answer;
    }

    template <class T, class... Args>
    std::vector<T> list(Args... arguments) const {
        size_t size = 0;
        (*this)(arguments..., size_t{0}, nullptr, &size);
        std::vector<T> answers(size / sizeof(T));
        if (!answers.empty())
            (*this)(arguments..., size, static_cast<void *>(answers.data()), nullptr);
        return answers;
    }

    template <class... Args>
    std::string text(Args... arguments) const {
        std::vector<char> answer = list<char>(arguments...);
        answer.push_back('\0');
        return answer.data();
    }
};

struct IcdLoader {
#define CL_REQUIRED(name) Call<decltype(::name)> name{#name};
#define CL_OPTIONAL CL_REQUIRED
#include "opencl/functions.def"
#undef CL_REQUIRED
#undef CL_OPTIONAL
};

/// Empty until `open_icd_loader` has succeeded, and unchanged from then on.
extern IcdLoader cl;

/// Opens PINION_OPENCL_DRIVER, or else the system's loader, for the life of the process.
void open_icd_loader();

/// One reference to a driver's object.
template <class T, auto retain, auto release>
class Owned {
public:
    Owned() = default;
    /// Takes over a reference.
    explicit Owned(T object) : object_(object) {}
    Owned(Owned &&other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
    Owned &operator=(Owned other) noexcept {
        std::swap(object_, other.object_);
        return *this;
    }
    ~Owned() {
        if (object_)
            (cl.*release).raw(object_);
    }

    /// Adds a reference.
    static Owned share(T object) {
        (cl.*retain)(object);
        return Owned(object);
    }

    /// Retains a client's object and passes it to `wrap`. If `owned`, the client's own reference is
    /// then released, but only once `wrap` has succeeded, so that a failure changes nothing.
    template <class Wrap>
    static auto import(pi_native_handle native, bool owned, Wrap wrap) {
        const auto object = reinterpret_cast<T>(native);
        auto wrapper = wrap(share(object));
        if (wrapper && owned)
            (cl.*release).raw(object);
        return wrapper;
    }

    T get() const { return object_; }
    pi_native_handle native() const { return reinterpret_cast<pi_native_handle>(object_); }

private:
    T object_ = nullptr;
};

using OwnedContext = Owned<cl_context, &IcdLoader::clRetainContext, &IcdLoader::clReleaseContext>;
using OwnedQueue =
    Owned<cl_command_queue, &IcdLoader::clRetainCommandQueue, &IcdLoader::clReleaseCommandQueue>;
using OwnedMem = Owned<cl_mem, &IcdLoader::clRetainMemObject, &IcdLoader::clReleaseMemObject>;
using OwnedSampler = Owned<cl_sampler, &IcdLoader::clRetainSampler, &IcdLoader::clReleaseSampler>;
using OwnedProgram = Owned<cl_program, &IcdLoader::clRetainProgram, &IcdLoader::clReleaseProgram>;
using OwnedKernel = Owned<cl_kernel, &IcdLoader::clRetainKernel, &IcdLoader::clReleaseKernel>;
using OwnedEvent = Owned<cl_event, &IcdLoader::clRetainEvent, &IcdLoader::clReleaseEvent>;

} // namespace pinion::opencl
