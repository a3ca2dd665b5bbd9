// Times a default calibration and a default qualification of five simulated devices, each twice with one
// seed. Then compares the models of eight identical cards with those of one alone.

#include <fmt/format.h>

#include "core/statistics.h"
#include "core/stopwatch.h"
#include "engine/sizes/size_grid.h"
#include "host/scratch_folder.h"
#include "tests/support/simulator.h"

namespace perfcal::perf {
namespace {

/// Returns the run's digest.
template <class Workflow>
std::string time_workflow(const char* name, Workflow workflow) {
    const ScratchFolder scratch;
    const Invocation invocation{scratch.path() / "perfcal.db"};
    test::Simulator machine(test::five_devices());
    engine::Observer observer;
    const Stopwatch watch;
    const auto run = workflow(engine::Context{invocation, machine, observer});
    size_t cells = 0;
    for (const auto& series : run.series)
        cells += std::ranges::count(series.results.times, Clock::host, &StoredTime::clock);
    fmt::print("{:<9} {:.2f} s for {:.1f} simulated s, {} series, {} cells; digest {}\n", name,
               watch.seconds(), run.seconds, run.series.size(), cells, test::digest_of(run));
    return test::digest_of(run);
}

/// Of the matrix products' models on the worst card, after a default calibration: their mean error.
double worst_card_error(int cards, uint32_t seed) {
    const ScratchFolder scratch;
    const Invocation invocation{scratch.path() / "perfcal.db"};
    std::vector<test::SimulatedDevice> devices = test::five_devices();
    devices.resize(2, devices[0]);
    std::ranges::copy(test::identical_gpus(cards), std::back_inserter(devices));
    test::Simulator machine(devices, seed);
    engine::Observer observer;
    engine::calibrate({.seed = seed}, {invocation, machine, observer});

    Database database = Database::open_for_reading(invocation.database_path());
    const Snapshot snapshot(database, {Clock::device});
    double worst = 0;
    for (const auto& card : std::span(devices).subspan(2)) {
        std::vector<double> errors;
        for (const char* name : {"sgemm", "dgemm", "dsyrk", "dtrsm"}) {
            const DeviceModel* model = snapshot.find(name, card.info.identity.id);
            if (model == nullptr) continue;
            for (const Sizes& sizes : engine::scattered(model->codelet().sizes, 1000, 10'000'000)) {
                test::Work work{name};
                for (size_t i = 0; i < sizes.size(); ++i)
                    work.scalars[model->codelet().sizes[i].name] = static_cast<double>(sizes[i]);
                errors.push_back(
                    std::abs(model->predict(sizes).value().estimate.time_us / card.cost(work) - 1));
            }
        }
        worst = std::max(worst, mean(errors));
    }
    return worst;
}

}  // namespace
}  // namespace perfcal::perf

int main() {
    using namespace perfcal;
    const auto calibrate = [](const engine::Context& context) {
        return engine::calibrate({.seed = 1}, context);
    };
    const auto qualify = [](const engine::Context& context) {
        return engine::qualify({.budget_s = 120, .seed = 1}, {}, context);
    };
    const bool calibrates_alike =
        perf::time_workflow("calibrate", calibrate) == perf::time_workflow("calibrate", calibrate);
    const bool qualifies_alike =
        perf::time_workflow("qualify", qualify) == perf::time_workflow("qualify", qualify);
    const double alone = perf::worst_card_error(1, 1);
    const double among_eight = perf::worst_card_error(8, 1);
    fmt::print("mean error of one card {:.2f}%, of the worst of eight {:.2f}%: {:.2f} times\n", 100 * alone,
               100 * among_eight, among_eight / alone);
    return calibrates_alike && qualifies_alike ? 0 : 1;
}
