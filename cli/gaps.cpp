#include "cli/gaps.h"

#include <algorithm>

#include "core/json.h"
#include "core/text.h"

namespace perfcal {

std::string Gaps::calibrate_command(const Names& codelets, const Names& devices) const {
    Names words{"perfcal", "calibrate"};
    words.insert(words.end(), codelets.begin(), codelets.end());
    if (!devices.empty()) words.insert(words.end(), {"--device", join(devices, ",")});
    if (options_.cache == Cache::cold) words.insert(words.end(), {"--cache", "cold"});
    if (options_.loaded) words.emplace_back("--loaded");
    return shell_command(words);
}

void Gaps::add(const Names& codelets, const Names& devices, const std::string& reason,
               const std::string& command) {
    keep({codelets, devices, reason, command});
    is_incomplete_ = true;
}

void Gaps::note(const Names& codelets, const Names& devices, const std::string& reason,
                const std::string& command) {
    keep({codelets, devices, reason, command});
}

void Gaps::keep(Gap gap) {
    if (gap.command.empty()) gap.command = calibrate_command(gap.codelets, gap.devices);
    if (std::ranges::count(gaps_, gap) == 0) gaps_.push_back(std::move(gap));
}

Json Gaps::json() const {
    const auto each_of = [](const Names& names) {
        return names.empty() ? Json::array({nullptr}) : Json(names);
    };
    Json rows = Json::array();
    for (const auto& [codelets, devices, reason, command] : gaps_) {
        for (const auto& codelet : each_of(codelets)) {
            for (const auto& device : each_of(devices))
                rows.push_back({{"codelet", codelet},
                                {"device", device},
                                {"reason", reason},
                                {"command", common_.on_this_database(command)}});
        }
    }
    return rows;
}

ExitStatus Gaps::finish(Json result) const {
    for (const auto& [codelets, devices, reason, command] : gaps_) {
        const char* joint = codelets.empty() || devices.empty() ? "" : " on ";
        const char* colon = codelets.empty() && devices.empty() ? "" : ": ";
        warn(fmt::format("{}{}{}{}{}; run `{}`", join(codelets, " "), joint, join(devices, ","), colon,
                         reason, common_.on_this_database(command)));
    }
    result["missing"] = json();
    if (common_.json) print_json(result);
    return is_incomplete_ ? ExitStatus::incomplete : ExitStatus::ok;
}

}  // namespace perfcal
