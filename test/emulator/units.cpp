// Parts of the emulator that the table does not show.
#include "emulator/host.h"
#include "emulator/tiling.h"

extern "C" {
#include "harness.h"
}

#include <fstream>

namespace fs = std::filesystem;
using namespace pinion::emulator;
using pinion::core::Size3;

TEST(the_tightest_cgroup_quota_counts_in_both_versions) {
    char name[] = "/tmp/pinion-cgroup-XXXXXX";
    const fs::path root = mkdtemp(name);
    const auto write = [&](const fs::path &file, const char *text) {
        fs::create_directories((root / file).parent_path());
        std::ofstream(root / file) << text;
    };
    write("cpu.max", "max 100000\n");
    write("jobs/cpu.max", "250000 100000\n");
    write("jobs/mine/cpu.max", "800000 100000\n");
    write("cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
    write("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    const unsigned quotas[] = {
        cgroup_quota("0::/\n", root).value_or(0), cgroup_quota("0::/jobs/mine\n", root).value_or(0),
        cgroup_quota("3:cpuset:/jobs\n2:cpu,cpuacct:/only/on/the/host\n", root).value_or(0)};
    fs::remove_all(root);
    const unsigned expected[] = {0, 3, 1};
    assert_memory_equal(quotas, expected, sizeof expected);
}

TEST(automatic_groups_have_long_rows_and_leave_work_for_every_thread) {
    assert_true((automatic_group({1 << 20, 1, 1}, 4096, 8, BoxShape()) == Size3{256, 1, 1}));
    assert_true((automatic_group({1920, 1080, 1}, 4096, 8, BoxShape()) == Size3{240, 1, 1}));
    assert_true((automatic_group({16, 1024, 1}, 4096, 8, BoxShape()) == Size3{16, 16, 1}));
    assert_true((automatic_group({64, 1, 1}, 4096, 8, BoxShape()) == Size3{2, 1, 1}));
    assert_true((tile_ignoring_groups({1000003, 1, 1}, 4096, 8, BoxShape()) == Size3{4096, 1, 1}));
}

TEST(boxes_take_the_shape_that_a_kernel_hints_at) {
    const BoxShape columns(PINION_KERNEL_ROWS_ALONG_DIMENSION_1);
    const BoxShape squares(PINION_KERNEL_PREFERS_SQUARES);
    assert_true((automatic_group({1080, 1920, 1}, 4096, 8, columns) == Size3{1, 240, 1}));
    assert_true((largest_tile({2000, 2000, 1}, 4096, columns) == Size3{2, 2000, 1}));
    assert_true((largest_tile({2000, 2000, 1}, 4096, squares) == Size3{16, 256, 1}));
    assert_true((largest_tile({9000, 2, 1}, 4096, squares) == Size3{2048, 2, 1}));
}
