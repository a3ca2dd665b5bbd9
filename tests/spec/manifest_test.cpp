#include "spec/manifest.h"

#include <regex>

#include "core/call.h"
#include "host/includes.h"
#include "tests/support/sandbox.h"

namespace perfcal::test {
namespace {

const std::string clean = R"toml(name  = "saxpy"
sizes = [{ name = "n", from = 1000, to = 67108864, multiple_of = 4 }]
flops = "2*n"
args  = [
  { name = "len", type = "i32", value = "n" },
  { name = "x",   type = "f32", count = "n", access = "read" },
  { name = "y",   type = "f32", count = "2*n", access = "readwrite", atol = "1e-6*n" },
]
reference = { source = "saxpy.c", entry = "saxpy", rtol = 1e-4 }

[[variant]]
name       = "blocked"
backend    = "cuda"
source     = "saxpy.cu"
entry      = "saxpy"
tunables   = { BLOCK = [256, 64], ITEMS = [2, 4], TYPE = ["float"] }
require    = ["BLOCK*ITEMS <= n"]
groups     = ["ceil_div(n, BLOCK*ITEMS)"]
group_size = ["BLOCK"]
)toml";

class Manifest : public Sandbox {
public:
    Manifest() {
        write("saxpy.c", "#include \"detail/helper.h\"\n");
        write("detail/helper.h", "#include \"../saxpy.c\"\n");
        write("saxpy.cu", "");
    }

    Codelet read(const std::string& text) const { return read_manifest(write("saxpy.toml", text)); }

    Call call_at(int64_t n, const std::string& text = clean) const {
        const Codelet codelet = read(text);
        return resolve_call(codelet, codelet.variants.at(0), default_configuration(codelet.variants[0]), {n});
    }
};

TEST_F(Manifest, ACheckMayBeEquationsAndEachMistakeInOneIsNamed) {
    const auto with = [](const std::string& equations, const std::string& rows = "n") {
        return replaced(
            replaced(clean, R"(count = "2*n")", fmt::format(R"(count = "2*n", rows = "{}")", rows)),
            "[[variant]]",
            fmt::format("check = {{ tolerance = 1e-3, equations = [{}] }}\n[[variant]]", equations));
    };
    const Codelet codelet = read(with(R"("y = old( y ) + len * x*x'*y")"));
    EXPECT_EQ(codelet.check.value().equations.at(0).products.size(), 3);
    const auto same_place = [](const std::filesystem::path& path) { return path.string(); };
    const Variant& variant = codelet.variants[0];
    const Codelet again = read(write_manifest(codelet, variant, default_configuration(variant), same_place));
    EXPECT_EQ(again.check.value().equations.at(0).text, codelet.check->equations[0].text);
    EXPECT_EQ(again.parameters.at(2).rows.value().text(), "n");

    for (const auto& [equations, complaint] : std::map<std::string, std::string>{
             {R"("y")", "needs one '='"},
             {R"("y = ")", "is no factor"},
             {R"("y = y + - y")", "is no factor"},
             {R"~("y = lower(upper(y))")~", "is no factor"},
             {R"("y = z")", "no argument 'z'"},
             {R"("y = x")", "one term is 1000 x 2, and another 1000 x 1"},
             {R"("y = x*y")", "1 columns are multiplied by the 1000 rows of 'y'"},
             {R"("y = len")", "a term has no matrix"},
             {R"("y = len'*y")", "is a scalar"},
             {R"~("y = symmetric(y)")~", "is square"},
             {R"~("x = old(x)")~", "only a readwrite"},
             {R"("y = y")", "two terms cancel"},
             {R"("y = l en*y")", "\"l en\" is no factor"},
             {R"~("old(y) = len*old(y)")~", "no equation tests the output 'y'"},
             {"", "no equation tests the output 'y'"}}) {
        EXPECT_THAT(error_of([&, &text = equations] { read(with(text)); }),
                    AllOf(HasSubstr("saxpy.toml:11"), HasSubstr(complaint)));
    }
    EXPECT_THAT(error_of([&] { read(with(R"("y = len*y")", "7")); }),
                HasSubstr("do not fill columns of 7 rows"));
    EXPECT_THAT(
        error_of([&] { read(replaced(clean, R"(access = "read")", R"(access = "read", diagonal = 1)")); }),
        AllOf(HasSubstr("saxpy.toml:6"), HasSubstr("with 'rows'")));
}

TEST_F(Manifest, EquationsNeedFitOnlyAtListedSizes) {
    const std::string text = R"toml(name = "halves"
sizes = [{ name = "m", values = [4, 8] }, { name = "n", values = [4, 8] }]
args = [{ name = "x", type = "f32", count = "n", rows = 2, access = "read" },
        { name = "y", type = "f32", count = "n", rows = 2, access = "write" }]
check = { tolerance = 1e-3, equations = ["y = x"] }
variant = [{ name = "plain", backend = "cpu", source = "saxpy.c", entry = "copy" }]
)toml";
    EXPECT_EQ(read(text).check.value().equations.size(), 1);
}

TEST_F(Manifest, AnInputMayHaveARange) {
    const auto with_range = [](const std::string& range, const std::string& on = R"(access = "read")") {
        return replaced(clean, on, on + ", range = " + range);
    };
    EXPECT_EQ(call_at(2000, with_range(R"([0.5, "n/3"])")).arguments[1].range, std::pair(0.5, 2000.0 / 3));
    EXPECT_THAT(error_of([&] { read(with_range("[1]")); }),
                AllOf(HasSubstr("saxpy.toml:6"), HasSubstr("least and the greatest")));
    EXPECT_THAT(error_of([&] { read(with_range("[2, 1]")); }), HasSubstr("least value first"));
    EXPECT_THAT(error_of([&] { read(with_range("[0, 1]", R"(value = "n")")); }),
                HasSubstr("only a buffer has 'range'"));
}

TEST_F(Manifest, ResolvesToACall) {
    const Call call = call_at(2000);
    ASSERT_EQ(call.arguments.size(), 3);
    EXPECT_EQ(call.arguments[0].value, 2000);
    EXPECT_EQ(call.arguments[2].bytes(), 16000);
    EXPECT_DOUBLE_EQ(call.arguments[2].atol, 2e-3);
    EXPECT_DOUBLE_EQ(call.arguments[2].rtol, 1e-4);
    EXPECT_THAT(call.launches.at(0).groups, testing::ElementsAre(4));
    EXPECT_THAT(call.launches.at(0).group_size, testing::ElementsAre(256));

    const Codelet codelet = read(clean);
    const Variant& variant = codelet.variants.at(0);
    EXPECT_THAT(configured_program(codelet, variant, default_configuration(variant), {1000}).options,
                testing::ElementsAre("-DBLOCK=256", "-DITEMS=2", "-DTYPE=float"));
}

TEST_F(Manifest, GivesTheReasonWhenASizeCannotBeCalled) {
    EXPECT_THAT(error_of([&] { call_at(1LL << 31); }), HasSubstr("the i32 value of 'len' overflows"));
    EXPECT_THAT(error_of([&] { call_at(100); }), HasSubstr("requires BLOCK*ITEMS <= n"));
    EXPECT_THAT(error_of([&] { call_at(1 << 30, replaced(clean, "\"2*n\", access", "\"n^3\", access")); }),
                HasSubstr("the count of 'y' overflows"));
}

TEST_F(Manifest, ReadsTheSameHoweverItIsSavedOrTyped) {
    const Words spellings{
        "\xef\xbb\xbf" + clean,
        std::regex_replace(clean, std::regex("\n"), "\r\n"),
        "# a title\n\n\n" + clean,
        replaced(replaced(replaced(clean, "\"cuda\"", "\"CUDA\""), "f32", "F32"), "readwrite", "ReadWrite"),
        replaced(replaced(clean, "67108864", "\"2^26\""), "1000", "1e3"),
        replaced(clean, "[\"BLOCK\"]", "\" BLOCK \""),
    };
    for (const auto& text : spellings) {
        const Codelet codelet = read(text);
        EXPECT_EQ(codelet.variants.at(0).backend, "cuda") << text;
        EXPECT_EQ(codelet.info.sizes.at(0).from, 1000) << text;
        EXPECT_EQ(codelet.info.sizes.at(0).to, 1 << 26) << text;
        EXPECT_EQ(codelet.parameters.at(2).access, Access::readwrite) << text;
        EXPECT_THAT(call_at(2000, text).launches.at(0).group_size, testing::ElementsAre(256)) << text;
    }
}

TEST_F(Manifest, NamesTheFileTheLineAndTheFix) {
    struct Mistake {
        const char* from;
        const char* to;
        int line;
        const char* fix;
    };
    const std::vector<Mistake> mistakes{
        {"flops", "flosp", 3, "did you mean 'flops'?"},
        {"access = \"read\"", "acess = \"read\"", 6, "did you mean 'access'?"},
        {"group_size", "groupsize", 19, "did you mean 'group_size'?"},
        {"saxpy.cu", "gone.cu", 14, "relative to the manifest"},
        {"\"2*n\"\n", "\"2*m\"\n", 3, "'m' is not known"},
        {"[\"BLOCK\"]", "[\"BLOK\"]", 19, "did you mean 'BLOCK'?"},
        {"from = 1000", "from = 99999999", 2, "swap them"},
        {"multiple_of = 4", "multiple_of = 1e9", 2, "widen it"},
        {"from = 1000", "from = 0", 2, "a whole number from 1"},
        {"count = \"n\"", "count = \"n/0\"", 6, "1 or more"},
        {"1e-4", "-1", 9, "0 or more"},
        {"\"i32\"", "\"int\"", 5, "use one of: f32"},
        {"\"cuda\"", "\"hip\"", 13, "use one of: cpu, cuda, opencl"},
        {"\"readwrite\"", "\"read\"", 4, "no argument is an output"},
        {"name = \"x\"", "name = \"y\"", 7, "rename one"},
        {"entry      = \"saxpy\"\n", "", 11, "add entry = "},
        {"entry      = \"saxpy\"", "entry = \"f(); g\"", 15, "a function's name"},
        {"[2, 4]", "[]", 16, "at least its default"},
        {"[\"BLOCK\"]", "[\"BLOCK\", 1]", 18, "equally many"},
        {"\"saxpy\"", "\"../up\"", 1, "use letters"},
        {"\"saxpy\"", "\"d2d\"", 1, "choose another"},
        {"\"2*n\"\n", "2*n\n", 3, "quotes"},
    };
    for (const auto& mistake : mistakes) {
        EXPECT_THAT(error_of([&] { read(replaced(clean, mistake.from, mistake.to)); }),
                    AllOf(HasSubstr(fmt::format("saxpy.toml:{}: ", mistake.line)), HasSubstr(mistake.fix)));
    }
}

TEST_F(Manifest, RefusesWhatIsPastItsLimits) {
    EXPECT_THAT(error_of([&] { read(clean + std::string(1 << 20, '\n')); }), HasSubstr("1 MiB"));
    std::string deep_key;
    for (int i = 0; i < 200'000; ++i) deep_key += "a.";
    EXPECT_THAT(error_of([&] { read(deep_key + "a = 1\n"); }), HasSubstr("saxpy.toml:1: "));
    EXPECT_THAT(error_of([&] { read("a = " + std::string(200'000, '[')); }), HasSubstr("saxpy.toml:1: "));
    EXPECT_THAT(error_of([] { read_manifest("/dev/zero"); }), HasSubstr("not a readable file"));
}

TEST_F(Manifest, HashFollowsIncludedFiles) {
    const std::string before = read(clean).info.source_hash;
    EXPECT_EQ(read(clean).info.source_hash, before);
    write("detail/helper.h", "// changed\n");
    EXPECT_NE(read(clean).info.source_hash, before);
}

TEST_F(Manifest, AVariantHasItsOwnFilesWithIncludeFoldersBesideTheManifest) {
    const std::string text = clean + "options = ['-Idetail']\n";
    const std::string before = read(text).info.source_hash;
    write("saxpy.cu", "#include <helper.h>\n");
    EXPECT_EQ(read(text).info.source_hash, before);
    EXPECT_THAT(files_of(read(text).variants.at(0).program), testing::Contains(folder / "detail/helper.h"));
}

using Includes = Sandbox;

TEST_F(Includes, AreFollowedThroughAMacroAndPastLinesThatOnlyLookLikeOne) {
    const auto source = write("a.c", "#define LARGER(a, b) a > b\n#define HEADER \"b.h\"\n#include HEADER\n");
    write("b.h", "");
    EXPECT_EQ(scan_includes({{source}}).files.size(), 2);
}

}  // namespace
}  // namespace perfcal::test
