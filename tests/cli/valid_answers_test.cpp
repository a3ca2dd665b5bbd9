// What may not be served is refused alike by the C API and by the commands.

#include <perfcal/perfcal.h>

#include "core/units.h"
#include "db/run_writer.h"
#include "host/machine.h"
#include "tests/support/machine.h"
#include "tests/support/program.h"

namespace perfcal::test {
namespace {

class ValidAnswers : public ProgramTest {
public:
    ~ValidAnswers() override {
        perfcal_scheduler_destroy(scheduler);
        perfcal_close(models);
    }

    void open(const Machine& machine) {
        machine.store(database());
        ASSERT_EQ(perfcal_open(database().c_str(), &models), PERFCAL_OK);
        ASSERT_EQ(perfcal_scheduler_create(models, nullptr, 0, 0, &scheduler), PERFCAL_OK);
    }

    static Machine with_links() {
        Machine machine;
        machine.add("cpu", 0, 1);
        machine.link(TransferKind::h2d_pinned, "cuda0", 1e6);
        machine.link(TransferKind::d2h_pinned, "cuda0", 1e6);
        return machine;
    }

    /// That the C API, `predict`, `place` and `plan` all give the task to this variant of cuda0, or all to
    /// the CPU.
    void expect_on_gpu(int64_t n, const std::string& variant) const {
        SCOPED_TRACE(n);
        const std::string device = variant.empty() ? "cpu" : "cuda0";
        const std::string size = fmt::format("n={}", n);
        const perfcal_model* model = nullptr;
        const char* best = "";
        perfcal_find(models, "stream", "cuda0", &model);
        EXPECT_EQ(perfcal_best_variant(model, &n, 1, &best), variant.empty() ? PERFCAL_NO_MODEL : PERFCAL_OK);
        EXPECT_EQ(best, variant);
        const perfcal_task task{"stream", &n, 1};
        perfcal_placement placement{};
        ASSERT_EQ(perfcal_choose(scheduler, &task, 0, &placement), PERFCAL_OK);
        EXPECT_EQ(placement.device, device);

        const json predicted =
            answer({"predict", "stream", size, "--device", "cuda0"}, variant.empty() ? 3 : 0);
        EXPECT_EQ(predicted.at("predictions").empty() ? "" : predicted["predictions"][0]["variant"], variant);
        EXPECT_EQ(answer({"place", "stream", size}).at("device"), device);
        write("graph.json", json{{{"codelet", "stream"}, {"sizes", {{"n", n}}}}}.dump());
        EXPECT_EQ(row(answer({"plan", "graph.json"}).at("devices"), "device", device).at("tasks"), 1);
    }

    perfcal_models* models = nullptr;
    perfcal_scheduler* scheduler = nullptr;
};

TEST_F(ValidAnswers, AVariantIsServedOnlyWhereItsRequirementsHold) {
    Machine machine = with_links();
    SeriesRecord& blocked = machine.add("cuda0", 1, 1e-4, "blocked");
    blocked.constraints = {{"n % BLOCK == 0"}, {{"BLOCK", "16"}}};
    blocked.tuning = Tuning::everywhere(blocked.constraints.defaults);
    machine.add("cuda0", 2, 2e-4, "even").constraints.require = {"n % 2 == 0"};
    open(machine);
    expect_on_gpu(16'000, "blocked");
    expect_on_gpu(16'002, "even");
    expect_on_gpu(16'001, "");
    EXPECT_THAT(perfcal({"predict", "stream", "n=16001"}).err, HasSubstr("even: it requires n % 2 == 0"));
}

TEST_F(ValidAnswers, OrWhereItsBuffersFit) {
    Machine machine = with_links();
    machine.add("cuda0", 1, 1e-4).constraints.capacity = {12 * mib, 16 * mib};
    open(machine);
    expect_on_gpu(mib, "v");
    expect_on_gpu(mib + 1, "");
}

TEST_F(ValidAnswers, ATunedConfigurationOnlyWhereItWasVerified) {
    Machine machine = with_links();
    SeriesRecord& tuned = machine.add("cuda0", 1, 1e-4);
    tuned.constraints = {{"n % BLOCK == 0"}, {{"BLOCK", "2"}}};
    tuned.tuning = Tuning::everywhere({{"BLOCK", "4"}});
    open(machine);
    expect_on_gpu(500'000, "v");
    expect_on_gpu(5'000'000, "");
    expect_on_gpu(996, "");

    answer({"export", "header", "-o", "tuned.h"});
    write("main.c", R"(#include "tuned.h"
        int main(void) {
            return !(perfcal_stream_v_cuda0(500000)->BLOCK == 4 && perfcal_stream_v_cuda0(500002)->BLOCK == 2 &&
                     perfcal_stream_v_cuda0(5000000)->BLOCK == 2 && !perfcal_stream_v_cuda0(500001));
        })");
    const std::string command = "cc -std=c99 -pedantic -Wall -Wextra -Werror main.c && ./a.out";
    EXPECT_EQ(std::system(fmt::format("cd {} && {}", shell_word(folder.string()), command).c_str()), 0)
        << read_file(folder / "tuned.h");
}

TEST_F(ValidAnswers, ImportedSizesAreTakenInTheManifestsOrder) {
    const auto expect_time_of_first_size = [&](const char* codelet, const Sizes& sizes) {
        const perfcal_model* model = nullptr;
        perfcal_estimate estimate{};
        ASSERT_EQ(perfcal_find(models, codelet, "cuda0", &model), PERFCAL_OK);
        ASSERT_EQ(perfcal_predict(model, sizes.data(), sizes.size(), &estimate), PERFCAL_OK);
        EXPECT_EQ(estimate.time_us, sizes[0]) << codelet;
    };
    write("times.csv",
          "codelet,device,K,N,M,time_us\nsgemm,cuda0,10,20,30,30\nsgemm,cuda0,30,20,10,10\n"
          "stream,cuda0,10,20,,20\nstream,cuda0,20,10,,10\n");
    answer({"import", "times.csv"});
    // Its manifest comes only after the import, and on another device.
    SeriesRecord record = timed_series("cpu", "v", {}).record;
    record.codelet.sizes.push_back({"k", 1, 100});
    {
        Database opened = Database::open_for_writing(database());
        RunWriter writer(opened, {.host = host_name()});
        writer.add(record, timed_cell({1, 1}, 1));
        writer.finish(RunStatus::complete);
    }
    ASSERT_EQ(perfcal_open(database().c_str(), &models), PERFCAL_OK);
    expect_time_of_first_size("sgemm", {30, 20, 10});
    expect_time_of_first_size("stream", {20, 10});
}

}  // namespace
}  // namespace perfcal::test
