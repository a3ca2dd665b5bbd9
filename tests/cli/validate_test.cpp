#include <bit>
#include <deque>

#include "models/fitting/fit.h"
#include "models/validation.h"
#include "tests/support/program.h"
#include "tests/support/records.h"

namespace perfcal::test {
namespace {

class Validate : public ProgramTest {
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
    answer({"calibrate", "scale.toml", "--device", "cpu"});
    const Words model = sql("SELECT hex(time_table) FROM model");
    const Words command{"validate", "scale", "--points", "10"};
    const json steady = answer(command);
    EXPECT_EQ(steady.at("measured_sizes"), 10);
    EXPECT_EQ(steady.at("drift"), false);
    EXPECT_EQ(steady.at("holds"), true);
    const Finished brief = perfcal({"validate", "scale", "--points", "3"});
    EXPECT_EQ(brief.status, 3);
    EXPECT_THAT(brief.out, AllOf(HasSubstr("too few sizes"), testing::Not(HasSubstr("still hold"))));

    environment["SLOW"] = "1";
    const json slowed = answer(command, 1);
    EXPECT_EQ(slowed.at("results").at(0).at("drift_direction"), "slower");
    EXPECT_GT(slowed.at("median_error"), 0.3);
    EXPECT_LT(slowed.at("coverage"), 0.5);
    EXPECT_EQ(sql("SELECT hex(time_table) FROM model"), model);

    // The report and the next calibration go by the same finding.
    EXPECT_THAT(report({}, "fail"), HasSubstr("these models do not hold: scale/spins on cpu"));
    environment.erase("SLOW");
    const Finished again = perfcal({"calibrate", "scale.toml", "--device", "cpu"});
    EXPECT_THAT(again.out + again.err, HasSubstr("a validation has found other times"));
    EXPECT_NE(answer({"report", "-o", "page.html"}).at("grade"), "fail");
}

/// Validates a model of n/100 us with made-up times.
class Validating : public testing::Test {
public:
    /// `factor` gives a visit's time as a multiple of the model's, by its size and whether that is a fresh
    /// one.
    Validation validate(const std::function<double(int64_t, bool)>& factor, int points = 16,
                        uint8_t doubts = 0) const {
        std::map<int64_t, double> seen;
        for (int64_t n = range.from; n <= range.to; n += 1 + n / 4) seen[n] = static_cast<double>(n) / 100;
        const SeriesResults series = timed_series("cpu", "v", seen);
        const TimeTable table =
            fit_model(series.record.codelet, pool_visits(series.times), Effort::bounded, {}).table;
        std::mt19937_64 random(1);
        std::deque<StoredTime> visits;
        std::vector<const StoredTime*> times;
        for (const Sizes& sizes : validation_sizes(table, {range}, points, random)) {
            const double time_us =
                static_cast<double>(sizes[0]) / 100 * factor(sizes[0], !seen.contains(sizes[0]));
            times.push_back(&visits.emplace_back(
                StoredTime{.sizes = sizes, .summary = {.median_us = time_us, .doubts = doubts}}));
        }
        return validate_model(table, {range}, times);
    }

    static std::function<double(int64_t, bool)> by(double factor) {
        return [=](int64_t /*n*/, bool /*is_fresh*/) { return factor; };
    }

    SizeRange range{"n", 1000, 1'000'000};
};

TEST_F(Validating, AModelHoldsOnlyIfItsIntervalsDo) {
    EXPECT_EQ(validate(by(1.01)).validity, Validity::holds);
    EXPECT_EQ(validate(by(1.08)).validity, Validity::poor_coverage);
    EXPECT_EQ(validate(by(1.2)).drift, Drift::slower);
    EXPECT_EQ(validate(by(0.8)).drift, Drift::faster);
}

TEST_F(Validating, APoorModelOfADeviceThatHasNotChangedIsNoDriftAndDoesNotHold) {
    EXPECT_EQ(validate([](int64_t /*n*/, bool is_fresh) { return is_fresh ? 1.5 : 1; }).validity,
              Validity::large_errors);
    EXPECT_EQ(validate([](int64_t n, bool /*is_fresh*/) { return n > 180'000 ? 5 : 1; }).validity,
              Validity::large_errors);
}

TEST_F(Validating, FewOrDisturbedSizesCannotShowThatItHolds) {
    EXPECT_EQ(validate(by(1), 3).validity, Validity::too_few_sizes);
    EXPECT_EQ(validate(by(1000), 2).validity, Validity::large_errors);
    EXPECT_EQ(validate(by(1), 16, tag_shared).validity, Validity::too_few_sizes);
    EXPECT_EQ(validate(by(3), 16, tag_shared).validity, Validity::too_few_sizes);
}

TEST_F(Validating, ASmallRangeIsJudgedByAllItsSizes) {
    range = {"n", 1, 6};
    EXPECT_EQ(validate(by(1)).validity, Validity::holds);
    EXPECT_TRUE(validate(by(1.5)).refutes());
}

TEST_F(Validate, SaysWhatHasNoModel) {
    EXPECT_EQ(answer({"validate", "triad"}, 3).at("missing").at(0).at("codelet"), "triad");
}

using Pins = ProgramTest;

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

TEST_F(Validate, ACodeletThatRequiresPowersOfTwoIsTestedAtThose) {
    write_scale("cpu", {{"plain", sound_loop}}, "from = 256, to = 65536");
    write("scale.toml", read_file(folder / "scale.toml") + "require = ['2^floor(log2(n)) == n']\n");
    answer({"calibrate", "scale.toml", "--device", "cpu", "--budget", "200s"});
    const Finished run = perfcal({"validate", "scale", "--budget", "200s", "--json"});
    // Of the nine, a calibration may miss some, and its fit may set one aside as an outlier.
    const json checks = json::parse(run.out).at("results").at(0).at("checks");
    EXPECT_GE(checks.size(), 5) << run.out;
    for (const auto& check : checks)
        EXPECT_TRUE(std::has_single_bit(check.at("sizes").at("n").get<unsigned>())) << check;
}

}  // namespace
}  // namespace perfcal::test
