#include "models/validation.h"
#include "tests/support/program.h"

namespace perfcal::test {
namespace {

class Validate : public Program {
public:
    /// A kernel that takes `microseconds`, a C expression in `len`, by the clock and so on any machine.
    void write_spinner(const std::string& microseconds, const std::string& range) const {
        write_scale("cpu",
                    {{"spins", R"(
            struct timespec t;
            clock_gettime(CLOCK_MONOTONIC, &t);
            const double end = t.tv_sec * 1e6 + t.tv_nsec * 1e-3 + ()" +
                                   microseconds + ");" + sound_loop + R"(
            do clock_gettime(CLOCK_MONOTONIC, &t); while (t.tv_sec * 1e6 + t.tv_nsec * 1e-3 < end);)"}},
                    range);
    }
};

TEST_F(Validate, PassesAModelThatHoldsAndReportsDrift) {
    write_spinner(R"((20 + len / 100.0) * (getenv("SLOW") ? 2 : 1))", "from = 1000, to = 20000");
    answer({"calibrate", "scale.toml", "--device", "cpu", "--budget", "3s"});
    const Words model = sql("SELECT hex(time_table) FROM model");
    const Words command{"validate", "scale", "--points", "10", "--budget", "3s"};
    const json steady = answer(command);
    EXPECT_EQ(steady.at("measured_sizes"), 10);
    EXPECT_EQ(steady.at("drift"), false);

    environment["SLOW"] = "1";
    const json slowed = answer(command, 1);
    EXPECT_EQ(slowed.at("results").at(0).at("drift_direction"), "slower");
    EXPECT_GT(slowed.at("median_error"), 0.3);
    EXPECT_LT(slowed.at("coverage"), 0.5);
    EXPECT_EQ(sql("SELECT hex(time_table) FROM model"), model);
}

TEST_F(Validate, APoorModelOfADeviceThatHasNotChangedIsNoDrift) {
    const std::vector<Check> misses(16, {{1000}, {10, 9, 11}, {15, 15}});
    std::vector<Check> anchors(5, {{1024}, {10, 9, 11}, {10, 15}});
    EXPECT_EQ(drift_of(misses, anchors, 1), Drift::none);
    anchors[0].times_us = {5, 5};
    EXPECT_EQ(drift_of(misses, anchors, 1), Drift::none);
    anchors[1] = {{1'000'000}, {10, 9, 11}, {15, 15}};
    EXPECT_EQ(drift_of(misses, anchors, 1), Drift::none);
    anchors[0].times_us = {15, 15};
    EXPECT_EQ(drift_of(misses, anchors, 1), Drift::slower);
}

TEST_F(Validate, SaysWhatHasNoModel) {
    EXPECT_EQ(answer({"validate", "triad"}, 3).at("missing").at(0).at("codelet"), "triad");
}

using Pins = Program;

TEST_F(Pins, AreMeasuredEvenOutsideTheRange) {
    write_scale("cpu", {{"plain", sound_loop}}, "from = 1000, to = 4000, multiple_of = 10");
    answer({"calibrate", "--at", "n=960,1440", "scale.toml", "--device", "cpu", "--target-error", "50%"});
    for (const char* size : {"n=960", "n=1440"}) {
        EXPECT_EQ(answer({"predict", "scale", size}).at("predictions").at(0).at("basis"), "measured");
    }
    EXPECT_THAT(perfcal({"calibrate", "scale", "--at", "n=1001"}).err, HasSubstr("a multiple of 10"));
    EXPECT_THAT(perfcal({"calibrate", "scale", "--at", "m=1000"}).err, HasSubstr("scale has n"));
}

using SlowCliff = Validate;

TEST_F(SlowCliff, IsFoundWithinFifteenSeconds) {
    const auto cost_us = [](double n) { return (5 + n / 200) * (n > 70'000 ? 3 : 1); };
    write_spinner("(5 + len / 200.0) * (len > 70000 ? 3 : 1)", "from = 1000, to = 4000000");
    answer({"calibrate", "scale.toml", "--device", "cpu", "--budget", "15s"});
    std::string sizes = "n\n63000\n77000\n";
    for (double n = 1000; n < 4e6; n *= 1.1) {
        if (n < 63'000 || n > 77'000) sizes += fmt::format("{:.0f}\n", n);
    }
    const json predictions =
        answer({"predict", "scale", "--sizes", write("sizes.csv", sizes)}).at("predictions");
    double worst = 0;
    for (const auto& each : predictions) {
        worst = std::max(worst,
                         std::abs(each.at("time_us").get<double>() / cost_us(each.at("sizes").at("n")) - 1));
    }
    fmt::print("The largest error at {} sizes is {:.1f}%.\n", predictions.size(), 100 * worst);
    EXPECT_LT(worst, 0.05);
}

}  // namespace
}  // namespace perfcal::test
