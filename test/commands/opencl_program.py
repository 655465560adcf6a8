"""A stand-in for an OpenCL program, which prints the platforms and devices that it sees."""

from mocks import ForeignTest

POCL = "libpocl.so.2"
SOURCE = r"""
    #define CL_TARGET_OPENCL_VERSION 300
    #include <CL/cl.h>
    #include <stdio.h>
    int main(void) {
        cl_platform_id platforms[8];
        cl_uint count = 0;
        clGetPlatformIDs(8, platforms, &count);
        for (cl_uint i = 0, devices = 0; i < count; ++i) {
            char name[100];
            clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
            clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 0, NULL, &devices);
            printf("%s: %u\n", name, devices);
        }
    }"""


class OpenClProgramTest(ForeignTest):
    def setUp(self):
        super().setUp()
        self.run_tool("cc", "-xc", "-", "-lOpenCL", "-o", "platforms", stdin=SOURCE)
