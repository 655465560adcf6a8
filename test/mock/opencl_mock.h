// A mock OpenCL driver, for what real ones will not do on request. It stands in for the ICD loader,
// keeps buffers in host memory, does commands at once, and runs no kernel. It aborts on a broken
// rule, such as using a released object or calling a function that the platform is too old for.
#ifndef PINION_TEST_OPENCL_MOCK_H
#define PINION_TEST_OPENCL_MOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *version; // null if there is no such platform
    bool has_no_device;
    bool has_intel_usm;
    int usm_allocations;
    char uuid[16];
    uint32_t pci_bus; // 0 if it does not tell
    bool is_lost;
    const char *extensions; // in place of those that the other fields imply
    bool has_sub_groups;    // of 16 work-items
    bool takes_spirv;       // but aborts if it is given any
    bool has_svm;
    bool refuses_empty_svm_list;
} MockPlatform;

typedef struct {
    MockPlatform platforms[2];
    int calls_until_failure; // that call fails with CL_OUT_OF_RESOURCES; 0 for never
    int event_status;        // what new events end with
    size_t lazy_memory;      // a transfer fails if all live buffers take more; 0 for never
    _Atomic bool
        needs_waiter; // no event ends until a thread waits in the driver, which clears this
    _Atomic int live_objects;
    int events_created;
    uintptr_t arguments[2]; // of the latest launch
    size_t svm_pointers;    // how many its kernel had been told of
} OpenClMock;

extern OpenClMock opencl_mock;

int opencl_mock_references(uintptr_t object);

#endif
