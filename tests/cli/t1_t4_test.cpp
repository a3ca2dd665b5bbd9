#include "tests/support/kernels.h"

namespace perfcal::test {
namespace {

class TuningFormats : public KernelTest {
public:
    TuningFormats() {
        write(
            "scale.cl",
            R"(kernel void scale(global float* y, global const float* x, local float* tile, float gain, int n) {
            for (int i = get_global_id(0) * items; i < min(n, (int)(get_global_id(0) + 1) * items); ++i) y[i] = gain * x[i] + (items == 4); })");
    }

    const std::string problem = R"json({
"General": {"BenchmarkName": "scaling"},
"Budget": [{"Type": "ConfigurationCount", "BudgetValue": 10}],
"ConfigurationSpace": {
  "TuningParameters": [
    {"Name": "threads", "Type": "int", "Values": "[2**i for i in range(4, 6)]", "Default": 32},
    {"Name": "items", "Type": "int", "Values": "[1, 4]", "Default": 1}],
  "Conditions": [{"Expression": "16 <= threads * items != 32", "Parameters": ["threads", "items"]},
                 {"Expression": "items == 1 or threads == 16", "Parameters": ["threads", "items"]}]},
"KernelSpecification": {
  "Language": "OpenCL", "KernelName": "scale", "KernelFile": "scale.cl", "GlobalSizeType": "OpenCL",
  "GlobalSize": {"X": "1024 // items"}, "LocalSize": {"X": "threads"},
  "Arguments": [
    {"Name": "y", "Type": "float", "MemoryType": "Vector", "AccessType": "WriteOnly", "Size": 1000},
    {"Name": "x", "Type": "float4", "MemoryType": "Vector", "AccessType": "ReadOnly", "Size": "1000 / 4", "FillType": "Constant", "FillValue": 3},
    {"Name": "tile", "Type": "float", "MemoryType": "Local", "Size": "threads"},
    {"Name": "gain", "Type": "float", "MemoryType": "Scalar", "FillValue": 0.5},
    {"Name": "n", "Type": "int32", "MemoryType": "Scalar", "FillValue": 1000}],
  "ReferenceArguments": [{"Name": "wanted", "TargetName": "y", "FillType": "Constant", "FillValue": 1.5}]}})json";
};

TEST_F(TuningFormats, AT1FileIsTunedAsItIsAndItsResultsGoOutAndComeBackAsT4) {
    write("scale.json", problem);
    const json tuned = answer({"tune", "scale.json", "--device", "opencl0"});
    EXPECT_EQ(tuned.at("trace").size(), 2);
    EXPECT_EQ(row(tuned.at("trace"), "outcome", "wrong_result").at("config").at("items"), 4);
    EXPECT_EQ(tuned.at("best").at("config"), json({{"items", 1}, {"threads", 16}}));
    EXPECT_EQ(tuned.at("results").at(0).at("verification"), "full");

    EXPECT_EQ(answer({"export", "t4", "scaling", "-o", "t4.json"}).at("results"), 2);
    EXPECT_THAT(perfcal({"export", "t4", "scaling", "--device", "opencl0", "absent=1"}).err,
                AllOf(HasSubstr("absent"), testing::Not(HasSubstr("--at"))));
    EXPECT_THAT(perfcal({"export", "t4", "scaling", "--device", "opnecl"}).err, HasSubstr("did you mean"));
    const json results = json::parse(read_file(folder / "t4.json")).at("results");
    EXPECT_EQ(row(results, "invalidity", "correctness").at("correctness"), 0);
    const double time_ms = row(results, "invalidity", "correct").at("measurements").at(0).at("value");
    EXPECT_DOUBLE_EQ(answer({"tune", "--replay", "t4.json"}).at("best").at("time_us"), 1e3 * time_ms);
    EXPECT_EQ(answer({"import", "t4.json", "--db", "other.db"}).at("imported"), 1);

    answer({"new", "copy", "--from", "scale.json"});
    EXPECT_EQ(answer({"codelets", "copy/copy.toml"})
                  .at("codelets")
                  .at(0)
                  .at("variants")
                  .at(0)
                  .at("tunables")
                  .at("threads"),
              json({16, 32}));
}

TEST_F(TuningFormats, AMistakeInAT1FileNamesItsLine) {
    for (const auto& [from, to, complaint] : std::vector<std::array<std::string, 3>>{
             {"[1, 4]", "__import__('os').system('touch ran')", ":7: Values: bad expression"},
             {"\"X\": \"threads\"", "\"X\": \"block_size_x\"",
              ":12: X: bad expression \"block_size_x\": 'block_size_x' is not a tuning parameter"},
             {R"("TargetName": "y")", R"("TargetName": "Y")", ":19: TargetName: no vector has this name"},
             {"scale.cl", "absent.cl", ":11: KernelFile: "},
             {"\"OpenCL\",", "\"Vulkan\",", ":11: Language: "},
             {"\"int32\"", "\"integer\"", ":18: Type: "},
             {"\"Constant\"", "\"Script\"", ":15: FillType: perfcal runs no script"},
             {"\"Default\": 1}", "\"Default\": 1", ":7: "}}) {
        write("scale.json", replaced(problem, from, to));
        const Finished run = perfcal({"tune", "scale.json"});
        EXPECT_EQ(run.status, 2);
        EXPECT_THAT(run.err, HasSubstr("scale.json" + complaint));
    }
    EXPECT_FALSE(exists(folder / "ran"));
}

TEST_F(TuningFormats, AT4TimeTakesItsUnitFromTheFileAndIsNeverGuessed) {
    const std::string results = R"("results": [
        {"configuration": {"a": 1}, "times": {"runtimes": [3, 1, 2]}, "invalidity": "correct", "correctness": 1},
        {"configuration": {"a": 2}, "times": {}, "invalidity": "correct", "correctness": 0, "measurements": [{"name": "time", "value": 1, "unit": "ns"}]},
        {"configuration": {"a": 3}, "times": {}, "invalidity": "correct", "correctness": 1, "measurements": [{"name": "Time", "value": 1, "unit": "s"}]}]})";
    write("t4.json", R"({"metadata": {"timeunit": "miliseconds"}, )" + results);
    EXPECT_EQ(answer({"tune", "--replay", "t4.json"}).at("best").at("time_us"), 2000);
    write("t4.json", "{" + results);
    EXPECT_THAT(perfcal({"tune", "--replay", "t4.json"}).err, HasSubstr("a time with no unit"));
}

}  // namespace
}  // namespace perfcal::test
