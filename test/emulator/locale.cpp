// An application whose locale writes 1 234,5.
#include "emulator/host.h"
#include "support/file.h"

extern "C" {
#include "harness.h"
}

#include <unistd.h>

#include <clocale>
#include <fstream>

namespace fs = std::filesystem;

namespace {

fs::path folder;

// For C++'s streams. A locale made by name leaks while LOCPATH is set.
class Spaced final : public std::numpunct<char> {
    char do_thousands_sep() const override { return ' '; }
    std::string do_grouping() const override { return "\3"; }
};

void leave_locale() {
    std::locale::global(std::locale::classic());
    unsetenv("LOCPATH");
    fs::remove_all(folder);
}

// localedef needs no file of the system's for this, but warns of each category that is left out.
void enter_locale() {
    char name[] = "/tmp/pinion-locale-XXXXXX";
    folder = mkdtemp(name);
    at_test_end(leave_locale);
    std::ofstream characters(folder / "characters");
    characters << "<code_set_name> ANSI_X3.4-1968\n<escape_char> /\nCHARMAP\n";
    for (int code = 0; code < 128; ++code) {
        char line[32];
        snprintf(line, sizeof line, "<U%04X> /x%02x\n", code, code);
        characters << line;
    }
    characters << "END CHARMAP\n" << std::flush;
    std::ofstream(folder / "numbers")
        << "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \" \"\ngrouping 3\nEND LC_NUMERIC\n";
    const std::string command =
        "cd " + folder.native() + " && localedef --quiet -c -f ./characters -i ./numbers ./comma";
    assert_in_range(WEXITSTATUS(system(command.c_str())), 0, 1);
    setenv("LOCPATH", name, 1);
    assert_non_null(setlocale(LC_NUMERIC, "comma"));
    std::locale::global(std::locale(std::locale::classic(), new Spaced));
    assert_string_equal(localeconv()->decimal_point, ",");
}

} // namespace

TEST(a_kernel_prints_a_decimal_point_in_any_locale) {
    enter_locale();
    pi_kernel kernel =
        build_kernel("kernel void k(float x) { printf(\"%.1v2hlf %.2e %g %a %#.0f %d\\n\","
                     "(float2)(x, x + 1), x, x, x, 2 * x, 1234567); }",
                     "", "k");
    const float x = 1.5F;
    OK(pi->piKernelSetArg(kernel, 0, sizeof x, &x));
    fflush(stdout);
    const pinion::File saved(dup(STDOUT_FILENO), "keep the output");
    const pinion::File capture = pinion::File::in_memory("capture");
    dup2(capture.descriptor(), STDOUT_FILENO);
    const size_t items = 1;
    pi->piEnqueueKernelLaunch(queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr);
    pi->piQueueFinish(queue);
    dup2(saved.descriptor(), STDOUT_FILENO);
    const std::string text = capture.contents();
    assert_string_equal(text.c_str(), "1.5,2.5 1.50e+00 1.5 0x1.8p+0 3. 1234567\n");

    char own[8];
    snprintf(own, sizeof own, "%.1f", x);
    assert_string_equal(own, "1,5");
}

TEST(a_cgroup_quota_is_read_alike_in_any_locale) {
    enter_locale();
    std::ofstream(folder / "cpu.max") << "250000 100000\n";
    assert_int_equal(pinion::emulator::cgroup_quota("0::/\n", folder).value_or(0), 3);
}
