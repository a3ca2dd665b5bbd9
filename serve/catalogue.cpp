#include "serve/catalogue.h"

#include "host/machine.h"
#include "serve/size_order.h"

namespace perfcal {
namespace {

/// Reloads and flushes take turns, so that an older reading of a file never replaces a newer one.
std::mutex database_mutex;

bool is_same_model(const VariantModel& a, const VariantModel& b) {
    const auto identity = [](const VariantModel& each) {
        const ServedPool& pool = each.pool;
        return std::tuple(pool.series.front()->run_uuid, pool.series.front()->id, each.revision,
                          pool.stale_reason, pool.open_failure.has_value(), pool.wrong_configurations,
                          each.is_provisional);
    };
    return identity(a) == identity(b);
}

/// Each snapshot has one model, of the same codelet.
void agree_on_size_order(const std::vector<Snapshot*>& snapshots) {
    std::vector<const DeviceModel*> models;
    for (const auto* snapshot : snapshots) models.push_back(snapshot->models().data());
    const std::vector<std::string> names = size_namer(models)->codelet().size_names();
    for (auto* snapshot : snapshots) snapshot->take_sizes_in_order(names);
}

}  // namespace

void LiveModel::observe(const VariantModel& variant, std::span<const int64_t> sizes, double time_us) const {
    ObservedTime observed{{}, time_us};
    std::ranges::copy(sizes, observed.sizes.begin());
    const size_t band = band_of(variant.table.predict(sizes).time_us);
    const std::lock_guard lock(inbox_mutex_);
    Latest& latest = inbox_[{&variant, band}];
    if (latest.times.size() < observations_per_band) {
        latest.times.push_back(observed);
    } else {
        latest.times[latest.oldest++ % observations_per_band] = observed;
    }
}

Catalogue::Catalogue(const std::filesystem::path& path, Cache cache, Clock clock)
    : path_(std::filesystem::absolute(path)), cache_(cache), clock_(clock) {
    reload();
}

std::map<Catalogue::Place, Catalogue::ByLoad<std::unique_ptr<Snapshot>>> Catalogue::read() const {
    Database database = Database::open_for_reading(path_);
    const auto consistent_view = database.begin_read();
    std::map<Place, std::vector<SeriesResults>> groups;
    for (auto& series : database.read_outlines(cache_)) {
        groups[{series.record.codelet.name, series.record.device.id}].push_back(std::move(series));
    }
    Staleness staleness;
    std::map<Place, ByLoad<std::unique_ptr<Snapshot>>> fresh;
    for (auto& [place, group] : groups) {
        auto& [idle, loaded] = fresh[place];
        if (std::ranges::any_of(group, [](const auto& series) { return series.record.loaded; })) {
            loaded = std::make_unique<Snapshot>(group, database, Conditions{clock_, cache_, true}, staleness);
        }
        idle = std::make_unique<Snapshot>(std::move(group), database, Conditions{clock_, cache_}, staleness);
    }
    std::map<std::string, std::vector<Snapshot*>> of_codelet;
    for (const auto& [place, both] : fresh) {
        for (const auto& snapshot : both) {
            if (snapshot && !snapshot->models().empty()) of_codelet[place.first].push_back(snapshot.get());
        }
    }
    for (const auto& [codelet, snapshots] : of_codelet) agree_on_size_order(snapshots);
    return fresh;
}

const DeviceModel* Catalogue::adopt(std::unique_ptr<Snapshot> fresh, const DeviceModel* current) {
    if (fresh->models().empty()) return nullptr;
    const DeviceModel& model = fresh->models().front();
    if (current == nullptr || model.places_in_call != current->places_in_call ||
        !std::ranges::equal(model.variants, current->variants, is_same_model)) {
        snapshots_.push_back(std::move(fresh));
        return &model;
    }
    for (size_t i = 0; i < model.variants.size(); ++i)
        current->variants[i].correction.set(model.variants[i].correction.get());
    return current;
}

void Catalogue::reload() {
    const std::lock_guard turn(database_mutex);
    auto fresh = read();
    const std::lock_guard lock(mutex_);
    for (auto& [place, live] : live_) {
        if (!fresh.contains(place)) live[0].current_ = live[1].current_ = nullptr;
    }
    for (auto& [place, snapshots] : fresh) {
        auto& [idle, loaded] = live_[place];
        idle.current_ = adopt(std::move(snapshots[0]), idle.current());
        loaded.current_ = snapshots[1] ? adopt(std::move(snapshots[1]), loaded.current()) : idle.current();
    }
    ++generation_;
}

void Catalogue::store_observations() {
    const std::lock_guard turn(database_mutex);
    std::vector<Feedback> all;
    std::vector<std::pair<const LiveModel*, const VariantModel*>> sources;
    for (const std::lock_guard lock(mutex_); const auto& [place, both] : live_) {
        for (const auto& live : both) {
            for (const std::lock_guard inbox_lock(live.inbox_mutex_);
                 auto& [key, latest] : std::exchange(live.inbox_, {})) {
                const VariantModel* variant = key.first;
                if (sources.empty() || sources.back() != std::pair(&live, variant)) {
                    sources.emplace_back(&live, variant);
                    all.push_back({variant->pool.series.front(), &variant->table});
                }
                const auto oldest = static_cast<ptrdiff_t>(latest.oldest % observations_per_band);
                std::ranges::rotate_copy(latest.times, latest.times.begin() + oldest,
                                         std::back_inserter(all.back().times));
            }
        }
    }
    if (all.empty()) return;
    try {
        if (!std::filesystem::exists(path_))
            throw Error("{} no longer exists; put it back, and flush again", path_.string());
        Database::open_for_writing(path_).add_feedback(all);
    } catch (...) {
        for (size_t i = 0; i < all.size(); ++i) {
            for (const auto& [sizes, time_us] : all[i].times) {
                sources[i].first->observe(*sources[i].second,
                                          std::span(sizes).first(all[i].table->range.dimensions), time_us);
            }
        }
        throw;
    }
}

const LiveModel* Catalogue::find(std::string_view codelet, std::string_view device, bool under_load) const {
    const Place place{codelet, device};
    const std::lock_guard lock(mutex_);
    const auto found = live_.find(place);
    return found != live_.end() ? &found->second[under_load ? 1 : 0] : nullptr;
}

const DeviceModel* Catalogue::for_runtime(std::string_view codelet, std::string_view device) const {
    const LiveModel* live = find(codelet, device, true);
    return live != nullptr ? live->current() : nullptr;
}

std::vector<const DeviceModel*> Catalogue::models() const {
    std::vector<const DeviceModel*> all;
    const std::lock_guard lock(mutex_);
    for (const auto& [place, both] : live_) {
        const DeviceModel* idle = both[0].current();
        const DeviceModel* loaded = both[1].current();
        if (idle != nullptr) all.push_back(idle);
        if (loaded != nullptr && (idle == nullptr || loaded->is_loaded() != idle->is_loaded()))
            all.push_back(loaded);
    }
    return all;
}

std::vector<const DeviceModel*> Catalogue::devices() const {
    // An import knows nothing of the hardware, and another host's may differ.
    const auto rank = [host = host_name()](const DeviceModel* model) {
        return std::tuple(!model->is_imported(), model->newest_series().host == host,
                          model->newest_series().started_at);
    };
    std::map<std::string, const DeviceModel*> newest;
    for (const auto* model : models()) {
        const DeviceModel*& kept = newest[model->device().id];
        if (kept == nullptr || rank(model) > rank(kept)) kept = model;
    }
    std::vector<const DeviceModel*> all;
    for (const auto& [id, model] : newest) all.push_back(model);
    return all;
}

Topology Catalogue::topology() const {
    for (const auto* model : devices()) {
        if (model->newest_series().topology.cores > 0) return model->newest_series().topology;
    }
    return {.cores = usable_cores(), .numa_nodes = {0}};
}

}  // namespace perfcal
