// Times a default calibration and a default qualification of five simulated devices, each twice with one
// seed.

#include <fmt/core.h>

#include "core/stopwatch.h"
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
    return calibrates_alike && qualifies_alike ? 0 : 1;
}
