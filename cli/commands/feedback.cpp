#include "cli/lookup.h"
#include "cli/query.h"
#include "cli/terminal/table.h"
#include "core/json.h"
#include "sched/catalogue.h"

namespace perfcal {

ExitStatus run_feedback(const CommonOptions& common, const QueryOptions& options) {
    Database database = Database::open_for_reading(common.database_path());
    check_device_words(options.devices, database);
    const std::string codelet =
        options.codelet.empty() ? "" : CodeletFinder(database).name_of(options.codelet);
    const Catalogue catalogue(common.database_path());

    Json rows = Json::array();
    Table table({"codelet", "device", "variant", ">observations", ">correction", "drift"});
    bool has_drift = false;
    for (const auto* model : catalogue.models()) {
        const std::string& name = model->codelet().name;
        if ((!codelet.empty() && name != codelet) || !is_wanted(options.devices, model->device())) continue;
        for (const auto& variant : model->variants) {
            const Correction correction = variant.correction.get();
            if (correction.observations == 0) continue;
            const auto [least, greatest] = std::ranges::minmax(correction.factors);
            const bool drifts = correction.drift != 1;
            has_drift |= drifts;
            rows.push_back({{"codelet", name},
                            {"device", model->device().id},
                            {"variant", variant.name()},
                            {"loaded", model->is_loaded()},
                            {"observations", correction.observations},
                            {"least_factor", least},
                            {"greatest_factor", greatest},
                            {"drift", drifts ? Json(correction.drift) : Json()}});
            table.add({name, device_label(variant.pool.record()), variant.name(),
                       std::to_string(correction.observations),
                       fmt::format("x{:.2f} to x{:.2f}", least, greatest),
                       drifts ? fmt::format("x{:.2f}", correction.drift) : "none"});
        }
    }
    if (common.json) {
        print_json({{"feedback", rows}});
    } else {
        table.print();
        if (rows.empty()) print_line("No runtime has reported a time since the last calibration.");
        if (has_drift) print_line("\nTo tell a changed device from a busy one, run `perfcal validate`.");
    }
    return has_drift ? ExitStatus::finding : ExitStatus::ok;
}

}  // namespace perfcal
