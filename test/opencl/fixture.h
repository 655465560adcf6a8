// What the tests over the OpenCL mock share.
#ifndef PINION_TEST_OPENCL_FIXTURE_H
#define PINION_TEST_OPENCL_FIXTURE_H

#include "harness.h"
#include "opencl_mock.h"

static const MockPlatform modern = {"OpenCL 3.0 mock", .has_intel_usm = true};

static void restore_and_check_for_leaks(void) {
    const int leaked = opencl_mock.live_objects;
    opencl_mock = (OpenClMock){.platforms = {modern}};
    restart_plugin();
    assert_int_equal(leaked, 0);
}

#define MOCK_TEST(name)                           \
    static void body_of_##name(void);             \
    TEST(name) {                                  \
        at_test_end(restore_and_check_for_leaks); \
        body_of_##name();                         \
    }                                             \
    static void body_of_##name(void)

static void use_platforms(MockPlatform first, MockPlatform second) {
    opencl_mock.platforms[0] = first;
    opencl_mock.platforms[1] = second;
    restart_plugin();
}

#endif
