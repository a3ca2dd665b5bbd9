#include "serve/query/compared_sides.h"

#include "core/text.h"
#include "models/comparison/devices.h"
#include "serve/query/lookup.h"
#include "serve/query/nodes.h"

namespace perfcal {

namespace {

/// Throws `Error` for a word that means none of the set's codelets.
std::set<std::string> codelets_meant(const std::vector<std::string>& words, const RunSet& set,
                                     const Invocation& invocation) {
    std::set<std::string> stored;
    for (const auto& series : set.series) stored.insert(series.record.codelet.name);
    Database database = Database::open_for_reading(invocation.database_path());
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

FleetSide fleet_of(const Side& side) {
    const auto load = [side, of_host = runs_by_host(side.runs)](const Node& node) {
        return load_side({side.database, side.name, of_host.at(node.host)});
    };
    return {label_or_id(side.name, side.runs.back()), read_nodes(side.database, side.runs), load};
}

}  // namespace

ComparedSides::ComparedSides(const Invocation& invocation, const CompareOptions& options) {
    const Side earlier = find_side(options.before, invocation);
    const Side later = find_side(options.after, invocation);
    const auto [fewer, more] =
        std::minmax({runs_by_host(earlier.runs).size(), runs_by_host(later.runs).size()});
    std::optional<FleetPair> fleets;
    if (fewer > 0 && more > 1) fleets.emplace(fleet_of(earlier), fleet_of(later));
    before_ = fleets ? std::move(fleets->earlier) : load_side(earlier);
    after_ = fleets ? std::move(fleets->later) : load_side(later);
    before_.include_other_cards();
    after_.include_other_cards();

    if (!options.codelets.empty() || !options.devices.empty()) {
        // Devices go by their old ids, which may not be their new ones.
        const auto ids = match_devices(before_.devices(), after_.devices());
        const std::set<std::string> codelets = codelets_meant(options.codelets, before_, invocation);
        if (const auto words = unmatched_devices_in(before_, options.devices); !words.empty()) {
            std::vector<std::string> known;
            for (const auto& device : before_.devices()) known.push_back(device.id);
            throw Error("{} has nothing on {}; {}", before_.name, words[0], suggest(words[0], known));
        }
        narrow(before_, codelets, options.devices);
        if (before_.series.empty())
            throw Error("{} has none of these codelets on these devices; name other ones", before_.name);
        std::vector<std::string> devices;
        for (const auto& device : before_.devices()) devices.push_back(plain_id(value_of(ids, device.id)));
        narrow(after_, codelets, fleets ? options.devices : devices);
    }
    comparison = compare_runs(before_, after_);
    if (fleets) fleets->annotate(comparison);
}

}  // namespace perfcal
