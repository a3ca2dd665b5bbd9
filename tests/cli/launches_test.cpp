#include "tests/support/kernels.h"

namespace perfcal::test {

TEST_P(GpuKernels, ASequenceIsOneTaskAndIsTunedTogether) {
    write("r.c",
          "void r(int n, float* x, float* y) { for (int i = 0; i < n; ++i) y[i] = 2 * x[n - 1 - i]; }");
    write_kernels(R"(
KERNEL twice(int n, G float* x, G float* work) { if (I < n) work[I + PAD] = 2 * x[I]; }
KERNEL reverse(G float* work, int n, int pad, G float* y) { if (I < n) y[I] = work[n - 1 - I + pad]; })");
    const std::string first = "{ entry = 'twice', args = ['n', 'x', 'work'] }";
    const std::string second = "{ entry = 'reverse', args = ['work', 'n', 'pad', 'y'] }";
    const auto launches = [](const std::string& list) {
        return in_groups + "tunables = { PAD = [0, 40000] }\nlaunches = [" + list + "]";
    };
    expect_kernels(x_and_y("f32",
                           "{ name = 'work', type = 'f32', count = 'n + PAD', access = 'scratch' }, { name = "
                           "'pad', type = 'i32', value = 'PAD' }") +
                       "reference = { source = 'r.c', entry = 'r', args = ['n', 'x', 'y'] }",
                   {{"sound", launches(first + ", " + second)},
                    {"backwards", launches(second + ", " + first), "wrong_result",
                     "it reads work before it writes it"}});
    const json tuned = answer({"tune", "k.toml", "--device", device_of(GetParam()), "--variant", "sound",
                               "--at", "n=192", "--evaluations", "2", "--budget", "200s"});
    EXPECT_EQ(tuned.at("trace").size(), 2);
    EXPECT_EQ(tuned.at("results").at(0).at("failed_trials"), 0);
}

TEST_P(GpuKernels, CountedLoopsNestSetArgumentsAndSwapBuffers) {
    write("r.c", "void r(int n, int* a) { for (int i = 0; i < n; ++i) a[i] = (a[i] + 3 + 1 + 2) ; }");
    write_kernels("KERNEL add(int n, G int* from, G int* to, int k) { if (I < n) to[I] = from[I] + k; }");
    const auto loop = [](const std::string& keys) { return in_groups + "launches = [{ " + keys + " }]"; };
    expect_kernels(
        two_sizes +
            R"(args = [{ name = 'n', type = 'i32', value = 'n' }, { name = 'a', type = 'i32', count = 'n', access = 'readwrite' },
            { name = 'b', type = 'i32', count = 'n', access = 'scratch' }, { name = 'k', type = 'i32', value = 'j' }]
            reference = { source = 'r.c', entry = 'r', args = ['n', 'a'] })",
        {{"odd", loop("entry = 'add', for = 'j', from = 3, to = 1, step = -1, swap = ['a', 'b']")},
         {"nested", loop("for = 'i', from = 1, to = 2, launches = [{ entry = 'add', for = 'j', from = '2*i - "
                         "1', to = 'i + 1', swap = ['a', 'b'] }]")},
         {"short", loop("entry = 'add', for = 'j', from = 1, to = 2, swap = ['a', 'b']"), "wrong_result",
          "a[0] is"},
         {"unswapped", loop("entry = 'add', for = 'j', from = 1, to = 3"), "wrong_result", "a[0] is"},
         {"endless", loop("entry = 'add', for = 'j', from = 1, to = 1e9"), "unsupported",
          "over 20000 launches"}});
}

TEST_P(GpuKernels, ALoopEndsWhenItsFlagStaysClearOrSaysThatItDoesNot) {
    write("r.c", "void r(int n, int* a) { for (int i = 0; i < n; ++i) a[i] %= 7; }");
    write_kernels(R"(
KERNEL lower(int n, G int* a, G char* more) { if (I < n && a[I] >= 7) { a[I] -= 7; *more = 1; } }
KERNEL silent(int n, G int* a, G char* more) { if (I < n && a[I] >= 7) a[I] -= 7; }
KERNEL stuck(int n, G int* a, G char* more) { *more = 1; })");
    const auto loop = [](const std::string& name, const std::string& more = "") {
        return fmt::format("{}launches = [{{ entry = '{}', while = 'more'{} }}]", in_groups, name, more);
    };
    expect_kernels(two_sizes + R"(args = [{ name = 'n', type = 'i32', value = 'n' },
            { name = 'a', type = 'i32', count = 'n', access = 'readwrite', range = [0, 99] }, { name = 'more', type = 'i8', count = 1, access = 'scratch' }]
            reference = { source = 'r.c', entry = 'r', args = ['n', 'a'] })",
                   {{"sound", loop("lower")},
                    {"silent", loop("silent"), "wrong_result", "a["},
                    {"limited", loop("lower", ", at_most = 5"), "timeout", "after 5 passes"},
                    {"stuck", loop("stuck"), "timeout",
                     "its loop may never end, as it goes on while the flag more is set"}});
}

TEST_P(GpuKernels, WithNoReferenceTheFirstVariantGivesTheOutputsAcrossBackEnds) {
    write_kernels("KERNEL k(int n, G float* x, G float* y) { if (I < n) y[I] = GAIN * x[I]; }");
    write("k.c", "void k(float* y, float* x, int n) { for (int i = 0; i < n; ++i) y[i] = GAIN * x[i]; }");
    const auto variant = [&](const std::string& name, bool is_on_host, int gain) {
        return fmt::format("[[variant]]\nname = '{}'\ndefines = {{ GAIN = {} }}\n{}", name, gain,
                           is_on_host
                               ? entry("k", "backend = 'cpu'\nsource = 'k.c'\nargs = ['y', 'x', 'n']\n")
                               : entry("k", "source = 'k.cu'\nbackend = '" + GetParam() + "'\n"));
    };
    for (const bool is_first_on_host : {true, false}) {
        write("k.toml", "name = 'k'\n" + x_and_y("f32") + variant("first", is_first_on_host, 2) +
                            variant("same", !is_first_on_host, 2) + variant("other", !is_first_on_host, 3));
        const std::string first = "first on " + device_of(is_first_on_host ? "cpu" : GetParam());
        const json results = expect_results(
            is_first_on_host ? GetParam() : "cpu",
            {{"same"}, {"other", "", "wrong_result", "the expected values are those of " + first}});
        EXPECT_EQ(row(results, "variant", "same").at("verification"), "agreement");
        EXPECT_EQ(row(results, "variant", "same").at("held_against"), first);
    }
    write("k.toml",
          "name = 'k'\n" + x_and_y("f32") +
              fmt::format("[reference]\nbackend = '{}'\nsource = 'k.cu'\ndefines = {{ GAIN = 3 }}\n{}",
                          GetParam(), entry("k")) +
              variant("first", true, 2) + variant("second", true, 3));
    EXPECT_EQ(row(expect_results("cpu", {{"first", "", "wrong_result", "reference on"}, {"second"}}),
                  "variant", "second")
                  .at("verification"),
              "full");
}

class NoReference : public KernelTest {
public:
    NoReference() {
        write("k.c", R"(#ifndef GAIN
#define GAIN 2
#endif
void sound(int n, float* x, float* y) { for (int i = 0; i < n; ++i) y[i] = GAIN * x[i]; }
void drifting(int n, float* x, float* y) { static int calls; sound(n, x, y); y[5] += calls++; }
void beyond(int n, float* x, float* y) { sound(n + 1, x, y); }
void idle(int n, float* x, float* y) {}
void inner(int n, float* x, float* y) { sound(n - 1, x, y); }
void crashing(int n, float* x, float* y) { *(volatile int*)0 = 0; })");
    }

    json expect_variants(const std::vector<Expectation>& variants) const {
        return expect_codelet(x_and_y("f32"), "cpu", "'k.c'", variants);
    }
};

TEST_F(NoReference, ALoneKernelIsCheckedByGuardZonesAndByRepeatingIt) {
    expect_variants({{"k", "entry = 'drifting'", "wrong_result", "it does not repeat itself"}});
    expect_variants({{"k", "entry = 'beyond'", "wrong_result", "wrote past the end of y"}});
    expect_variants({{"k", "entry = 'idle'", "wrong_result", "it writes nothing to y"}});
    EXPECT_EQ(expect_variants({{"k", "entry = 'inner'"}}).at(0).at("partly_unwritten"), "y");
}

TEST_F(NoReference, EveryOutputSaysSoAndNoneSaysInFull) {
    EXPECT_EQ(expect_variants({{"k", "entry = 'sound'"}}).at(0).at("verification"), "repeat");
    EXPECT_EQ(prediction({"n=192"}).at("verification"), "repeat");
    for (const Words& command :
         {Words{"calibrate", "k.toml", "--device", "cpu", "--force"}, Words{"predict", "k", "n=192"},
          Words{"show", "k"}, Words{"qualify", "k.toml", "--device", "cpu", "--budget", "1s"}}) {
        const Finished run = perfcal(command);
        EXPECT_THAT(run.out + run.err, AllOf(HasSubstr("repeat"), testing::Not(HasSubstr("full"))))
            << command[0];
    }
    EXPECT_THAT(report({}, "warning"),
                AllOf(HasSubstr("With no reference"), testing::Not(HasSubstr("gave right results"))));
}

TEST_F(NoReference, AFirstVariantThatFailsIsNamedAndOneThatCannotRunIsDoneWithout) {
    expect_variants(
        {{"first", "entry = 'crashing'", "crash"},
         {"second", "entry = 'sound'", "crash", "in first on cpu, which gives the expected outputs"}});
    expect_variants({{"first", "entry = 'sound'\nrequire = ['n < 500']"},
                     {"second", "entry = 'sound'"},
                     {"third", "entry = 'inner'", "wrong_result", "y[191] is unwritten"}});
    EXPECT_EQ(prediction({"n=192", "--variant", "second"}).at("verification"), "agreement");
    EXPECT_EQ(prediction({"n=1000", "--variant", "second"}).at("verification"), "repeat");
}

TEST_F(NoReference, ConfigurationsAreHeldAgainstTheDefault) {
    write_codelet(x_and_y("f32"), "cpu", "'k.c'",
                  {{"k", "entry = 'sound'\ntunables = { GAIN = [2, 2.0, 3] }"}});
    const json tuned = answer(
        {"tune", "k.toml", "--device", "cpu", "--at", "n=192", "--evaluations", "3", "--budget", "200s"});
    for (const auto& each : tuned.at("trace"))
        EXPECT_EQ(each.at("outcome"), each.at("config").at("GAIN") == 3 ? "wrong_result" : "ok");
    EXPECT_EQ(tuned.at("trace").size(), 3);
    EXPECT_EQ(tuned.at("results").at(0).at("verification"), "agreement");
}

TEST_F(NoReference, WhereTheDefaultIsRuledOutConfigurationsAndVariantsStillMeetEachOther) {
    write_codelet(x_and_y("f32"), "cpu", "'k.c'",
                  {{"k", "entry = 'sound'\ntunables = { GAIN = [1, 2, 3] }\nrequire = ['GAIN != 1']"}});
    const json tuned = answer(
        {"tune", "k.toml", "--device", "cpu", "--at", "n=192", "--evaluations", "3", "--budget", "200s"});
    EXPECT_EQ(tuned.at("results").at(0).at("failed_trials"), 1);
    expect_variants({{"first", "entry = 'sound'\nrequire = ['n < 0']", "unsupported"},
                     {"second", "entry = 'sound'"},
                     {"third", "entry = 'sound'\ndefines = { GAIN = '3.0*n/n' }", "wrong_result",
                      "those of second on cpu"}});
}

TEST_F(NoReference, AFirstVariantThatFailsTheCheckCondemnsNoOther) {
    expect_codelet(x_and_y("f32") + "check = { equations = ['y = x + x'], tolerance = 1e-3 }", "cpu", "'k.c'",
                   {{"first", "entry = 'sound'\ndefines = { GAIN = 3 }", "wrong_result", "residual"},
                    {"second", "entry = 'sound'"}});
}

TEST_F(NoReference, AnUnstableVariantEarnsNoTolerance) {
    write("k.c", R"(void k(int n, float* x, float* y) {
        REAL sum = 0, squares = 0;
        for (int i = 0; i < n; ++i) { sum += x[i]; squares += (REAL)x[i] * x[i]; }
        *y = squares / n - (sum / n) * (sum / n); })");
    std::string head = replaced(x_and_y("f32"), "access = 'read'", "access = 'read', range = [60, 61]");
    expect_codelet(replaced(replaced(head, "count = 'n', access = 'write'", "count = 1, access = 'write'"),
                            "[192, 1000]", "[1000, 2000, 3000, 4000]"),
                   "cpu", "'k.c'",
                   {{"stable", "entry = 'k'\ndefines = { REAL = 'T' }\ntunables = { T = ['double'] }"},
                    {"unstable", "entry = 'k'\ndefines = { REAL = 'float' }", "wrong_result"}});
}

TEST_F(NoReference, AReproducerKeepsTheVariantThatItDisagreesWith) {
    expect_codelet(
        x_and_y("f32", "{ name = 'w', type = 'u8', count = 'ROOM', access = 'scratch' }"), "cpu", "'k.c'",
        {{"first", "entry = 'sound'\nargs = ['n', 'x', 'y']"},
         {"unrelated", "entry = 'sound'\nargs = ['n', 'x', 'y']\ntunables = { ROOM = [4] }"},
         {"wrong", "entry = 'sound'\nargs = ['n', 'x', 'y']\ndefines = { GAIN = 3 }", "wrong_result"}});
    answer({"repro", "k", "--dir", "out"});
    const json results =
        answer({"calibrate", "out/k.toml", "--device", "cpu", "--db", "other.db"}, 1).at("results");
    EXPECT_EQ(results.size(), 2);
    EXPECT_EQ(row(results, "variant", "wrong").at("outcome"), "wrong_result");
}

TEST_F(NoReference, SumsInAnotherOrderAgreeThoughTheirTermsCancel) {
    write("k.c", R"(void k(int n, float* x, float* y) {
        for (int i = 0; i < n; ++i) { float sum = 0; for (int j = 0; j < 64; ++j) sum += (1000 + x[(i + (j ^ ORDER)) % n]) * ((j ^ ORDER) % 2 ? 1 : -1); y[i] = sum + BIAS; } })");
    const auto keys = [](int order, const char* bias) {
        return fmt::format("entry = 'k'\ndefines = {{ ORDER = {}, BIAS = {} }}", order, bias);
    };
    expect_codelet(
        replaced(x_and_y("f32"), "access = 'read'", "access = 'read', range = [1000, 1001]"), "cpu", "'k.c'",
        {{"first", keys(0, "0")}, {"reordered", keys(7, "0")}, {"biased", keys(7, "0.5"), "wrong_result"}});
}

}  // namespace perfcal::test
