#include <boost/property_tree/xml_parser.hpp>
#include <random>

#include "core/text.h"
#include "tests/support/qualifying.h"

namespace perfcal::test {
namespace {

using testing::ElementsAre;

class Compare : public Qualifying {
public:
    /// Four sizes of each codelet with 0.5% of noise; from n = 400 up, a codelet's times are scaled by its
    /// factor.
    void import(const std::string& label, const std::map<std::string, double>& factors, int processes = 8) {
        std::lognormal_distribution<double> noise(0, 0.005);
        std::string text = "codelet,process,n,time_us\n";
        for (int process = 0; process < processes; ++process) {
            for (const auto& [codelet, factor] : factors) {
                for (const int n : {100, 200, 400, 800}) {
                    text += fmt::format("{},{},{},{}\n", codelet, process, n,
                                        n * (n >= 400 ? factor : 1) * noise(random_));
                }
            }
        }
        answer({"import", write("times.csv", text), "--device", "cuda0", "--label", label});
    }

private:
    std::mt19937 random_{1};
};

TEST_F(Compare, GroupsSlowdownsByRangeWithEffectAndInterval) {
    import("old", {{"blur", 1}, {"edge", 1}, { "mask", 1 }});
    import("new", {{"blur", 1.2}, {"edge", 1}, { "mask", 0.5 }});
    const json found = answer({"compare", "old", "new"}, 1);
    ASSERT_EQ(found.at("findings").size(), 4);
    const json first = found.at("findings").at(0);
    EXPECT_EQ(first.at("kind"), "slower");
    EXPECT_EQ(first.at("sizes"), json({{"n", 400}}));
    EXPECT_LT(first.at("low"), 0.2);
    EXPECT_GT(first.at("high"), 0.2);
    EXPECT_THAT(
        perfcal({"compare", "old", "new"}).out,
        testing::ContainsRegex("unverified.*Slower\n  blur/imported on cuda0\n +n=400 to n=800 .2 sizes.: "
                               ".[12][09].*Faster\n  mask.*must reach 2.0%.*regression"));
    EXPECT_EQ(answer({"compare", "old", "new", "--codelet", "edge,mask"}).at("verdict"), "pass");
    answer({"compare", "old", "new", "--codelet", "edge,blurr"}, 2);
    answer({"compare", "old", "new", "--device", "cuda0,cuda1"}, 2);
}

TEST_F(Compare, OneProcessASideOrAMissingCodeletIsIncomplete) {
    import("one", {{ "blur", 1 }}, 1);
    import("another", {{ "blur", 2 }}, 1);
    EXPECT_EQ(answer({"compare", "one", "another"}, 3).at("findings").at(0).at("kind"), "inconclusive");
    import("both", {{"blur", 1}, { "edge", 1 }});
    import("blur alone", {{ "blur", 1 }});
    EXPECT_THAT(findings_of(answer({"compare", "both", "blur alone"}, 3)),
                ElementsAre("missing edge/imported"));
    answer({"compare", "blur alone", "both"});
}

TEST_F(Compare, ALargeSlowdownThatIsNotConfirmedIsInEveryFormat) {
    for (const auto& [label, factor] : {std::pair{"old", 1.0}, {"new", 3.0}}) {
        import(label, {{ "edge", 1 }});
        import(label, {{ "blur", factor }}, 1);
    }
    const json found = answer({"compare", "old", "new", "-o", "report.xml", "-o", "report.txt"}, 3);
    EXPECT_EQ(found.at("findings").at(0).at("may_be_slower"), false);
    EXPECT_EQ(found.at("findings").at(2).at("may_be_slower"), true);
    EXPECT_THAT(read_file(folder / "report.txt"), HasSubstr("May be much slower\n  blur/imported on cuda0"));
    EXPECT_THAT(read_file(folder / "report.xml"), HasSubstr("<error message=\"n=400: +"));
}

TEST_F(Compare, ImportsWithOneLabelAreOneSide) {
    for (int i = 0; i < 6; ++i) import("old", {{ "blur", 1 }}, 1);
    import("new", {{ "blur", 1.2 }});
    EXPECT_EQ(answer({"compare", "old", "new"}, 1).at("findings").at(0).at("old").at("processes"), 6);
}

TEST_F(Compare, TakesLabelsIdsAndFiles) {
    import("2", {{ "blur", 1 }});
    copy(database(), folder / "node1.db");
    import("new", {{ "blur", 1.2 }});
    for (const char* old : {"2", "1", "@1", "node1.db", "node1.db:2", "perfcal.db:@1"})
        answer({"compare", old, "new"}, 1);
    answer({"compare", "@2", "perfcal.db"});
    EXPECT_THAT(answer({"compare", "olde", "new"}, 2).at("error"), HasSubstr("its labels are new, 2"));
    EXPECT_THAT(answer({"compare", "node1.db:new", "new"}, 2).at("error"), HasSubstr("its labels are 2,"));
    EXPECT_THAT(answer({"compare", "times.csv", "new"}, 2).at("error"), HasSubstr("not a perfcal database"));
}

TEST_F(Compare, NamesStayTextInMarkdownAndXml) {
    const std::string name = "<b>&[x](y)*";
    import("old\x1b\xff", {{name, 1}, {"gone", 1}, { "same", 1 }});
    import("new", {{name, 1.2}, { "same", 1 }});
    answer({"compare", "old\x1b\xff", "new", "-o", "report.md", "-o", "report.XML"}, 1);
    EXPECT_THAT(read_file(folder / "report.md"),
                HasSubstr("## Slower\n\n- \\<b\\>\\&\\[x\\](y)\\*/imported"));
    EXPECT_EQ(perfcal({"compare", "1", "new", "--format", "markdown"}).out.substr(0, 6), "# \\@1 ");

    boost::property_tree::ptree document;
    read_xml((folder / "report.XML").string(), document);
    const auto& suite = document.get_child("testsuites.testsuite");
    EXPECT_EQ(suite.get<int>("<xmlattr>.tests"), 3);
    EXPECT_EQ(suite.get<int>("<xmlattr>.failures"), 1);
    EXPECT_EQ(suite.get<int>("<xmlattr>.errors"), 1);
    EXPECT_EQ(suite.get<std::string>("testcase.<xmlattr>.name"), name + "/imported");
    EXPECT_EQ(read_file(folder / "report.XML").find_first_of("\x1b\xff"), std::string::npos);
}

TEST_F(Compare, NamesBecomeNeitherListsNorLinksInMarkdown) {
    import("old", {{"- http://x", 1}, { "1. www.x", 1 }});
    import("new", {{"- http://x", 2}, { "1. www.x", 2 }});
    EXPECT_THAT(perfcal({"compare", "old", "new", "--format", "markdown"}).out,
                AllOf(HasSubstr("\n- \\- http\\://x/"), HasSubstr("\n- 1\\. www\\.x/")));
}

TEST_F(Compare, HistoryMarksWhereACodeletChanged) {
    for (const auto& [label, factor] :
         {std::pair{"550", 1.0}, {"560", 1.0}, {"570", 1.3}, {"575", 1.3}, {"580", 1.0}}) {
        import(label, {{ "blur", factor }});
    }
    json changes;
    const json history = answer({"history", "blur"});
    for (const auto& step : history.at("series").at(0).at("steps")) changes.push_back(step.at("change"));
    EXPECT_EQ(changes, json::parse(R"([null, null, "slower", null, "faster"])"));
    EXPECT_THAT(perfcal({"history", "blur"}).out, testing::ContainsRegex("570 [^\n]* <- slower"));
    EXPECT_EQ(perfcal({"history", "triad"}).status, 3);
    EXPECT_THAT(perfcal({"history", "blur", "--variant", "other"}).err, HasSubstr("`perfcal history blur`"));
    EXPECT_EQ(row(answer({"runs"}).at("runs"), "label", "570").at("id"), 3);
}

}  // namespace
}  // namespace perfcal::test
