#include <fstream>

#include "tests/support/program.h"

namespace perfcal::test {
namespace {

class Import : public ProgramTest {
public:
    /// Writes and imports 5 + n/1000 microseconds, times `factor`.
    json import_line(const std::string& codelet, double factor = 1, Words flags = {}) const {
        std::string text = "n,time_us\n";
        for (int n = 1000; n <= 1'024'000; n *= 2)
            text += fmt::format("{},{}\n", n, factor * (5 + n / 1000.0));
        flags.insert(flags.begin(),
                     {"import", write("line.csv", text), "--codelet", codelet, "--device", "cuda0"});
        return answer(flags);
    }

    json predicted(const std::string& codelet, const std::string& size) const {
        return answer({"predict", codelet, size}).at("predictions").at(0);
    }
};

TEST_F(Import, ServesAModelForADeviceThatIsAbsent) {
    EXPECT_EQ(import_line("line").at("imported"), 11);
    const json prediction = predicted("line", "n=95000");
    EXPECT_NEAR(prediction.at("time_us"), 100, 0.5);
    EXPECT_EQ(prediction.at("basis"), "interpolated");
    EXPECT_EQ(prediction.at("verification"), "none");
    EXPECT_EQ(prediction.at("stale"), false);
    EXPECT_THAT(perfcal({"show", "line"}).out,
                AllOf(HasSubstr("power_law_offset"), HasSubstr("0.001"), HasSubstr("Breakpoints: none")));
}

TEST_F(Import, PredictsEachRowOfAFileInOrder) {
    import_line("line");
    const json rows = answer({"predict", "line", "--sizes", write("s.csv", "n\n9000000\n1000\n1500\n1000\n")})
                          .at("predictions");
    Words bases;
    for (const auto& each : rows) bases.push_back(each.at("basis"));
    EXPECT_EQ(bases, (Words{"extrapolated", "measured", "interpolated", "measured"}));
    EXPECT_NEAR(rows.at(0).at("time_us"), 9005, 90);
}

TEST_F(Import, ABadRowImportsNothing) {
    import_line("line");
    const Finished finished =
        perfcal({"import", write("bad.csv", "codelet,device,n,time_us\na,cpu,1,1\nb,cpu,2,-1\n")});
    EXPECT_EQ(finished.status, 2);
    EXPECT_THAT(finished.err, HasSubstr("bad.csv:3: "));
    EXPECT_EQ(sql("SELECT count(*) FROM run"), Words{"1"});
    EXPECT_THAT(perfcal({"import", "line.csv", "--codelet", "x"}).err, HasSubstr("give --device"));
}

TEST_F(Import, KeepsTheFilesSizeNamesEvenForABuiltInsName) {
    answer({"import", write("t.csv", "tokens,time_us\n8,3\n"), "--codelet", "dgemm", "--device", "cpu"});
    EXPECT_EQ(predicted("dgemm", "tokens=8").at("time_us"), 3);
}

TEST_F(Import, AnotherLabelIsNotPooled) {
    import_line("line", 1, {"--label", "old"});
    import_line("line", 1.05, {"--label", "new"});
    EXPECT_NEAR(predicted("line", "n=1000").at("time_us"), 6.3, 1e-6);
}

TEST_F(Import, AnExportImportsAsTheSameModels) {
    import_line("line");
    answer({"import", write("t.csv",
                            "codelet,device,process,m,n,time_us\nit's; --,cpu,a,1,2,3\nit's; "
                            "--,cpu,a,1,2,3\nit's; --,cpu,b,1,2,4\n")});
    const json before = predicted("line", "n=77777");
    EXPECT_EQ(answer({"export", "csv", "-o", "all.csv"}).at("rows"), 13);
    EXPECT_EQ(perfcal({"export", "csv", "-o", database()}).status, 2);

    std::filesystem::remove(database());
    EXPECT_EQ(answer({"import", "all.csv"}).at("imported"), 13);
    EXPECT_EQ(predicted("line", "n=77777"), before);
    EXPECT_EQ(answer({"show", "it's; --"}).at("models").at(0).at("points").at(0).at("visits"), 2);
}

TEST_F(Import, FitRebuildsALostOrDamagedModelExactly) {
    import_line("line");
    const Words before = sql("SELECT hex(time_table) || report FROM model");
    for (const char* damage : {"DELETE FROM model", "UPDATE model SET time_table = x'00', report = '['"}) {
        sql(damage);
        const Finished provisional = perfcal({"predict", "line", "n=5000"});
        EXPECT_EQ(provisional.status, 0);
        EXPECT_THAT(provisional.err, HasSubstr("perfcal fit"));
        EXPECT_EQ(answer({"fit"}).at("models").size(), 1);
        EXPECT_EQ(sql("SELECT hex(time_table) || report FROM model"), before);
    }
    answer({"fit", "triad"}, 3);
}

TEST_F(Import, FlagsCountTheRowsThatTheyLeaveOutAndMixNone) {
    write("several.csv", "codelet,n,time_us\na,1,5\nb,1,6\nb,2,7\n");
    const json picked = answer({"import", "several.csv", "--codelet", "a", "--device", "cpu"});
    EXPECT_EQ(picked.at("imported"), 1);
    EXPECT_EQ(row(picked.at("skipped"), "reason", "--codelet names another").at("rows"), 2);
    EXPECT_THAT(perfcal({"predict", "a", "--sizes", "several.csv"}).err, HasSubstr("skipped 2 rows"));

    write("gaps.csv", "codelet,device,n,time_us\nk,cuda0,1,5\nk,,2,60\n");
    EXPECT_THAT(answer({"import", "gaps.csv", "--device", "cpu"}, 2).value("error", ""),
                HasSubstr("gaps.csv:3: "));
    EXPECT_EQ(answer({"import", "gaps.csv", "--device", "cuda0"}).at("models").size(), 1);
    EXPECT_EQ(predicted("k", "n=1").at("time_us"), 5);
    EXPECT_EQ(predicted("k", "n=2").at("time_us"), 60);
}

TEST_F(Import, SaysThatItSkippedATotal) {
    const json found =
        answer({"import", write("t.csv", "codelet,time_us\na,5\nb,10\nTotal,15\n"), "--device", "cpu"});
    EXPECT_EQ(found.at("imported"), 2);
    EXPECT_EQ(row(found.at("skipped"), "reason", "a total of other rows").at("rows"), 1);
}

}  // namespace
}  // namespace perfcal::test
