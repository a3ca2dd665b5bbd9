#include <set>

#include "cli/results/results.h"
#include "core/json.h"
#include "host/machine.h"
#include "serve/query/lookup.h"
#include "serve/serving.h"

namespace perfcal {

ExitStatus run_fit(const CommonOptions& common, const std::vector<std::string>& codelets,
                   const std::vector<std::string>& devices) {
    Database stored = Database::open_for_reading(common.database_path());
    check_device_words(devices, stored);
    const CodeletFinder finder(stored);
    std::set<std::string> unfitted;
    for (const auto& word : codelets) unfitted.insert(finder.name_of(word));
    const std::vector<SeriesResults> all = stored.read_series({unfitted.begin(), unfitted.end()});
    std::vector<Pool> pools = all_pools(all);
    std::erase_if(pools, [&](const Pool& pool) { return !is_wanted(devices, pool.record().device); });

    std::vector<FittedModel> models;
    if (!pools.empty()) {
        Database database = Database::open_for_writing(common.database_path());
        models = fit_and_store(database, pools, usable_threads());
    }
    common.json ? print_json({{"models", fitted_json(models)}}) : print_fitted(models);

    for (const auto& model : models) unfitted.erase(model.record.codelet.name);
    if (unfitted.empty() && !models.empty()) return ExitStatus::ok;
    warn(fmt::format("{} has no times{} to fit; import some, or run `{}`", common.database_path().string(),
                     unfitted.empty() ? "" : " of " + *unfitted.begin(),
                     common.on_this_database("perfcal calibrate")));
    return codelets.empty() && devices.empty() ? ExitStatus::ok : ExitStatus::incomplete;
}

}  // namespace perfcal
