#include "serve/snapshot.h"

#include "host/fingerprint.h"
#include "tests/support/records.h"
#include "tests/support/sandbox.h"

namespace perfcal::test {
namespace {

class Serving : public Sandbox {
public:
    SeriesResults& add(const std::string& variant, const std::map<int64_t, double>& times,
                       const char* device = "cuda0") {
        return all.emplace_back(timed_series(device, variant, times));
    }

    Prediction predict(int64_t n, const Conditions& conditions = {}) {
        const DeviceModel* model =
            snapshot.emplace(all, empty, conditions).find("stream", all.at(0).record.device.id);
        return model != nullptr ? model->predict(Sizes{n}).value_or(Prediction{}) : Prediction{};
    }

    Database empty = Database::open_for_reading(database());
    std::vector<SeriesResults> all;
    std::optional<Snapshot> snapshot;
    const CellRecord failure{{1000}, 1, 1, Failure{Outcome::wrong_result}};
    const CellRecord crash{{1000}, 1, 1, Failure{Outcome::crash}};
};

TEST_F(Serving, ServesTheFastestVariantAtEachSize) {
    add("small", {{10, 1}, {1000, 100}});
    add("large", {{10, 5}, {1000, 50}});
    add("barely measured", {{10, 2}, {11, 0.01}});
    EXPECT_EQ(predict(10).variant->name(), "small");
    EXPECT_EQ(predict(1000).variant->name(), "large");
}

TEST_F(Serving, NeverPoolsClocksOrCacheStates) {
    SeriesResults& series = add("v", {{10, 8}});
    series.add(timed_cell({10}, 2, Clock::device));
    series.add(timed_cell({10}, 9, Clock::host, Cache::cold));
    EXPECT_EQ(predict(10).estimate.time_us, 8);
    EXPECT_EQ(predict(10, {.clock = Clock::device}).estimate.time_us, 2);
    EXPECT_EQ(predict(10, {.cache = Cache::cold}).estimate.time_us, 9);
    EXPECT_EQ(predict(10, {Clock::device, Cache::cold}).variant, nullptr);
}

TEST_F(Serving, KeepsALoadedModelApart) {
    add("v", {{10, 1}}, "cpu");
    add("v", {{10, 3}}, "cpu").record.loaded = true;
    EXPECT_EQ(predict(10).estimate.time_us, 1);
    EXPECT_EQ(predict(10, {.prefer_loaded = true}).estimate.time_us, 3);
}

TEST_F(Serving, AQuickRunAddsToALongOne) {
    add("v", {{10, 1}, {1000, 100}});
    add("v", {{20, 2}});
    EXPECT_EQ(predict(1000).estimate.basis, Basis::measured);
    EXPECT_EQ(predict(20).estimate.basis, Basis::measured);
}

TEST_F(Serving, AFullRunOnADeviceThatHasChangedReplacesTheOlderOnes) {
    add("v", {{10, 1}, {100, 10}, {1000, 100}});
    add("v", {{10, 1}, {100, 10}, {1000, 100}});
    add("v", {{10, 2}, {100, 20}, {1000, 200}});
    EXPECT_EQ(predict(100).estimate.time_us, 20);
}

TEST_F(Serving, AFailedRunGivesNoTimesAndDisplacesNone) {
    add("v", {{10, 0.5}}).add(failure);
    EXPECT_EQ(predict(10).variant, nullptr);
    add("v", {{10, 1}, {1000, 100}});
    SeriesResults& edited = add("v", {{10, 0.5}});
    edited.record.codelet.source_hash = "edited";
    edited.add(crash);
    EXPECT_EQ(predict(10).estimate.time_us, 1);
    EXPECT_FALSE(predict(10).variant->pool.open_failure);
}

TEST_F(Serving, AnOlderModelDoesNotStandInForCodeThatIsNowWrong) {
    const auto with_driver = [&](SeriesResults& series, const char* contents) -> SeriesResults& {
        const std::string driver = write("libdriver.so", contents);
        series.record.device.files = {{driver, fingerprint(driver)}};
        return series;
    };
    with_driver(add("v", {{10, 1}}), "old");
    with_driver(add("v", {}), "new").add(failure);
    EXPECT_EQ(predict(10).variant, nullptr);
    write("libdriver.so", "old");
    EXPECT_EQ(predict(10).estimate.time_us, 1);
}

TEST_F(Serving, ALaterFailureHidesNoWrongResult) {
    add("v", {{10, 1}, {1000, 1}});
    add("v", {}).add(failure);
    add("v", {}).add({{20}, 1, 1, Failure{Outcome::timeout}});
    add("v", {{20, 1}});
    EXPECT_EQ(predict(10).variant, nullptr);
}

TEST_F(Serving, AWrongConfigurationIsServedAtNoSize) {
    const Configuration small{{"B", "1"}};
    add("v", {{10, 1}, {1000, 1}}).record.tuning = {{{1, small}, {100, {{"B", "2"}}}}};
    SeriesResults& forced = add("v", {});
    forced.record.tuning = Tuning::everywhere(small);
    forced.add(failure);
    EXPECT_EQ(predict(10).variant, nullptr);
    EXPECT_NE(predict(1000).variant, nullptr);
}

TEST_F(Serving, AnImportNeitherDisplacesAMeasuredModelNorMakesGoodAWrongOne) {
    add("v", {{10, 1}});
    SeriesResults& imported = add("imported", {{10, 0.5}});
    imported.run_kind = RunKind::imported;
    imported.record.device.driver = "a label";
    EXPECT_EQ(predict(10).estimate.time_us, 1);
    add("v", {}).add(failure);
    EXPECT_EQ(predict(10).variant, nullptr);
}

TEST_F(Serving, AShortRunNeverDisplacesABetterOne) {
    const auto line = [](int64_t count, double us_per_element) {
        std::map<int64_t, double> times;
        for (int64_t n = 1; n <= count; ++n) times[100 * n] = us_per_element * static_cast<double>(100 * n);
        return times;
    };
    add("v", line(20, 1));
    for (int run = 0; run < 40; ++run) add("v", line(2, 1));
    EXPECT_EQ(predict(2000).estimate.basis, Basis::measured);
    add("v", line(12, 1)).origin = "a shard";
    EXPECT_EQ(predict(2000).estimate.basis, Basis::measured);
    add("v", line(12, 2)).origin = "a shard of a device that has changed";
    EXPECT_EQ(predict(1000).estimate.time_us, 2000);
}

TEST_F(Serving, OnlyAPassAtTheSameSizeClearsAWrongResult) {
    add("v", {{10, 1}});
    add("v", {}).add(failure);
    EXPECT_EQ(predict(10).variant, nullptr);
    add("v", {{10, 1}, {1024, 1}});
    add("v", {{1000, 1}}).times[0].verification = Verification::guards;
    EXPECT_EQ(predict(10).variant, nullptr);
    add("v", {{1000, 1}});
    EXPECT_FALSE(predict(10).variant->pool.open_failure);
}

TEST_F(Serving, AVariantThatPassedAndThenCrashedIsALastResort) {
    add("erratic", {{10, 1}, {1000, 1}});
    add("erratic", {}).add(crash);
    EXPECT_TRUE(predict(10).variant->pool.open_failure);
    add("sound", {{10, 2}});
    EXPECT_EQ(predict(10).variant->name(), "sound");
}

TEST_F(Serving, ANewStackMakesAModelStaleAndARollbackRevivesIt) {
    const auto measure_with_driver = [&](const char* contents, double time_us) {
        const std::string driver = write("libdriver.so", contents);
        if (time_us > 0) add("v", {{10, time_us}}).record.device.files = {{driver, fingerprint(driver)}};
    };
    measure_with_driver("old", 1);
    EXPECT_EQ(predict(10).variant->pool.stale_reason, "");
    measure_with_driver("new", 0);
    EXPECT_THAT(predict(10).variant->pool.stale_reason, HasSubstr("libdriver.so has changed"));
    measure_with_driver("new", 2);
    EXPECT_EQ(predict(10).estimate.time_us, 2);
    measure_with_driver("old", 0);
    EXPECT_EQ(predict(10).estimate.time_us, 1);
    EXPECT_EQ(predict(10).variant->pool.stale_reason, "");
}

TEST_F(Serving, PrefersThisHostInASharedDatabase) {
    add("v", {{10, 1}});
    add("v", {{10, 2}}).host = "another node";
    EXPECT_EQ(predict(10).estimate.time_us, 1);
}

}  // namespace
}  // namespace perfcal::test
