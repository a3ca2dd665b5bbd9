// Faults that only a keen check can see, beside right kernels that such a check must not blame.

#include "tests/support/qualifying.h"

namespace perfcal::test {
namespace {

class Verifying : public Qualifying {
public:
    using Bodies = std::map<std::string, std::string>;

    /// Writes k.toml. Each body is a C function's, over `n` and the arguments that `parameters` declares.
    void write_codelet(const std::string& range, const std::string& arguments, const std::string& parameters,
                       const std::string& reference, const Bodies& variants,
                       const std::string& more = "") const {
        const auto source = [&](const std::string& name, const std::string& body) {
            write(name + ".c",
                  fmt::format("#include <fenv.h>\n#include <math.h>\n#include <omp.h>\n#include <stdlib.h>\n"
                              "#define EACH for (long i = 0; i < n; ++i)\nvoid k(long n, {}) {{\n{}\n}}\n",
                              parameters, body));
            return fmt::format("source = '{}.c'", name);
        };
        std::string manifest = fmt::format(
            "name = 'k'\nsizes = [{{ name = 'n', {} }}]\nargs = [{{ name = 'len', type = 'i64', value = 'n' "
            "}}, {}]\n"
            "reference = {{ {}, entry = 'k' }}\n{}\n",
            range, arguments, source("reference", reference), more);
        for (const auto& [name, body] : variants)
            manifest += fmt::format("[[variant]]\nname = '{}'\nbackend = 'cpu'\nentry = 'k'\n{}\n", name,
                                    source(name, body));
        write("k.toml", manifest);
    }

    static std::string buffers(const std::string& type, const std::string& outputs = "n",
                               const std::string& of_x = "") {
        return fmt::format(
            "{{ name = 'x', type = '{0}', count = 'n', access = 'read'{2} }}, "
            "{{ name = 'y', type = '{0}', count = '{1}', access = 'write' }}",
            type, outputs, of_x);
    }

    /// The variants that the command finds at fault.
    Words faulty(Words command = {"calibrate", "--target-error", "50%"}, const std::string& device = "cpu") {
        command.insert(command.end(), {"k.toml", "--device", device, "--json"});
        results = json::parse(perfcal(command).out).at("results");
        Words names;
        for (const auto& result : results) {
            if (result.at("outcome") != "ok") names.push_back(result.at("variant"));
        }
        return names;
    }

    json results;
    const std::string floats = "const float* x, float* y";
    const std::string ints = "const int* x, int* y";
};

TEST_F(Verifying, TheDefaultToleranceFollowsTheOutputsScale) {
    for (const char* scale : {"1e-20f", "1e-7f", "1e9f"}) {
        const auto scaled = [&](const std::string& value) {
            return fmt::format("EACH y[i] = {} * ({});", scale, value);
        };
        write_codelet("from = 64, to = 512", buffers("f32"), floats, scaled("x[i] + x[n - 1 - i]"),
                      {{"rounded", fmt::format("EACH y[i] = {0} * x[i] + {0} * x[n - 1 - i];", scale)},
                       {"slightly_off", scaled("1.001f * (x[i] + x[n - 1 - i])")},
                       {"zeros", scaled("0")}});
        EXPECT_EQ(faulty({"calibrate", "--target-error", "50%"}), (Words{"slightly_off", "zeros"})) << scale;
    }
}

TEST_F(Verifying, OneHugeOutputHidesNoOther) {
    write_codelet("from = 64, to = 512", buffers("f32"), floats, "EACH y[i] = x[i]; y[0] = 1e12f;",
                  {{"only_the_huge", "EACH y[i] = 0; y[0] = 1e12f;"}});
    EXPECT_EQ(faulty(), Words{"only_the_huge"});
}

TEST_F(Verifying, LongSumsPassInAnyOrderAndALostTermDoesNot) {
    for (const char* term : {"x[i]", "x[i] * x[i]", "1e-9f * x[i] / n"}) {
        const auto sum = [&](const char* type, const char* loop) {
            return fmt::format("{} s = 0; {} s += {}; y[0] = s;", type, loop, term);
        };
        write_codelet("from = 64, to = 4194304", buffers("f32", "1"), floats, sum("float", "EACH"),
                      {{"exact", sum("double", "EACH")},
                       {"backwards", sum("float", "for (long i = n; i-- > 0;)")},
                       {"short", sum("float", "for (long i = 2; i < n; ++i)")}});
        EXPECT_EQ(faulty({"calibrate", "--target-error", "50%", "--at", "n=4194304"}), Words{"short"})
            << term << results;
    }
}

TEST_F(Verifying, ASumWhoseTermsCancelIsJudgedByItsTerms) {
    // The last term leaves a ten-thousandth of the others' sum.
    const auto sum = [](const char* type) {
        return fmt::format("{} s = 0; EACH s += x[i]; y[0] = s;", type);
    };
    write("init.c",
          "void init(long n, float* x, float* y) { double s = 0; for (long i = 1; i < n; ++i) s += x[i - 1]; "
          "x[n - 1] = -0.9999 * s; }");
    write_codelet("from = 64, to = 256", buffers("f32", "1"), floats, sum("float"),
                  {{"exact", sum("double")}, {"zero", "y[0] = 0;"}},
                  "init = { source = 'init.c', entry = 'init' }");
    EXPECT_EQ(faulty({"qualify", "--at", "n=200", "--processes", "2", "--seed", "1"}), Words{"zero"})
        << results;
}

TEST_F(Verifying, SmallOutputsAmongLargeOnesAreHeldToTheirOwnScale) {
    const auto thirds = [](const std::string& last) {
        return "EACH y[i] = i % 3 < 2 ? x[i] : " + last + ";";
    };
    write_codelet("from = 64, to = 512", buffers("f32"), floats, thirds("1e-7f * x[i]"),
                  {{"rounded", thirds("x[i] / 1e7")}, {"zeros", thirds("0")}});
    EXPECT_EQ(faulty(), Words{"zeros"});
    write_codelet("from = 64, to = 512", buffers("f32"), floats, thirds("x[i] - 3.0 * (x[i] / 3)"),
                  {{"other_noise", thirds("x[i] - 7.0 * (x[i] / 7)")}});
    EXPECT_EQ(faulty(), Words{}) << results;
}

TEST_F(Verifying, ASoftmaxPasses) {
    const auto softmax = [](const char* type) {
        return fmt::format("{} s = 0; EACH s += expf(x[i]); EACH y[i] = expf(x[i]) / s;", type);
    };
    write_codelet("from = 64, to = 1048576", buffers("f32"), floats, softmax("double"),
                  {{"single", softmax("float")}});
    EXPECT_EQ(faulty({"calibrate", "--target-error", "50%", "--at", "n=1048576"}), Words{}) << results;
}

TEST_F(Verifying, APrefixSumPasses) {
    const auto scan = [](const char* type) { return fmt::format("{} s = 0; EACH y[i] = s += x[i];", type); };
    write_codelet("from = 64, to = 1048576", buffers("f32"), floats, scan("double"),
                  {{"single", scan("float")}});
    EXPECT_EQ(faulty({"calibrate", "--target-error", "50%", "--at", "n=1048576"}), Words{}) << results;
}

TEST_F(Verifying, IntegersAreTriedOverTheirWholeTypeUnlessARangeLimitsThem) {
    const Bodies variants{{"low_bits", "EACH y[i] = (short)x[i] / 3;"},
                          {"sound", "EACH y[i] = x[i] / 3;"},
                          {"unsigned", "EACH y[i] = (unsigned)x[i] / 3;"}};
    write_codelet("from = 64, to = 512", buffers("i32"), ints, variants.at("sound"), variants);
    EXPECT_EQ(faulty(), (Words{"low_bits", "unsigned"}));
    EXPECT_THAT(results[0].value("cause", ""), HasSubstr("x from -2^31 to 2^31 - 1"));
    write_codelet("from = 64, to = 512", buffers("i32", "n", ", range = [0, '1000*n']"), ints,
                  variants.at("sound"), variants);
    EXPECT_EQ(faulty(), Words{"low_bits"});
}

TEST_F(Verifying, IntegersStayWithinWhatTheReferenceCanTake) {
    for (const std::string reference :
         {"EACH y[i] = x[x[i]];", "EACH y[i] = 0; EACH ++y[x[i]];",
          "static int table[100] = {3, 1, 4}; EACH y[i] = table[x[i]];",
          "EACH { y[i] = 0; for (volatile int r = 0; r < x[i]; ++r) ++y[i]; }"}) {
        write_codelet("from = 113, to = 127", buffers("i32"), ints, reference, {{"same", reference}});
        EXPECT_EQ(faulty(), Words{}) << reference << results;
    }
    write_codelet("from = 100, to = 128", buffers("i32"), ints, "EACH y[i] = (x[i] + x[0]) / 2;",
                  {{"narrow", "EACH y[i] = (short)(x[i] + x[0]) / 2;"},
                   {"wide", "EACH y[i] = ((long)x[i] + x[0]) / 2;"}});
    EXPECT_EQ(faulty(), Words{"narrow"}) << "the reference's own overflow is no fault of `wide`";
}

TEST_F(Verifying, AnIndexOrAnInitDoesNotHoldOtherIntegersBack) {
    write("init.c",
          "void init(long n, int* at, int* x, int* y) { for (long i = 0; i < n; ++i) at[i] %= 10; }");
    for (const char* init : {"", "init = { source = 'init.c', entry = 'init' }"}) {
        write_codelet("from = 100, to = 128",
                      "{ name = 'at', type = 'i32', count = 'n', access = 'read' }, " + buffers("i32"),
                      "const int* at, " + ints, "EACH y[i] = x[at[i]];",
                      {{"low_bits", "EACH y[i] = (short)x[at[i]];"}, {"sound", "EACH y[i] = x[at[i]];"}},
                      init);
        EXPECT_EQ(faulty(), Words{"low_bits"}) << init;
    }
}

TEST_F(Verifying, BothFactorsOfAProductAreWidened) {
    write_codelet(
        "from = 100, to = 128",
        "{ name = 'z', type = 'i32', count = 'n', access = 'read' }, " + buffers("i32"),
        "const int* z, " + ints, "EACH y[i] = z[i] * x[i];",
        {{"narrow_x", "EACH y[i] = z[i] * (char)x[i];"}, {"narrow_z", "EACH y[i] = (char)z[i] * x[i];"}});
    EXPECT_EQ(faulty(), (Words{"narrow_x", "narrow_z"}));
}

TEST_F(Verifying, AWrongResultIsTriedAgainAtItsSizeWithItsValuesEvenAfterAnEdit) {
    write_codelet("from = 1000, to = 9000", buffers("i32"), ints, "EACH y[i] = x[i] >> 1;",
                  {{"v", "EACH y[i] = n == 1237 ? (int)((unsigned)x[i] >> 1) : x[i] >> 1;"}});
    EXPECT_EQ(faulty({"qualify", "--processes", "2", "--at", "n=1003,1237"}), Words{"v"});
    EXPECT_EQ(faulty(), Words{"v"});
    write("k.toml", read_file(folder / "k.toml") + "# a note\n");
    EXPECT_EQ(faulty(), Words{"v"});
}

TEST_F(Verifying, NoVariantInheritsWhatAnotherLeftInTheirLibrary) {
    write_codelet("from = 64, to = 128", buffers("f32"), floats, "EACH y[i] = 2 * x[i];", {});
    write("both.c", R"(static float factor;
        void forgetful(long n, const float* x, float* y) { for (long i = 0; i < n; ++i) y[i] = factor * x[i]; }
        void careful(long n, const float* x, float* y) { factor = 2; forgetful(n, x, y); })");
    ASSERT_EQ(
        std::system(
            fmt::format("cd {} && cc -shared -fPIC both.c -o both.so", shell_word(folder.string())).c_str()),
        0);
    for (const char* name : {"careful", "forgetful"}) {
        write(
            "k.toml",
            fmt::format("{0}[[variant]]\nname = '{1}'\nbackend = 'cpu'\nlibrary = 'both.so'\nentry = '{1}'\n",
                        read_file(folder / "k.toml"), name));
    }
    EXPECT_EQ(faulty(), Words{"forgetful"});
}

TEST_F(Verifying, QualifyTriesEverySmallRemainder) {
    const auto wrong_if = [](const std::string& condition) {
        return "n -= " + condition + "; EACH y[i] = x[i];";
    };
    write_codelet("from = 1024, to = 65536", buffers("f32"), floats, wrong_if("0"),
                  {{"by_3", wrong_if("n % 3 == 2")},
                   {"by_32", wrong_if("n % 32 == 22")},
                   {"by_4", wrong_if("n % 4 == 1")},
                   {"sound", wrong_if("0")}});
    EXPECT_EQ(faulty({"qualify", "--processes", "2"}), (Words{"by_3", "by_32", "by_4"}));
}

TEST_F(Verifying, NoVariantInheritsAnothersState) {
    const std::string copy = "EACH y[i] = x[i];";
    write_codelet("from = 64, to = 128", buffers("f32"), floats, copy,
                  {{"a_untidy", copy + R"c(setenv("LEFT", "", 1); omp_set_dynamic(0);
                                          _Pragma("omp parallel num_threads(2)") fesetround(FE_UPWARD);
                                omp_set_dynamic(1);)c"},
                   {"b_watchful", copy + R"c(if (getenv("LEFT") || omp_get_dynamic()) y[0] = 9;
                                            _Pragma("omp parallel num_threads(2)") if (fegetround() != FE_TONEAREST) y[1] = 9;)c"}});
    EXPECT_EQ(faulty({"calibrate", "--target-error", "50%"}, "cpu-all"), Words{}) << results;
}

}  // namespace
}  // namespace perfcal::test
