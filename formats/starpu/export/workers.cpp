#include "core/backend.h"
#include "formats/numbers.h"
#include "formats/starpu/export/steps.h"

namespace perfcal::starpu {
namespace {

constexpr int most_devices = 64;

std::optional<Worker> accelerator(const std::string& id) {
    const std::string_view backend = backend_of_id(id);
    if (backend != "cuda" && backend != "opencl") return std::nullopt;
    const int index = parse_integer<int>(id.substr(backend.size())).value_or(-1);
    if (index < 0 || index >= most_devices) return std::nullopt;
    return Worker{id, backend == "cuda" ? WorkerType::cuda : WorkerType::opencl, index};
}

}  // namespace

std::vector<Worker> workers_of(const RuntimeModels& models, const std::vector<std::string>& device_words,
                               bool is_for_this_machine) {
    if (std::ranges::count(device_words, "cpu-all") != 0)
        throw Error("StarPU runs a task on one core; write --device cpu");
    std::vector<Worker> workers{{std::string(host_backend)}};
    for (const auto& id : models.device_ids()) {
        if (const auto worker = accelerator(id)) {
            workers.push_back(*worker);
        } else if (backend_of_id(id) != host_backend) {
            models.invocation.warn(
                fmt::format("{} is left out: StarPU's devices are cpu, cuda0, opencl0 and so on", id));
        }
    }
    std::ranges::sort(workers, {}, [](const Worker& each) { return std::pair(each.type, each.index); });
    for (auto& worker : workers)
        worker.is_wanted = is_wanted(device_words, {worker.id, std::string(backend_of_id(worker.id))});
    renumber_opencl(workers, models, device_words, is_for_this_machine);
    return workers;
}

std::optional<RuntimeModels::Answer> predict_on(const Worker& worker, RuntimeModels& models,
                                                const RuntimeModels::Call& call, const std::string& variant) {
    auto answer = models.predict(call, worker.id, variant);
    // The id may have been another device's when this codelet was measured.
    if (answer && !worker.name.empty() && !answer->model->is_imported() &&
        answer->model->device().name != worker.name) {
        answer.reset();
    }
    return answer;
}

}  // namespace perfcal::starpu
