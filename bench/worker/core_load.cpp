#include "bench/worker/core_load.h"

#include <cstring>

#include "bench/worker/host_memory.h"
#include "bench/worker/machine_map.h"
#include "bench/worker/workspace.h"

namespace perfcal {

CoreLoad::CoreLoad(const MachineMap& machine, Kernel& kernel, const Call& call,
                   std::span<const Region> inputs)
    : running_(machine.topology().cores - 1) {
    std::vector<size_t> sizes;
    for (const auto& argument : call.arguments) sizes.push_back(argument.bytes());

    for (const auto core : machine.other_cores()) {
        // Allocated here, where a failure can be reported; first touched on the core that uses it.
        auto arena =
            std::make_shared<Arena>([](size_t bytes) { return std::make_unique<HostMemory>(bytes); });
        const std::vector<Region> buffers = arena->partition(sizes);
        const Launch launch = kernel.bind(call, buffers);
        threads_.emplace_back(
            [this, &machine, &call, core, arena, buffers, launch, inputs](const std::stop_token& stop) {
                const auto copy_inputs = [&](Access access) {
                    for (size_t i = 0; i < buffers.size(); ++i) {
                        if (call.arguments[i].access != access) continue;
                        std::memcpy(buffers[i].on_host(), inputs[i].on_host(), buffers[i].bytes);
                    }
                };
                machine.pin_this_thread(core);
                copy_inputs(Access::read);
                running_.count_down();
                while (!stop.stop_requested()) {
                    copy_inputs(Access::readwrite);
                    launch.run();
                }
            });
    }
    running_.wait();
}

CoreLoad::~CoreLoad() {
    // All at once: stopping each in turn would wait for an execution on every core.
    for (auto& thread : threads_) thread.request_stop();
}

}  // namespace perfcal
