#include "core/compiler_options.h"

#include "host/fingerprint.h"
#include "tests/support/sandbox.h"

namespace perfcal::test {
namespace {

using CompilerOptions = Sandbox;
using Fingerprint = Sandbox;

TEST_F(CompilerOptions, EverySpellingComesToOne) {
    const std::string root = folder.string() + "/";
    write("libx.a", "");
    const std::vector<std::pair<Words, Words>> cases{
        {{"-I", "my inc"}, {"-I" + root + "my inc"}},
        {{"-I inc", "--include-path=/opt/inc"}, {"-I" + root + "inc", "-I/opt/inc"}},
        {{"-O2 -ffast-math -isystem inc"}, {"-O2", "-ffast-math", "-isystem" + root + "inc"}},
        {{"-L", "lib", "-l", "x", "libx.a"}, {"-L" + root + "lib", "-lx", root + "libx.a"}},
        {{"-D", "A=1", "-DB=2 -DC -O1"}, {"-DA=1", "-DB=2", "-DC", "-O1"}},
        {{"-DT=unsigned int", "-DE=a -b", "-DS=\"a -DB\""},
         {"-DT=unsigned int", "-DE=a -b", "-DS=\"a -DB\""}},
        {{"-include", "stdio.h", "-Wl,-rpath,$ORIGIN", "-x c"},
         {"-includestdio.h", "-Wl,-rpath,$ORIGIN", "-x", "c"}},
    };
    for (const auto& [typed, normal] : cases) {
        EXPECT_EQ(normalised_options(typed, folder), normal);
        EXPECT_EQ(normalised_options(normal, "/elsewhere"), normal);
    }
}

TEST_F(Fingerprint, AChangeInTheMiddleOfALargeLibraryShows) {
    std::string bytes = "\177ELF" + std::string(3 << 20, 'a');
    const std::string before = fingerprint(write("libx.so", bytes));
    bytes[bytes.size() / 2] = 'b';
    const std::string after = fingerprint(write("libx.so", bytes));
    EXPECT_FALSE(is_same_fingerprint(before, after));
    EXPECT_TRUE(is_same_fingerprint(before.substr(0, 16), after)) << "format 1 knew only the two ends";
    EXPECT_FALSE(is_same_fingerprint("", after));
}

}  // namespace
}  // namespace perfcal::test
