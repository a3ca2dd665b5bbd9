#include "sched/placement/scheduler.h"

#include "core/backend.h"

namespace perfcal {
namespace {

constexpr size_t recent_slots = 1024;

std::vector<std::string> distinct(const std::vector<std::string>& workers) {
    std::vector<std::string> ids;
    for (const auto& id : workers) {
        if (std::ranges::count(ids, id) == 0) ids.push_back(id);
    }
    return ids;
}

std::vector<size_t> places_in(const std::vector<std::string>& ids, const std::vector<std::string>& workers) {
    std::vector<size_t> places;
    for (const auto& id : workers)
        places.push_back(static_cast<size_t>(std::ranges::find(ids, id) - ids.begin()));
    return places;
}

}  // namespace

Scheduler::Scheduler(const Catalogue& catalogue, const std::vector<std::string>& workers, const Links& links)
    : catalogue_(catalogue),
      links_(links),
      generation_(catalogue.generation()),
      ids_(distinct(workers)),
      platform_(make_platform()),
      queues_(platform_, places_in(ids_, workers)),
      recent_(recent_slots, {{},
                             std::vector<double>(ids_.size()),
                             std::vector<double>(ids_.size()),
                             std::vector<const VariantModel*>(ids_.size())}) {}

std::vector<std::string> Scheduler::all_workers(const Catalogue& catalogue) {
    std::vector<std::string> workers;
    for (const auto* model : catalogue.devices()) {
        const std::string& id = model->device().id;
        // By id, `cpu` comes first.
        if (model->device().backend == host_backend && std::ranges::count(workers, host_backend) != 0)
            continue;
        workers.insert(workers.end(), id == host_backend ? catalogue.topology().cores : 1, id);
    }
    return workers;
}

void Scheduler::check_workers(const Catalogue& catalogue, const std::vector<std::string>& workers) {
    const std::vector<const DeviceModel*> known = catalogue.devices();
    for (const auto& id : distinct(workers)) {
        if (!is_device_id(id) &&
            std::ranges::count(known, id, [](const DeviceModel* model) { return model->device().id; }) == 0)
            throw Error("'{}' is not a device's id; write cpu, cuda0, opencl0 and so on", id);
    }
}

Platform Scheduler::make_platform() const {
    const std::vector<const DeviceModel*> known = catalogue_.devices();
    std::vector<DeviceIdentity> identities;
    for (const auto& id : ids_) {
        const auto found =
            std::ranges::find(known, id, [](const DeviceModel* model) { return model->device().id; });
        // One without a model keeps its memory's number, in case a reload brings it one.
        identities.push_back(found != known.end() ? (*found)->device()
                                                  : DeviceIdentity{id, std::string(backend_of_id(id))});
    }
    return {identities, std::bind_front(&Catalogue::for_runtime, &catalogue_), links_};
}

const Scheduler::Options& Scheduler::options_of(std::string_view codelet) {
    if (const uint64_t generation = catalogue_.generation(); generation != generation_) {
        platform_ = make_platform();
        options_.clear();
        for (auto& costs : recent_) costs.key = {};
        generation_ = generation;
    }
    if (const auto found = options_.find(codelet); found != options_.end()) return found->second;

    std::vector<const DeviceModel*> models = catalogue_.models();
    std::erase_if(models, [&](const DeviceModel* model) { return model->codelet().name != codelet; });
    const DeviceModel* namer = size_namer(models);
    Options options{{}, std::vector<Option>(ids_.size()), options_.size()};
    for (size_t device = 0; namer != nullptr && device < ids_.size(); ++device) {
        const DeviceModel* model = catalogue_.for_runtime(codelet, ids_[device]);
        const auto order =
            model != nullptr ? SizeOrder::between(namer->codelet().size_names(), *model) : std::nullopt;
        if (!order) continue;
        options.size_count = namer->size_count();
        options.by_device[device] = {model, *order, platform_.is_linked(device, *model)};
    }
    return options_.emplace(codelet, std::move(options)).first->second;
}

void Scheduler::predict(Costs& costs, std::span<const int64_t> sizes) const {
    const TaskKey& key = costs.key;
    SizeOrder::Values storage{};
    for (size_t device = 0; device < ids_.size(); ++device) {
        const auto& [model, order, is_linked] = key.options->by_device[device];
        costs.compute_us[device] = never;
        if (model == nullptr || (!is_linked && key.largest_bytes >= 0)) continue;
        const auto own_sizes = order.apply(sizes, storage);
        if (!own_sizes || !platform_.devices()[device].capacity.holds(key.total_bytes, key.largest_bytes))
            continue;
        const auto prediction = model->predict(*own_sizes);
        if (!prediction) continue;
        const auto energy = us_per_joule > 0 ? prediction->energy() : Energy{};
        if (!energy) continue;
        costs.penalties_us[device] = us_per_joule * energy->joules;
        costs.compute_us[device] = prediction->estimate.time_us;
        costs.variants[device] = prediction->variant;
    }
}

Scheduler::Decision Scheduler::choose(std::string_view codelet, std::span<const int64_t> sizes,
                                      Queues::Buffers buffers, double now_us) {
    TaskKey key{.options = &options_of(codelet), .us_per_joule = us_per_joule};
    if (const auto& size_count = key.options->size_count; size_count && *size_count != sizes.size())
        throw Error("{} takes {} size(s), not {}", codelet, *size_count, sizes.size());
    for (size_t axis = 0; axis < sizes.size(); ++axis) key.sizes.at(axis) = sizes[axis];
    for (const auto& buffer : buffers) {
        key.total_bytes += static_cast<double>(buffer.bytes);
        key.largest_bytes = std::max(key.largest_bytes, static_cast<double>(buffer.bytes));
    }
    // Each key has a pair of slots, with the last used first. Codelets of one size get pairs side by side.
    const size_t slot = 2 * (slot_of(sizes, recent_slots) + key.options->number) % recent_slots;
    Costs& costs = recent_[slot];
    if (costs.key != key) std::swap(costs, recent_[slot + 1]);
    if (costs.key != key) {
        costs.key = key;
        predict(costs, sizes);
    }
    const Candidate best = queues_.choose(costs.compute_us, buffers, now_us, costs.penalties_us);
    return {best, best.finish_us < never ? costs.variants[queues_.device_of(best.worker)] : nullptr};
}

}  // namespace perfcal
