#include "bench/worker/fresh_data.h"

#include <algorithm>

#include "core/stopwatch.h"

namespace perfcal {
namespace {

constexpr double telling_factor = 1.3;
constexpr double longest_memorised_us = 2000;  // which has far more branches than a processor remembers
constexpr int learning_executions = 8;
constexpr int comparisons = 5;  // each must show it, so that a disturbance cannot

}  // namespace

bool memorises_inputs(Fixture& fixture, Device& device, const Announce& announce) {
    const auto execute = [&](std::optional<uint64_t> draw) {
        announce(Phase::execute);
        if (draw) fixture.draw_inputs(*draw);
        if (fixture.restore) fixture.restore();
        device.finish();
        const Stopwatch watch;
        fixture.launch.run();
        device.finish();
        return watch.microseconds();
    };
    if (execute({}) > longest_memorised_us) return false;
    bool is_slower = true;
    for (uint64_t draw = 1; draw <= comparisons && is_slower; ++draw) {
        const Stopwatch learning;
        for (int i = 0; i < learning_executions && learning.microseconds() < longest_memorised_us; ++i)
            execute({});
        const double repeated_us = execute(draw - 1);
        is_slower = execute(draw) > telling_factor * repeated_us;
    }
    fixture.draw_inputs(0);
    return is_slower;
}

}  // namespace perfcal
