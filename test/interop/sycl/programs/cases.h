// What the SYCL programs share. Each runs its cases on the default device, and prints how each
// went. With names on the command line it runs only those, and it leaves out any that follow a
// minus sign.
#pragma once

#include <sycl/sycl.hpp>

#include <algorithm>
#include <iostream>
#include <map>
#include <numeric>
#include <set>

inline std::map<std::string, void (*)(sycl::queue &)> cases;

#define CASE(name)                                                    \
    static void name(sycl::queue &queue);                             \
    static const bool has_##name = cases.emplace(#name, name).second; \
    static void name(sycl::queue &queue)

#define CHECK(...)          \
    ((__VA_ARGS__) ? void() \
                   : throw std::runtime_error(std::to_string(__LINE__) + ": " #__VA_ARGS__))

struct Lacks {
    std::string what;
};

#define NEEDS(what) (queue.get_device().has(sycl::aspect::what) ? void() : throw Lacks{#what})

// Zeroed shared memory that kernels can capture by value. The case's queue frees it at the end.
inline std::vector<void *> allocations;

template <class T>
T *shared(sycl::queue &queue, size_t count = 1) {
    T *memory = sycl::malloc_shared<T>(count, queue);
    CHECK(memory != nullptr);
    allocations.push_back(memory);
    std::fill_n(reinterpret_cast<char *>(memory), count * sizeof(T), 0);
    return memory;
}

// Whether each element is what a function of its index gives.
template <class Values, class Function>
bool each_is(const Values &values, size_t count, Function wanted) {
    for (size_t i = 0; i < count; ++i) {
        if (values[i] != static_cast<std::decay_t<decltype(values[i])>>(wanted(i))) {
            std::cerr << "element " << i << " is " << +values[i] << ", not " << +wanted(i) << '\n';
            return false;
        }
    }
    return true;
}

template <class Function>
bool throws(sycl::errc code, Function function) try {
    function();
    return false;
} catch (const sycl::exception &error) {
    return error.code() == code;
}

int main(int argc, char **argv) {
    const std::set<std::string> words(argv + 1, argv + argc);
    const bool runs_all =
        std::all_of(argv + 1, argv + argc, [](char *word) { return *word == '-'; });
    sycl::queue queue;
    int status = 0;
    for (const auto &[name, run] : cases) {
        if (runs_all ? words.count('-' + name) != 0 : words.count(name) == 0)
            continue;
        try {
            run(queue);
            queue.wait_and_throw();
            std::cout << name << ": passed" << std::endl;
        } catch (const Lacks &lacks) {
            std::cout << name << ": skipped for want of " << lacks.what << std::endl;
        } catch (const std::exception &error) {
            std::cout << name << ": failed: " << error.what() << std::endl;
            status = 1;
        }
        for (void *memory : std::exchange(allocations, {}))
            sycl::free(memory, queue);
    }
    return status;
}
