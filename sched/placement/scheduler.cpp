#include "sched/placement/scheduler.h"

#include "core/backend.h"

namespace perfcal {
namespace {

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
      compute_us_(ids_.size()),
      penalties_us_(ids_.size()),
      variants_(ids_.size()) {}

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
        const bool has_form =
            backend_of_id(id) == host_backend
                ? id == "cpu" || id == "cpu-all"
                : !backend_of_id(id).empty() && std::isdigit(static_cast<unsigned char>(id.back())) != 0;
        if (!has_form &&
            std::ranges::count(known, id, [](const DeviceModel* model) { return model->device().id; }) == 0)
            throw Error("'{}' is no device's id; write cpu, cuda0, opencl0 and so on", id);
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
        generation_ = generation;
    }
    if (const auto found = options_.find(codelet); found != options_.end()) return found->second;

    std::vector<const DeviceModel*> models = catalogue_.models();
    std::erase_if(models, [&](const DeviceModel* model) { return model->codelet().name != codelet; });
    const DeviceModel* namer = size_namer(models);
    Options options{{}, std::vector<Option>(ids_.size())};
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

Scheduler::Decision Scheduler::choose(std::string_view codelet, std::span<const int64_t> sizes,
                                      Queues::Buffers buffers, double now_us) {
    const auto& [size_count, options] = options_of(codelet);
    if (size_count && *size_count != sizes.size())
        throw Error("{} takes {} size(s), not {}", codelet, *size_count, sizes.size());
    double total_bytes = 0;
    double largest_bytes = 0;
    for (const auto& buffer : buffers) {
        total_bytes += static_cast<double>(buffer.bytes);
        largest_bytes = std::max(largest_bytes, static_cast<double>(buffer.bytes));
    }
    SizeOrder::Values storage{};
    for (size_t device = 0; device < options.size(); ++device) {
        const auto& [model, order, is_linked] = options[device];
        compute_us_[device] = never;
        if (model == nullptr || (!is_linked && !buffers.empty())) continue;
        const auto own_sizes = order.apply(sizes, storage);
        if (!own_sizes || !platform_.devices()[device].capacity.holds(total_bytes, largest_bytes)) continue;
        const auto prediction = model->predict(*own_sizes);
        if (!prediction) continue;
        const auto energy = us_per_joule > 0 ? prediction->energy() : Energy{};
        if (!energy) continue;
        penalties_us_[device] = us_per_joule * energy->joules;
        compute_us_[device] = prediction->estimate.time_us;
        variants_[device] = prediction->variant;
    }
    const Candidate best = queues_.choose(compute_us_, buffers, now_us, penalties_us_);
    return {best, best.finish_us < never ? variants_[queues_.device_of(best.worker)] : nullptr};
}

}  // namespace perfcal
