// What the report says. tests/browser looks at how it behaves.

#include <sys/resource.h>

#include <regex>

#include "core/text.h"
#include "tests/support/machine.h"
#include "tests/support/program.h"

namespace perfcal::test {
namespace {

namespace fs = std::filesystem;
using testing::ContainsRegex;
using testing::Not;

class Report : public ProgramTest {
public:
    /// `cuda0` leads from n = 10101.
    static Machine crossing() {
        Machine machine;
        machine.add("cpu", 0, 1e-2);
        machine.add("cuda0", 100, 1e-4);
        machine.link(TransferKind::h2d_pinned, "cuda0", 10'000);
        machine.link(TransferKind::peer, "cuda0", 50'000, "cuda1");
        return machine;
    }

    /// In eight processes that differ a little.
    void import(const std::string& label, const std::string& codelet, double factor) const {
        std::string rows = "process,n,time_us\n";
        for (int process = 0; process < 8; ++process) {
            for (const int n : {100, 1000, 10000})
                rows += fmt::format("{},{},{}\n", process, n, factor * n * (1 + 0.001 * process));
        }
        answer(
            {"import", write("times.csv", rows), "--label", label, "--codelet", codelet, "--device", "cpu"});
    }

    static Words matches(const std::string& text, const char* pattern) {
        const std::regex expression(pattern);
        return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
    }

    static Words sections(const std::string& page) { return matches(page, "<section id='(\\w+)'"); }
};

TEST_F(Report, DrawsModelsCrossoversLinksAndARoofline) {
    crossing().store(database());
    const std::string page = report({}, "pass");
    EXPECT_EQ(sections(page),
              (Words{"verdict", "runs", "machine", "codelets", "transfers", "links", "roofline"}));
    EXPECT_THAT(page,
                AllOf(HasSubstr("<title>v on cpu\nn=4000\n40.0 us, 1.20 GB/s\n"), HasSubstr("class='band'"),
                      HasSubstr("<th>to cuda1</th>"), HasSubstr("<b>9.99 GB/s</b>, 5.00 us")));
    EXPECT_NEAR(std::stod(matches(page, "From n=(\\d+), cuda0 is faster than cpu").at(0)), 10101, 1000);
    EXPECT_THAT(page, Not(ContainsRegex("https?:|src=|href='[^#]|[^a-z](nan|inf)[^a-z]")));
}

TEST_F(Report, DisturbedTimesAreAWarning) {
    crossing().store(database());
    sql("UPDATE timing SET doubts = 4 WHERE cell_id = 1");
    report({}, "pass");
    sql("UPDATE timing SET doubts = 4 WHERE cell_id % 2 = 0");
    EXPECT_THAT(report({}, "warning"), HasSubstr("Many measurements were disturbed: "));
}

TEST_F(Report, AModelThatIsFarOffIsAWarning) {
    crossing().store(database());
    sql("UPDATE timing SET median_us = median_us * (1 + 2 * (cell_id * 7 % 5)), high_us = median_us * 9");
    sql("DELETE FROM model");
    answer({"fit"});
    EXPECT_THAT(report({}, "warning"), HasSubstr("These models are far off"));
}

TEST_F(Report, GuardZonesAloneAreNotRightResults) {
    Machine machine;
    machine.add("cpu", 0, 1e-2);
    machine.store(database());
    EXPECT_THAT(report({}, "pass"), HasSubstr("1 series gave right results"));
    sql("UPDATE cell SET verification = 'guards' WHERE id = (SELECT max(id) FROM cell)");
    EXPECT_THAT(report({}, "warning"),
                AllOf(HasSubstr("only the guard zones"), Not(HasSubstr("right results"))));
    EXPECT_THAT(perfcal({"compare", "1", "1"}).out, HasSubstr("1 size of stream: only the guard zones"));
}

TEST_F(Report, MarksLieWhereTheAxesSay) {
    import("", "blur", 1);
    const std::string page = report({}, "warning");
    EXPECT_EQ(matches(page, "<use href='#shape0' x='([0-9.]+)' y"),
              matches(page, "<text x='([0-9.]+)' y='[0-9]+' class='middle'>(?:100|1k|10k)<"));
    EXPECT_EQ(matches(page, "<use href='#shape0' x='([0-9.]+)' y").size(), 3);
}

TEST_F(Report, AStraightModelTakesFewCorners) {
    import("", "blur", 1);
    const std::string line = matches(report({}, "warning"), "<polyline class='line' points='([^']*)'").at(0);
    EXPECT_EQ(std::ranges::count(line, ','), 2) << line;
}

TEST_F(Report, OutliersAreHollowAndOtherShapesFaint) {
    std::string rows = "codelet,m,n,time_us\nflat,100,6400,64\n";
    for (int n = 100; n <= 6400; n += 150)
        rows += fmt::format("flat,{0},{0},{1}\nspiky,,{0},{2}\n", n, n * n / 1e4, n == 1000 ? 50 * n : n);
    answer({"import", write("times.csv", rows), "--device", "cpu"});
    const std::string page = report({}, "warning");
    EXPECT_EQ(matches(page, "class='faint'><title>.*\n(.*)"), Words{"m=100 n=6400"});
    EXPECT_EQ(matches(page, "class='hollow'><title>.*\n(.*)\n[^<]*outlier<"), Words{"n=1000"});
}

TEST_F(Report, CrowdedCrossoversStepDown) {
    Machine machine = crossing();
    machine.add("cpu-all", 30, 5e-3);
    machine.store(database());
    const Words heads = matches(report({}, "pass"), "class='label' x='[0-9.]+' y='([0-9.]+)'>[^<]* leads<");
    ASSERT_EQ(heads.size(), 2);
    EXPECT_GE(std::stod(heads[1]) - std::stod(heads[0]), 12);
}

TEST_F(Report, FailuresComeFirstAndTuningLast) {
    write_scale("cpu", {{"sound", sound_loop}, {"wrong", "puts(\"<img>\"); fflush(stdout); abort();"}});
    write("scale.toml", replaced(read_file(folder / "scale.toml"), "entry = 'scale'\n",
                                 "entry = 'scale'\ntunables = { KIND = [1, 2, 3] }\n"));
    answer({"tune", "scale.toml", "--variant", "sound", "--device", "cpu", "--at", "n=5000", "--evaluations",
            "3"});
    answer({"calibrate", "scale.toml", "--device", "cpu", "--budget", "2s"}, 1);
    const std::string page = report({}, "fail");
    EXPECT_EQ(sections(page), (Words{"verdict", "failures", "runs", "machine", "codelets", "tuning"}));
    EXPECT_THAT(page, AllOf(HasSubstr("1 of 2 series failed"), HasSubstr("scale/wrong on cpu: crash"),
                            HasSubstr("&lt;img&gt;"), HasSubstr("n=5000\nKIND=3\n")));
}

TEST_F(Report, TwoLabelsAreCompared) {
    import("a", "blur", 1);
    import("b", "blur", 1);
    import("c", "blur", 1.3);
    EXPECT_THAT(report({}, "fail"), AllOf(HasSubstr("c against b. Verdict: regression"), HasSubstr("+30.0%"),
                                          HasSubstr("class='whisker'")));
    EXPECT_THAT(report({"a", "b"}, "warning"), HasSubstr("b against a. Verdict: pass"));
    EXPECT_THAT(report({"--label", "a"}, "warning"),
                AllOf(Not(HasSubstr("Verdict")), HasSubstr("n=100\n100 us")));
    import("d", "sharpen", 1);
    EXPECT_THAT(report({}, "warning"), Not(HasSubstr("Verdict")));
    EXPECT_THAT(answer({"report", "e"}, 2).at("error"), HasSubstr("its labels are d, c, b, a"));
}

TEST_F(Report, AQualificationHasMarksAndNoModel) {
    write_scale("cpu", {{"v", sound_loop}});
    answer({"qualify", "scale.toml", "--device", "cpu", "--processes", "2", "--at", "n=1000,9000"});
    sql("UPDATE cell SET load = NULL");
    sql("UPDATE timing SET doubts = 0");
    EXPECT_THAT(report({}, "pass"), AllOf(HasSubstr("v on cpu\nn=9000"), Not(HasSubstr("class='band'"))));
    EXPECT_THAT(report({"--cache", "cold"}, "warning"),
                HasSubstr("no times for the host clock and a cold cache"));
}

TEST_F(Report, NamesStayText) {
    const std::string name = "=</script><x y=\"../'>&";
    import(name + "1\x1b\xff", name, 1);
    import(name + "2", name, 2);
    const std::string page = report({}, "fail");
    EXPECT_THAT(page, HasSubstr("data-codelet='=&lt;/script&gt;&lt;x y=&quot;../&apos;&gt;&amp;'"));
    EXPECT_EQ(matches(page, "(</script>|<x |\x1b|\xff)"), Words{"</script>"});
}

TEST_F(Report, OneSizeOrNoneNeedsNoChart) {
    answer({"import", write("odd.csv", "codelet,n,time_us\nbare,,5\nsingle,7,9\n"), "--device", "cpu"});
    EXPECT_THAT(report({}, "warning"),
                AllOf(HasSubstr("5.00 us"), HasSubstr("9.00 us"), Not(HasSubstr("<svg class='chart'"))));
    EXPECT_EQ(perfcal({"show", "bare"}).status, 0);
}

TEST_F(Report, AnEmptyDatabaseSaysWhatToRun) {
    const Finished finished = perfcal({"report", "-o", "page.html"});
    EXPECT_EQ(finished.status, 3);
    EXPECT_THAT(finished.err, HasSubstr("run `perfcal calibrate`"));
    EXPECT_FALSE(fs::exists(folder / "page.html"));
}

TEST_F(Report, AnUnwritableTargetLeavesNothingHalfWritten) {
    crossing().store(database());
    fs::copy(database(), folder / "other.db");
    for (const char* target : {"nowhere/page.html", ".", "/dev/full", "perfcal.db", "other.db"})
        EXPECT_THAT(answer({"report", "-o", target}, 2).at("error"), HasSubstr(target));

    write("out/page.html", "the last one");
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tight{4096, usual.rlim_max};
    setrlimit(RLIMIT_FSIZE, &tight);
    const pid_t process = start({"report", "-o", "out/page.html"});
    setrlimit(RLIMIT_FSIZE, &usual);
    EXPECT_EQ(finish(process).status, 2);
    EXPECT_EQ(read_file(folder / "out/page.html"), "the last one");
    EXPECT_EQ(std::distance(fs::directory_iterator(folder / "out"), {}), 1);
}

TEST_F(Report, ShowDrawsTheCurveInTheTerminal) {
    crossing().store(database());
    const std::string shown = perfcal({"show", "stream"}).out;
    // The CPU's line runs from corner to corner.
    EXPECT_THAT(shown, AllOf(ContainsRegex("10 ms \\+ {55,}[.]*o\n"), ContainsRegex("10 us \\+ {1,4}o"),
                             HasSubstr("x v on cuda0"), HasSubstr("cuda0 is faster than cpu")));
}

}  // namespace
}  // namespace perfcal::test
