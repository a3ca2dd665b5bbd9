#include "sched/graph/costing.h"

#include "core/backend.h"
#include "core/units.h"

namespace perfcal {
namespace {

/// Gives each task that names no data the buffers of its codelet. `buffers` is by kind.
void add_own_data(TaskGraph& graph, const std::vector<std::vector<TaskBuffers::Buffer>>& buffers) {
    for (auto& task : graph.tasks) {
        for (const auto& [bytes, access] : buffers[task.kind]) {
            task.uses.push_back({static_cast<uint32_t>(graph.data_bytes.size()), access});
            graph.data_bytes.push_back(bytes);
        }
    }
}

/// For each kind, the most bytes that one of its tasks names, and the most in one piece.
std::vector<std::pair<double, double>> most_data_of_kinds(const TaskGraph& graph) {
    std::vector<std::pair<double, double>> most(graph.kinds.size());
    for (const auto& task : graph.tasks) {
        auto& [most_total, most_in_one] = most[task.kind];
        double total = 0;
        for (const auto& use : task.uses) {
            const auto bytes = static_cast<double>(graph.data_bytes[use.data]);
            total += bytes;
            most_in_one = std::max(most_in_one, bytes);
        }
        most_total = std::max(most_total, total);
    }
    return most;
}

constexpr double runtime_us = 10;  // about what StarPU's dmdas takes to submit, place and release a task
constexpr double usual_bytes_per_us = 10'000;

double own_cache_bytes(const Topology& topology) {
    const auto level = topology.caches.find("L2");
    if (level == topology.caches.end()) return mib;
    // "16 x 1.25 MiB"
    const std::string& text = level->second;
    return std::strtod(&text[text.rfind('x') + 1], nullptr) *
           static_cast<double>(text.ends_with("KiB") ? kib : mib);
}

double memory_bytes_per_us(const Catalogue& catalogue) {
    const DeviceModel* triad = catalogue.for_runtime("triad", host_backend);
    if (triad == nullptr || triad->is_imported()) return usual_bytes_per_us;
    const Sizes largest = triad->codelet().largest_sizes();
    return triad->codelet().memory_at(largest) / triad->variants.front().predict(largest).time_us;
}

}  // namespace

Costing::Costing(RuntimeModels& models, const QueryOptions& query, int cores, const Overheads& overheads)
    : models_(models),
      query_(query),
      links_(query.pageable ? pageable_links : pinned_links),
      platform_(models.devices(), std::bind_front(&Catalogue::for_runtime, &models.catalogue()), links_),
      cores_(cores),
      overheads_(overheads) {}

Costing::Answers Costing::ask(const TaskGraph& graph, const TaskGraph::Task& task) {
    const TaskGraph::Kind& kind = graph.kinds[task.kind];
    Answers answers;
    try {
        const RuntimeModels::Call call{models_.name_of(kind.codelet), kind.size_names, kind.sizes};
        for (const auto& device : platform_.devices())
            answers.push_back(fastest_on(device.identity.id, call, kind.variants));
    } catch (const Error& error) {
        throw Error("{}: {}", graph.where(task), error.what());
    }
    return answers;
}

/// Of the variants that the kind of task can run there.
std::optional<RuntimeModels::Answer> Costing::fastest_on(const std::string& device,
                                                         const RuntimeModels::Call& call,
                                                         const VariantsByBackend& named) {
    // Of a device that the codelet never ran on, or that the task is not for, there is nothing to say.
    if (models_.catalogue().for_runtime(call.codelet, device) == nullptr ||
        !is_implemented(named, backend_of_id(device)))
        return std::nullopt;
    auto variants = models_.variants_on(call.codelet, device, named);
    std::erase(variants, std::nullopt);
    if (variants.empty()) models_.note_left_out(call.codelet, device);
    std::optional<RuntimeModels::Answer> fastest;
    for (const auto& variant : variants) {
        const auto answer = models_.predict(call, device, variant.value());
        if (answer && (!fastest || answer->estimate.time_us < fastest->estimate.time_us)) fastest = answer;
    }
    return fastest;
}

void Costing::drop_unusable(Answers& answers, bool has_data) {
    const auto has_one_core = [](const auto& answer) {
        return answer && answer->model->device().id == host_backend;
    };
    // A runtime runs a task on each core, unless it is told otherwise.
    const bool keeps_to_one_core = query_.devices.empty() && std::ranges::any_of(answers, has_one_core);
    for (size_t place = 0; place < answers.size(); ++place) {
        const Platform::Device& device = platform_.devices()[place];
        if (!answers[place]) continue;
        if (keeps_to_one_core && device.memory == host_memory && !device.is_one_core) {
            answers[place].reset();
        } else if (has_data && !platform_.is_linked(place, *answers[place]->model)) {
            answers[place].reset();
            models_.gaps.add(links_.names(), {device.identity.id}, "no model, so the device is left out");
        }
    }
}

std::vector<TaskBuffers::Buffer> Costing::buffers_of(const Answers& answers) {
    for (const auto& answer : answers) {
        if (answer && !answer->model->codelet().buffers.empty())
            return buffers_.try_emplace(answer->model, answer->model->codelet())
                .first->second.at(answer->sizes);
    }
    for (const auto& answer : answers) {
        if (answer && buffers_.try_emplace(answer->model, answer->model->codelet()).second)
            warn_if_copies_are_unknown(*answer->model, models_.invocation);
    }
    return {};
}

double Costing::cost_us(const RuntimeModels::Answer& answer, const TaskGraph& graph,
                        const TaskGraph::Task& task) const {
    double bytes = 0;
    if (answer.model->device().id == host_backend && !answer.model->is_imported()) {
        for (const auto& use : task.uses) bytes += static_cast<double>(graph.data_bytes[use.data]);
    }
    return answer.estimate.time_us + overheads_.per_task_us + overheads_.refill_us(bytes);
}

double Costing::warm_up_us(const DeviceIdentity& device, const std::set<const DeviceModel*>& used) const {
    std::optional<double> learnt_us;
    for (const DeviceModel* model : used) {
        const std::string text = value_of(model->variants.front().pool.record().details, warm_up_key);
        if (!text.empty()) learnt_us = learnt_us.value_or(0) + std::strtod(text.c_str(), nullptr);
    }
    const auto assumed = overheads_.warm_up_us.find(device.backend);
    return learnt_us.value_or(assumed != overheads_.warm_up_us.end() ? assumed->second : 0);
}

std::optional<Plan> Costing::schedule(TaskGraph graph) {
    std::vector<const TaskGraph::Task*> examples(graph.kinds.size());
    for (const auto& task : graph.tasks) {
        const TaskGraph::Task*& example = examples[task.kind];
        if (example == nullptr || (example->uses.empty() && !task.uses.empty())) example = &task;
    }
    const auto data_bytes = most_data_of_kinds(graph);
    const size_t devices = platform_.devices().size();
    std::vector compute_us(examples.size(), std::vector(devices, never));
    std::vector<Answers> answers_by_kind(examples.size());
    std::vector<std::vector<TaskBuffers::Buffer>> own_buffers(examples.size());
    std::set<size_t> candidates;
    bool is_complete = true;
    for (size_t kind = 0; kind < examples.size(); ++kind) {
        if (examples[kind] == nullptr) continue;
        Answers& answers = answers_by_kind[kind] = ask(graph, *examples[kind]);
        if (graph.kinds[kind].has_own_data) own_buffers[kind] = buffers_of(answers);
        drop_unusable(answers, !examples[kind]->uses.empty() || !own_buffers[kind].empty());
        for (size_t device = 0; device < devices; ++device) {
            if (!answers[device] ||
                !platform_.devices()[device].capacity.holds(data_bytes[kind].first, data_bytes[kind].second))
                continue;
            compute_us[kind][device] = cost_us(*answers[device], graph, *examples[kind]);
            candidates.insert(device);
        }
        if (std::ranges::count(compute_us[kind], never) < std::ssize(answers)) continue;
        models_.add_nowhere(models_.name_of(graph.kinds[kind].codelet), "no device can run it");
        is_complete = false;
    }
    if (!is_complete) return std::nullopt;

    add_own_data(graph, own_buffers);
    Plan result{{}, plan({graph, platform_, cores_, std::move(compute_us)})};
    std::map<uint32_t, std::set<const DeviceModel*>> used;
    for (size_t task = 0; task < graph.tasks.size(); ++task) {
        const uint32_t device = result.schedule.runs[task].device;
        const RuntimeModels::Answer& answer = answers_by_kind[graph.tasks[task].kind][device].value();
        result.is_extrapolated |= answer.estimate.basis == Basis::extrapolated;
        used[device].insert(answer.model);
    }
    // A runtime does not foresee the warm-up, and so cannot plan around it. The devices have theirs together.
    for (const auto& [device, own] : used)
        result.warm_up_us =
            std::max(result.warm_up_us, warm_up_us(platform_.devices()[device].identity, own));
    result.schedule.delay(result.warm_up_us);
    result.graph = std::move(graph);
    result.candidates = std::move(candidates);
    return result;
}

Overheads runtime_overheads(const Catalogue& catalogue, Cache cache) {
    if (cache == Cache::cold) return {runtime_us};
    return {runtime_us, own_cache_bytes(catalogue.topology()), memory_bytes_per_us(catalogue)};
}

}  // namespace perfcal
