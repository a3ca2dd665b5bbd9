#include "cli/comparison/report.h"
#include "cli/comparison/sides.h"
#include "cli/lookup.h"
#include "core/json.h"
#include "core/text.h"
#include "models/comparison/devices.h"

namespace perfcal {

namespace {

/// Throws `Error` for a word that means none of the set's codelets.
std::set<std::string> codelets_meant(const std::vector<std::string>& words, const RunSet& set,
                                     const CommonOptions& common) {
    std::set<std::string> stored;
    for (const auto& series : set.series) stored.insert(series.record.codelet.name);
    Database database = Database::open_for_reading(common.database_path());
    std::set<std::string> meant;
    for (const auto& word : words) {
        std::set names = stored.contains(word) ? std::set{word} : CodeletFinder(database).names_of(word);
        std::erase_if(names, [&](const std::string& name) { return !stored.contains(name); });
        if (names.empty())
            throw Error("{} has no {}; {}", set.name, word, suggest(word, {stored.begin(), stored.end()}));
        meant.merge(names);
    }
    return meant;
}

}  // namespace

ExitStatus run_compare(const CommonOptions& common, const CompareOptions& options) {
    check_report_options(common, options.report);
    RunSet before = find_runs(options.before, common.database_path());
    RunSet after = find_runs(options.after, common.database_path());

    if (!options.codelets.empty() || !options.devices.empty()) {
        // Devices go by their old ids, which may not be their new ones.
        const auto ids = match_devices(before.devices(), after.devices());
        const std::set<std::string> codelets = codelets_meant(options.codelets, before, common);
        if (const auto words = unmatched_devices_in(before, options.devices); !words.empty()) {
            throw Error("{} has nothing on {}; `perfcal runs` lists its devices", before.name, words[0]);
        }
        narrow(before, codelets, options.devices);
        if (before.series.empty()) throw Error("{} has none of these codelets on these devices", before.name);
        std::vector<std::string> devices;
        for (const auto& device : before.devices()) devices.push_back(value_of(ids, device.id));
        narrow(after, codelets, devices);
    }
    return report_comparison(common, options.report, compare_runs(before, after), {});
}

}  // namespace perfcal
