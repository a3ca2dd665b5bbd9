#include "bench/worker/core_load.h"

#include <cstring>

#include "bench/worker/host_memory.h"
#include "bench/worker/machine_map.h"
#include "bench/worker/task.h"

namespace perfcal {

CoreLoad::CoreLoad(const MachineMap& machine, Kernel& kernel, const CallData& data)
    : running_(machine.topology().cores - 1) {
    std::vector<size_t> sizes;
    for (const Region buffer : data.on_device) sizes.push_back(buffer.bytes);

    for (const auto core : machine.other_cores()) {
        // Allocated here, where a failure can be reported; first touched on the core that uses it.
        auto arena =
            std::make_shared<Arena>([](size_t bytes) { return std::make_unique<HostMemory>(bytes); });
        const std::vector<Region> buffers = arena->partition(sizes);
        const Launch launch = Task(kernel, data.job.call, buffers, data.workspace.device()).launch;
        threads_.emplace_back(
            [this, &machine, &data, core, arena, buffers, launch](const std::stop_token& stop) {
                const auto copy_inputs = [&](bool is_restored) {
                    for (size_t i = 0; i < buffers.size(); ++i) {
                        if (buffers[i].bytes != 0 && data.arguments[i].has_start() &&
                            data.arguments[i].is_restored() == is_restored)
                            std::memcpy(buffers[i].on_host(), data.inputs[i].on_host(), buffers[i].bytes);
                    }
                };
                machine.pin_this_thread(core);
                copy_inputs(false);
                running_.count_down();
                while (!stop.stop_requested()) {
                    copy_inputs(true);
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
