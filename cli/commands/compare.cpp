#include "cli/comparison/report.h"
#include "cli/comparison/sides.h"
#include "cli/lookup.h"
#include "core/json.h"
#include "core/text.h"
#include "models/comparison/devices.h"

namespace perfcal {

ExitStatus run_compare(const CommonOptions& common, const CompareOptions& options) {
    check_report_options(common, options.report);
    RunSet before = find_runs(options.before, common.database_path());
    RunSet after = find_runs(options.after, common.database_path());

    if (!options.codelets.empty() || !options.devices.empty()) {
        // Devices go by their old ids, which may not be their new ones.
        const auto ids = match_devices(before.devices(), after.devices());
        const std::set<std::string> codelets(options.codelets.begin(), options.codelets.end());
        narrow(before, codelets, options.devices);
        if (before.series.empty()) {
            throw Error("{} has nothing among these codelets and devices; see `perfcal runs`", before.name);
        }
        std::vector<std::string> devices;
        for (const auto& device : before.devices()) devices.push_back(value_of(ids, device.id));
        narrow(after, codelets, devices);
    }
    return report_comparison(common, options.report, compare_runs(before, after), {});
}

}  // namespace perfcal
