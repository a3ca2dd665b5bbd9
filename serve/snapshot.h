#pragma once

#include "serve/model_store.h"
#include "serve/valid_sizes.h"

namespace perfcal {

struct VariantModel : LoadedTable {
    ValidSizes valid_sizes;
    ServedPool pool;
    bool is_stale = false;
    mutable LiveCorrection correction;  ///< from a runtime's feedback; all that may change in a snapshot

    const std::string& name() const { return pool.record().variant; }

    /// Whether or not it may be served there.
    Estimate predict(std::span<const int64_t> sizes) const {
        Estimate estimate = table.predict(sizes);
        correction.apply(estimate);
        return estimate;
    }
};

struct Prediction {
    Estimate estimate;
    const VariantModel* variant = nullptr;

    std::optional<Energy> energy() const { return variant->table.energy_of(estimate); }
};

/// One codelet on one device.
struct DeviceModel {
    std::vector<VariantModel> variants;  ///< at least one

    const CodeletInfo& codelet() const { return variants.front().pool.record().codelet; }
    const DeviceIdentity& device() const { return variants.front().pool.record().device; }
    bool is_loaded() const { return variants.front().pool.record().loaded; }
    bool is_imported() const { return variants.front().pool.is_imported(); }

    /// Of its first variant.
    const SeriesResults& newest_series() const { return *variants.front().pool.series.front(); }

    size_t size_count() const { return variants.front().table.range.dimensions; }

    /// Null if there is none of that name.
    const VariantModel* variant(std::string_view name) const;

    /// The fastest variant that is valid there, if any is. One that has failed, is stale or was not measured
    /// this far is a last resort.
    std::optional<Prediction> predict(std::span<const int64_t> sizes) const {
        return variants.size() == 1 ? predict(sizes, variants[0]) : fastest_of_several(sizes);
    }

    /// The same if the name is empty, else that variant's, if there is one and it is valid there.
    std::optional<Prediction> predict(std::span<const int64_t> sizes, std::string_view variant_name) const;

    static std::optional<Prediction> predict(std::span<const int64_t> sizes, const VariantModel& variant) {
        if (!variant.valid_sizes.allows(sizes)) return std::nullopt;
        return Prediction{variant.predict(sizes), &variant};
    }

    /// Why there is no prediction: each variant's objection, or the named one's.
    std::string objections(std::span<const int64_t> sizes, std::string_view variant_name = "") const;

    /// For each of its sizes, the place among those that a caller of libperfcal gives; empty if they are the
    /// same.
    std::vector<size_t> places_in_call;

private:
    std::optional<Prediction> fastest_of_several(std::span<const int64_t> sizes) const;
};

/// The models that a database serves. It does not change once made, so any number of threads may read it.
class Snapshot {
public:
    /// Of the named codelets, or of all.
    Snapshot(Database& database, const Conditions& conditions, const std::vector<std::string>& codelets = {})
        : Snapshot(database.read_series(codelets), database, conditions) {}

    /// `series` are oldest first, and the database gives only their models.
    Snapshot(std::vector<SeriesResults> series, Database& database, const Conditions& conditions,
             const Staleness& staleness = {});

    Snapshot(const Snapshot&) = delete;
    Snapshot& operator=(const Snapshot&) = delete;

    const DeviceModel* find(std::string_view codelet, std::string_view device) const;

    /// By codelet, then by device.
    const std::vector<DeviceModel>& models() const { return models_; }

    /// `names` are the codelet's sizes in the order that callers give them.
    void take_sizes_in_order(const std::vector<std::string>& names);

    const std::vector<SeriesResults>& series() const { return series_; }

private:
    std::vector<SeriesResults> series_;
    std::vector<DeviceModel> models_;  ///< they point into the series
};

}  // namespace perfcal
