#include "sched/placement/scheduler.h"

#include "core/backend.h"
#include "core/text.h"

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
      variants_(ids_.size()) {}

std::vector<std::string> Scheduler::all_workers(const Catalogue& catalogue) {
    std::vector<std::string> workers;
    for (const auto* model : catalogue.devices()) {
        const std::string& id = model->device().id;
        workers.insert(workers.end(), id == host_backend ? catalogue.topology().cores : 1, id);
    }
    return workers;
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

const std::vector<Scheduler::Option>& Scheduler::options_of(std::string_view codelet) {
    if (const uint64_t generation = catalogue_.generation(); generation != generation_) {
        platform_ = make_platform();
        options_.clear();
        generation_ = generation;
    }
    if (const auto found = options_.find(codelet); found != options_.end()) return found->second;

    std::vector<Option> options;
    const DeviceModel* first = nullptr;
    for (const auto& id : ids_) {
        const DeviceModel* model = catalogue_.for_runtime(codelet, id);
        if (first == nullptr) first = model;
        // A device's times may be from an older manifest or from a file, whose sizes were others.
        const bool is_usable =
            model != nullptr && std::ranges::equal(model->codelet().sizes, first->codelet().sizes,
                                                   same_but_for_case, &SizeRange::name, &SizeRange::name);
        options.push_back(is_usable ? Option{model, platform_.is_linked(options.size(), *model)} : Option{});
    }
    return options_.emplace(codelet, std::move(options)).first->second;
}

Scheduler::Decision Scheduler::choose(std::string_view codelet, std::span<const int64_t> sizes,
                                      Queues::Buffers buffers, double now_us) {
    const std::vector<Option>& options = options_of(codelet);
    for (size_t device = 0; device < options.size(); ++device) {
        const auto& [model, is_linked] = options[device];
        compute_us_[device] = never;
        if (model == nullptr) continue;
        if (const size_t count = model->size_count(); count != sizes.size()) {
            throw Error("{} has {} sizes, and {} were given", codelet, count, sizes.size());
        }
        if (!is_linked && !buffers.empty()) continue;
        const Prediction prediction = model->predict(sizes);
        compute_us_[device] = prediction.estimate.time_us;
        variants_[device] = prediction.variant;
    }
    const Candidate best = queues_.choose(compute_us_, buffers, now_us);
    return {best, best.finish_us < never ? variants_[queues_.device_of(best.worker)] : nullptr};
}

}  // namespace perfcal
