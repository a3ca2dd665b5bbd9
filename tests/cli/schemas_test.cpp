// Every `answer` of every test is held to its command's schema. These test the schemas themselves.

#include <toml++/toml.h>

#include "tests/support/machine.h"
#include "tests/support/program.h"

namespace perfcal::test {
namespace {

class Schemas : public ProgramTest {
public:
    static json manifest_as_json(const std::filesystem::path& path) {
        const toml::table table = toml::parse_file(path.string());
        std::ostringstream text;
        text << toml::json_formatter(table);
        return json::parse(text.str());
    }
};

TEST_F(Schemas, AnUnknownKeyAMissingOneAndAWrongTypeAreEachRefused) {
    Machine::with_gpu().store(database());
    const json sound = answer({"predict", "stream", "n=5000"});
    const auto faults_after = [&](const char* change) {
        json changed = sound;
        changed.at("predictions").at(0).merge_patch(json::parse(change));
        return schema_faults("predict", changed);
    };
    EXPECT_THAT(faults_after(R"({"surprise": 1})"), HasSubstr("surprise"));
    EXPECT_THAT(faults_after(R"({"time_us": null})"), HasSubstr("time_us"));
    EXPECT_THAT(faults_after(R"({"sizes": {"n": "many"}})"), HasSubstr("[sizes]"));
}

TEST_F(Schemas, DescribeFeedbackAndAFigure) {
    Machine::with_gpu().store(database());
    EXPECT_TRUE(answer({"feedback"}).contains("feedback"));
    EXPECT_EQ(answer({"feedback", "--clear"}).at("cleared"), 0);
    EXPECT_EQ(answer({"export", "svg", "stream", "-o", "stream.svg"}).at("file"), "stream.svg");
}

TEST_F(Schemas, TheManifestsAcceptsTheBuiltInsAndANewCodeletButNoMisspeltKey) {
    const json built_ins = answer({"codelets"}).at("codelets");
    ASSERT_GT(built_ins.size(), 20);
    for (const auto& each : built_ins)
        EXPECT_EQ(schema_faults("manifest", manifest_as_json(each.at("manifest"))), "") << each.at("name");
    json own = manifest_as_json(folder / answer({"new", "blur"}).at("manifest").get<std::string>());
    EXPECT_EQ(schema_faults("manifest", own), "");
    own.at("variant").at(0)["tuneables"] = json::object();
    EXPECT_THAT(schema_faults("manifest", own), HasSubstr("tuneables"));
}

}  // namespace
}  // namespace perfcal::test
