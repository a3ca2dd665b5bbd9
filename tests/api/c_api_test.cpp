#include <perfcal/perfcal.h>

#include "db/run_writer.h"
#include "host/fingerprint.h"
#include "tests/support/records.h"
#include "tests/support/sandbox.h"

namespace perfcal::test {
namespace {

class CApi : public Sandbox {
public:
    CApi() {
        SeriesResults series = timed_series("cpu", "v", {});
        series.record.sources = {{source, fingerprint(source)}};
        Database opened = Database::open_for_writing(database());
        RunWriter writer(opened, {.host = series.host});
        writer.add(series.record, timed_cell({100}, 1));
        writer.add(series.record, timed_cell({10'000}, 100));
        writer.finish(RunStatus::complete);
    }
    ~CApi() override { perfcal_close(models); }

    std::string source = write("kernel.c", "first version");
    perfcal_models* models = nullptr;
    const perfcal_model* model = nullptr;
    perfcal_estimate estimate{};
    int64_t n = 1000;
};

TEST_F(CApi, Predicts) {
    ASSERT_EQ(perfcal_open(database().c_str(), &models), PERFCAL_OK);
    ASSERT_EQ(perfcal_find(models, "stream", "cpu", &model), PERFCAL_OK);
    ASSERT_EQ(perfcal_predict(model, &n, 1, &estimate), PERFCAL_OK);
    EXPECT_NEAR(estimate.time_us, 10, 1e-9);
    EXPECT_EQ(estimate.basis, PERFCAL_INTERPOLATED);
}

TEST_F(CApi, AStaleModelStillAnswers) {
    write("kernel.c", "second version");
    ASSERT_EQ(perfcal_open(database().c_str(), &models), PERFCAL_OK);
    ASSERT_EQ(perfcal_find(models, "stream", "cpu", &model), PERFCAL_STALE);
    EXPECT_EQ(perfcal_predict(model, &n, 1, &estimate), PERFCAL_STALE);
    EXPECT_NEAR(estimate.time_us, 10, 1e-9);
    EXPECT_THAT(perfcal_last_error(), HasSubstr("kernel.c has changed"));
}

TEST_F(CApi, EveryMistakeIsAStatus) {
    EXPECT_EQ(perfcal_open((folder / "none.db").c_str(), &models), PERFCAL_BAD_DATABASE);
    EXPECT_EQ(perfcal_open(source.c_str(), &models), PERFCAL_BAD_DATABASE);
    EXPECT_EQ(perfcal_open(database().c_str(), nullptr), PERFCAL_BAD_ARGUMENT);
    ASSERT_EQ(perfcal_open(database().c_str(), &models), PERFCAL_OK);
    EXPECT_EQ(perfcal_find(models, "stream", "cuda0", &model), PERFCAL_NO_MODEL);
    EXPECT_EQ(perfcal_predict(model, &n, 1, &estimate), PERFCAL_BAD_ARGUMENT);
    ASSERT_EQ(perfcal_find(models, "stream", "cpu", &model), PERFCAL_OK);
    EXPECT_EQ(perfcal_predict(model, &n, 0, &estimate), PERFCAL_BAD_ARGUMENT);
    n = -1;
    EXPECT_EQ(perfcal_predict(model, &n, 1, &estimate), PERFCAL_BAD_ARGUMENT);
}

}  // namespace
}  // namespace perfcal::test
