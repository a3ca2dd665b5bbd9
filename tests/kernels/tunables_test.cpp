#include <regex>

#include "core/text.h"
#include "tests/support/program.h"

namespace perfcal::test {
namespace {

using SlowBuiltIns = Program;

TEST_F(SlowBuiltIns, EveryValueOfEveryTunableGivesRightResults) {
    copy(build_folder() / "lib/perfcal/kernels", folder, std::filesystem::copy_options::recursive);
    const std::regex first_value(R"(([A-Z_]+ = \[)(\d+), ([\d, ]+)\])");
    for (int rotation = 1; rotation < 5; ++rotation) {  // the longest list has five
        Words arguments{"calibrate", "--budget", "20s"};
        for (const char* name : {"aligned_copy", "blackscholes", "convolution", "dot", "histogram", "scan",
                                 "sgemm", "sort", "spmv", "stencil", "transpose", "triad"}) {
            const std::string manifest = fmt::format("{0}/{0}.toml", name);
            const std::string before = read_file(folder / manifest);
            const std::string after = std::regex_replace(before, first_value, "$1$3, $2]");
            ASSERT_NE(after, before);
            arguments.push_back(write(manifest, after));
        }
        answer(arguments);
    }
}

}  // namespace
}  // namespace perfcal::test
