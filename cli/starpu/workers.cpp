#include "cli/starpu/workers.h"

#include <charconv>

#include "core/backend.h"
#include "core/text.h"
#include "sched/placement/platform.h"

namespace perfcal::starpu {
namespace {

constexpr int most_devices = 64;

std::optional<Worker> accelerator(const std::string& id) {
    const std::string_view backend = backend_of_id(id);
    if (backend != "cuda" && backend != "opencl") return std::nullopt;
    Worker worker{id, backend == "cuda" ? WorkerType::cuda : WorkerType::opencl, -1};
    const char* end = id.data() + id.size();
    const bool is_numbered = std::from_chars(id.data() + backend.size(), end, worker.index).ptr == end;
    return is_numbered && worker.index >= 0 && worker.index < most_devices ? std::optional(worker)
                                                                           : std::nullopt;
}

/// Devices that StarPU does not see take no index. If it sees none, they keep theirs for when it is told to.
void renumber_opencl(std::vector<Worker>& workers) {
    const auto is_seen_opencl = [](const Worker& each) {
        return each.type == WorkerType::opencl && each.is_seen;
    };
    if (std::ranges::none_of(workers, is_seen_opencl)) return;
    int passed_over = 0;
    for (auto& worker : workers) {
        if (worker.type != WorkerType::opencl) continue;
        worker.index -= passed_over;
        if (worker.is_seen) continue;
        ++passed_over;
        warn(worker.id + " is the processor, and is left out; to keep it, set STARPU_OPENCL_ON_CPUS=1");
    }
    std::erase_if(workers, [](const Worker& each) { return !each.is_seen; });
}

}  // namespace

std::vector<Worker> workers_of(const RuntimeModels& models, const std::vector<std::string>& device_words) {
    if (std::ranges::count(device_words, "cpu-all") != 0)
        throw Error("StarPU runs a task on one core; write --device cpu");
    std::vector<Worker> workers{{std::string(host_backend)}};
    for (const auto& id : models.device_ids()) {
        if (const auto worker = accelerator(id)) {
            workers.push_back(*worker);
        } else if (backend_of_id(id) != host_backend) {
            warn(fmt::format("{} is left out: StarPU's devices are cpu, cuda0, opencl0 and so on", id));
        }
    }
    std::ranges::sort(workers, {}, [](const Worker& each) { return std::pair(each.type, each.index); });
    const bool sees_processors = environment("STARPU_OPENCL_ON_CPUS", "0") != "0" ||
                                 environment("STARPU_OPENCL_ONLY_ON_CPUS", "0") != "0";
    for (auto& worker : workers) {
        worker.is_wanted = is_wanted(device_words, {worker.id, std::string(backend_of_id(worker.id))});
        const auto is_this_on_host = [&](const DeviceModel* model) {
            return model->device().id == worker.id && runs_on_host(model->device());
        };
        worker.is_seen = worker.type != WorkerType::opencl || sees_processors ||
                         std::ranges::count(device_words, worker.id) != 0 ||
                         std::ranges::none_of(models.catalogue().devices(), is_this_on_host);
    }
    renumber_opencl(workers);
    return workers;
}

}  // namespace perfcal::starpu
