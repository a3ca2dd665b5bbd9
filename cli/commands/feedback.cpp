#include "cli/query.h"
#include "cli/terminal/table.h"
#include "core/json.h"
#include "serve/catalogue.h"
#include "serve/query/lookup.h"

namespace perfcal {
namespace {

ExitStatus clear(const CommonOptions& common, const std::vector<const VariantModel*>& variants) {
    int64_t count = 0;
    std::vector<int64_t> series_ids;
    for (const auto* variant : variants) {
        count += variant->correction.get().observations;
        series_ids.push_back(variant->pool.series.front()->id);
    }
    if (count > 0) Database::open_for_writing(common.database_path()).clear_feedback(series_ids);
    common.json ? print_json({{"cleared", count}})
                : print_line(fmt::format("Cleared {}.", counted(count, "observation")));
    return ExitStatus::ok;
}

ExitStatus show(const CommonOptions& common, const std::vector<const VariantModel*>& variants) {
    Json rows = Json::array();
    Table table({"codelet", "device", "variant", ">observations", ">correction", "drift"});
    bool has_drift = false;
    for (const auto* variant : variants) {
        const SeriesRecord& record = variant->pool.record();
        const Correction correction = variant->correction.get();
        const auto [least, greatest] = std::ranges::minmax(correction.factors);
        const bool drifts = correction.drift != 1;
        has_drift |= drifts;
        rows.emplace_back(series_json(record))
            .update({{"loaded", record.loaded},
                     {"observations", correction.observations},
                     {"least_factor", least},
                     {"greatest_factor", greatest},
                     {"drift", drifts},
                     {"drift_factor", drifts ? Json(correction.drift) : Json()}});
        table.add({record.codelet.name, device_label(record), record.variant,
                   std::to_string(correction.observations),
                   fmt::format("x{:.2f} to x{:.2f}", least, greatest),
                   drifts ? fmt::format("x{:.2f}", correction.drift) : "none"});
    }
    if (common.json) {
        print_json({{"feedback", rows}});
    } else {
        table.print();
        if (rows.empty()) print_line("No runtime has reported a time since the last calibration.");
        if (has_drift) {
            print_line(fmt::format("\nTo tell a changed device from a busy one, run `{}`.",
                                   common.on_this_database("perfcal validate")));
        }
    }
    return has_drift ? ExitStatus::finding : ExitStatus::ok;
}

}  // namespace

ExitStatus run_feedback(const CommonOptions& common, const QueryOptions& options, bool clears) {
    Database database = Database::open_for_reading(common.database_path());
    check_device_words(options.devices, database);
    const std::string codelet =
        options.codelet.empty() ? "" : CodeletFinder(database).name_of(options.codelet);
    const Catalogue catalogue(common.database_path());
    std::vector<const VariantModel*> observed;
    for (const auto* model : catalogue.models()) {
        if ((!codelet.empty() && model->codelet().name != codelet) ||
            !is_wanted(options.devices, model->device()))
            continue;
        for (const auto& variant : model->variants) {
            if (variant.correction.get().observations > 0) observed.push_back(&variant);
        }
    }
    return clears ? clear(common, observed) : show(common, observed);
}

}  // namespace perfcal
