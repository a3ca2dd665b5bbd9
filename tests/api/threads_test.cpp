// scripts/release-check also runs this under ThreadSanitizer.

#include <atomic>
#include <perfcal/perfcal.hpp>
#include <thread>

#include "tests/support/machine.h"
#include "tests/support/sandbox.h"

namespace perfcal::test {
namespace {

using Threads = Sandbox;

TEST_F(Threads, ReadPlaceAndObserveWhileModelsAreReplaced) {
    constexpr int generations = 5;
    Machine::with_gpu().store(database());
    const api::Models models(database().c_str());
    const api::Scheduler scheduler(models);
    const int64_t n = 100'000;
    std::atomic<int> unsound = 0;
    const auto work = [&](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            const double time_us = models.find("stream", "cpu").value().predict({n}).time_us;
            if (!(time_us > 990 && time_us < 1010 * generations)) ++unsound;
            models.find("stream", "cuda0").value().observe({n}, 30);
            perfcal_buffer buffer{4 * n, PERFCAL_HOST_MEMORY, PERFCAL_READWRITE};
            perfcal_placement placement = scheduler.place({"stream", &n, 1, &buffer, 1}, 0);
            scheduler.started(placement, 0);
            scheduler.ended(placement);
        }
    };
    const api::Model model = models.find("stream", "cpu").value();
    {
        const std::array readers{std::jthread(work), std::jthread(work), std::jthread(work)};
        for (int generation = 2; generation <= generations; ++generation) {
            Machine slower;
            slower.add("cpu", 0, generation * 1e-2).codelet.source_hash = std::to_string(generation);
            slower.store(database());
            models.flush();
            models.reload();
            EXPECT_NEAR(model.predict({n}).time_us, 1000 * generation, 10);
        }
    }
    EXPECT_EQ(unsound, 0);
}

}  // namespace
}  // namespace perfcal::test
