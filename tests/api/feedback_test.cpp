#include <perfcal/perfcal.hpp>

#include "tests/support/machine.h"
#include "tests/support/program.h"

namespace perfcal::test {
namespace {

/// `cpu` is calibrated at 1000 us for n = 100,000.
class RuntimeFeedback : public ProgramTest {
public:
    RuntimeFeedback() {
        Machine::with_gpu().store(database());
        model = models.emplace(database().c_str()).find("stream", "cpu");
    }

    void observe(int count, double time_us) const {
        for (int i = 0; i < count; ++i) model->observe({100'000}, time_us * (1 + 0.001 * (i % 7 - 3)));
    }

    double served_us(int64_t n = 100'000) const {
        models->flush();
        models->reload();
        return model->predict({n}).time_us;
    }

    std::optional<api::Models> models;
    std::optional<api::Model> model;
};

TEST_F(RuntimeFeedback, CorrectsLaterSnapshotsAndRaisesDrift) {
    const Words cells = sql("SELECT count(*) FROM cell");
    EXPECT_EQ(answer({"feedback"}).at("feedback").size(), 0);
    observe(20, 2000);
    EXPECT_NEAR(model->predict({100'000}).time_us, 1000, 1);
    EXPECT_NEAR(served_us(), 2000, 10);
    EXPECT_NEAR(served_us(1000), 10, 1);
    EXPECT_NEAR(model->drift(), 2, 0.01);
    EXPECT_EQ(sql("SELECT count(*) FROM cell"), cells);
    EXPECT_NEAR(answer({"feedback"}, 1).at("feedback").at(0).at("drift_factor"), 2, 0.01);
    EXPECT_THAT(perfcal({"predict", "stream", "n=100000"}).err, HasSubstr("has drifted"));
    EXPECT_EQ(answer({"feedback", "--clear", "--device", "cuda0"}).at("cleared"), 0);
    EXPECT_EQ(answer({"feedback", "--clear"}).at("cleared"), 20);
    EXPECT_NEAR(served_us(), 1000, 1);
}

TEST_F(RuntimeFeedback, OneWildObservationChangesNothing) {
    const double before = served_us();
    observe(1, 1e9);
    EXPECT_EQ(served_us(), before);
    observe(20, 1000);
    EXPECT_EQ(served_us(), before);
    EXPECT_EQ(model->drift(), 1);
}

TEST_F(RuntimeFeedback, KeepsOnlyTheLatestAndForgetsOnRecalibration) {
    observe(1000, 2000);
    served_us();
    observe(1000, 1500);
    EXPECT_NEAR(served_us(), 1500, 10);
    EXPECT_EQ(sql("SELECT count(*) FROM observation"), Words{"64"});
    Machine::with_gpu().store(database());
    EXPECT_NEAR(served_us(), 1000, 1);
}

TEST_F(RuntimeFeedback, SurvivesAFailedFlushAndIsStoredOnClose) {
    observe(20, 2000);
    std::filesystem::rename(database(), folder / "away.db");
    EXPECT_EQ(perfcal_flush(models->get()), PERFCAL_BAD_DATABASE);
    EXPECT_EQ(perfcal_reload(models->get()), PERFCAL_BAD_DATABASE);
    EXPECT_NEAR(model->predict({100'000}).time_us, 1000, 1);
    std::filesystem::rename(folder / "away.db", database());
    models.reset();
    EXPECT_EQ(sql("SELECT count(*) FROM observation"), Words{"20"});
}

TEST_F(RuntimeFeedback, RefusesTimesThatCannotBe) {
    const int64_t n = 1000;
    for (const double time_us : {0.0, -1.0, double{NAN}, double{INFINITY}})
        EXPECT_EQ(perfcal_observe(model->get(), nullptr, &n, 1, time_us), PERFCAL_BAD_ARGUMENT);
}

}  // namespace
}  // namespace perfcal::test
