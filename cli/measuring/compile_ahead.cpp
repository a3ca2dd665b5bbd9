#include "cli/measuring/compile_ahead.h"

#include <list>
#include <thread>

#include "cli/measuring/visitor.h"
#include "core/backend.h"

namespace perfcal {
namespace {

constexpr size_t fewest_kernels = 3;  // fewer would not repay the start of a worker

void compile_for(const DeviceInfo& device, std::vector<Function> functions, int cores, double end,
                 const Tick& tick) {
    const auto give_next = [&](Worker& worker) {
        worker.send(CompileRequest{device.ordinal, device.identity.hardware, functions.back()});
        functions.pop_back();
    };
    std::list<Worker> helpers;
    while (!functions.empty() && helpers.size() < most_compilers(device, cores))
        give_next(helpers.emplace_back(executable_for(device)));
    while (!helpers.empty() && now_s() < end) {
        helpers.remove_if([&](Worker& helper) {
            const auto answer = helper.poll({});
            if (!answer) return false;
            const auto* failure = std::get_if<Failure>(&*answer);
            if (functions.empty() || (failure != nullptr && failure->outcome != Outcome::compile_error))
                return true;
            give_next(helper);
            return false;
        });
        tick();
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
}

}  // namespace

void compile_ahead(const std::vector<Series*>& all, int cores, double seconds, const Tick& tick) {
    const ActivityTimer timer(Activity::compiling);
    const double end = now_s() + seconds;
    std::map<const DeviceInfo*, std::vector<Function>> of_device;
    for (const auto* series : all) {
        const Variant* variant = series->variant;
        if (variant == nullptr || variant->backend == host_backend || variant->function.is_library) continue;
        for (const auto& configuration : series->record().tuning.configurations())
            of_device[series->device].push_back(configured_function(*variant, configuration));
    }
    for (auto& [device, functions] : of_device) {
        if (cores > 1 && functions.size() >= fewest_kernels)
            compile_for(*device, std::move(functions), cores, end, tick);
    }
}

}  // namespace perfcal
