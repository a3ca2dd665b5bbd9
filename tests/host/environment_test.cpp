#include "host/environment.h"

#include "tests/support/sandbox.h"

namespace perfcal::test {
namespace {

using Programs = Sandbox;

TEST_F(Programs, AreFoundAsTheShellFindsThem) {
    const auto runnable = write("third/tool", "");
    permissions(runnable, std::filesystem::perms::owner_all);
    write("first/tool", "");
    write("second/tool/file", "");

    const std::string before = environment_variables().at("PATH");
    setenv("PATH", fmt::format("{0}/first:{0}/second:{0}/third", folder.string()).c_str(), 1);
    EXPECT_EQ(find_program("tool"), runnable);
    EXPECT_EQ(find_program(runnable), runnable);
    EXPECT_TRUE(find_program("./tool").empty()) << "a name with a slash is not looked for on PATH";
    setenv("PATH", before.c_str(), 1);
}

}  // namespace
}  // namespace perfcal::test
