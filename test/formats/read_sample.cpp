// read_sample opencl FILE | cache KEY: prints what is in a file that only one machine can run.
#include "formats/disk_cache.h"
#include "opencl/stored_binary.h"
#include "support/file.h"

#include <iostream>

using namespace pinion;

int main(int argc, char **argv) try {
    if (argc != 3)
        return 2;
    if (std::string_view(argv[1]) == "cache") {
        std::cout << DiskCache().find(argv[2]).value_or("a miss") << '\n';
        return 0;
    }
    const std::string bytes = File::open(argv[2]).contents();
    const opencl::StoredBinary binary = opencl::read_stored_binary(bytes);
    for (const auto &[kernel, parameters] : binary.signatures)
        for (const core::Parameter &parameter : parameters)
            std::cout << format("{}: {} {}, kind {}\n", kernel, parameter.type_name, parameter.name,
                                unsigned{parameter.kind.value()});
    std::cout << binary.driver_binary << '\n';
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
