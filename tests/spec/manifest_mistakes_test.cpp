#include "spec/manifest.h"
#include "tests/support/kernels.h"

namespace perfcal::test {
namespace {

class ManifestMistakes : public Sandbox {
public:
    /// The argument is on line 6, and the variant's keys start on line 11.
    std::string complaint(const std::string& argument, const std::string& keys = entry("k")) const {
        write("k.cl", "kernel void k() {}");
        const auto path =
            write("k.toml", "name = 'k'\n" + x_and_y("f32", "\n" + argument) +
                                "[[variant]]\nname = 'k'\nbackend = 'opencl'\nsource = 'k.cl'\n" + keys);
        return error_of([&] { read_manifest(path); });
    }
};

TEST_F(ManifestMistakes, InAnArgumentNameTheLineAndTheRemedy) {
    write("f64.npy", npy_bytes("<f8", "4,", std::vector<double>(4)));
    write("big.npy", npy_bytes(">f4", "4,", std::vector<float>(4)));
    write("cut.npy", npy_bytes("<f4", "5,", std::vector<float>(4)));
    write("four.npy", npy_bytes("<f4", "2, 2", std::vector<float>(4)));
    write("text.npy", "1, 2, 3, 4\n");
    write("odd.bin", "1234567");
    for (const auto& [keys, remedy] : std::map<std::string, std::string>{
             {"count = 4, access = 'read', file = 'f64.npy'", "holds f64, and the argument is f32"},
             {"count = 4, access = 'read', file = 'big.npy'", "big-endian"},
             {"count = 5, access = 'read', file = 'cut.npy'", "its header says 5 elements"},
             {"count = 3, access = 'read', file = 'four.npy'", "holds 4 elements of f32, and 'z' has 3"},
             {"count = 'n', access = 'read', file = 'four.npy'", "1000 at the largest sizes"},
             {"access = 'read', file = 'text.npy'", "numpy.save"},
             {"access = 'read', file = 'odd.bin'", "not whole elements"},
             {"access = 'read', file = 'absent.bin'", "relative to the manifest"},
             {"count = 4, access = 'write', fill = 0", "only a buffer that is read"},
             {"count = 4, access = 'read', fill = 0, range = [0, 1]", "take one out"},
             {"count = 4, access = 'read', expected = 0", "only an output"},
             {"count = 4, access = 'read', texture = { address = 'wrap' }", "normalized = true"},
             {"count = 4, access = 'local', symbol = 's'", "cannot be a 'symbol'"},
             {"count = '?', access = 'read'", "fill it in"},
             {"value = 1, fields = []", "either a 'value'"}}) {
        EXPECT_THAT(complaint("{ name = 'z', type = 'f32', " + keys + " }"),
                    AllOf(HasSubstr("k.toml:6: "), HasSubstr(remedy)))
            << keys;
    }
    EXPECT_THAT(complaint("{ name = 'z', type = 'f32', count = 'B', access = 'read' }",
                          entry("k", "tunables = { B = [1] }")),
                HasSubstr("cannot depend on 'B'"));
}

TEST_F(ManifestMistakes, InALaunchNameTheRemedy) {
    const auto launch = [](const std::string& keys) { return in_groups + "launches = [{ " + keys + " }]"; };
    for (const auto& [keys, remedy] : std::map<std::string, std::string>{
             {"entry = 'k'", "a kernel needs 'groups'"},
             {entry("k", "args = ['n', 'xx', 'y']"), "'xx' is not one of the manifest's args"},
             {entry("k", "args = ['n', 'x']"), "does not take the output 'y'"},
             {entry("k", "launches = []"), "either an 'entry'"},
             {entry("k", "cooperative = true"), "only a CUDA launch"},
             {launch("entry = 'k', for = 'i', to = 3"), "add from = 0"},
             {launch("entry = 'k', for = 'n', from = 0, to = 3"), "'n' is used twice"},
             {launch("entry = 'k', to = 3"), "'to' does not belong here"},
             {launch("entry = 'k', repeat = 2, swap = ['x', 'y']"), "neither may be only 'read'"},
             {launch("entry = 'k', while = 'x'"), "must be a buffer that a kernel sets"},
             {launch("while = 'y', launches = [{ entry = 'k', while = 'y' }]"), "inside another"},
             {launch("entry = 'k', for = 'i', from = 0, to = 3 }, { entry = 'k', groups = ['i']"),
              "outside its loop"}}) {
        EXPECT_THAT(complaint("", keys), AllOf(HasSubstr("k.toml:"), HasSubstr(remedy))) << keys;
    }
    std::string nested = "entry = 'k', repeat = 1";
    for (int depth = 1; depth < 4; ++depth) nested = "repeat = 1, launches = [{ " + nested + " }]";
    EXPECT_EQ(complaint("", launch(nested)), "(no error)");
    EXPECT_THAT(
        complaint("", launch("repeat = 1, launches = [{ repeat = 1, launches = [{ " + nested + " }] }]")),
        HasSubstr("4 deep at most"));
}

}  // namespace
}  // namespace perfcal::test
