#include "cli/gaps.h"

#include <algorithm>

#include "core/json.h"
#include "core/text.h"

namespace perfcal {

std::string calibrate_command(const std::string& codelets, const std::string& device,
                              const QueryOptions& options) {
    return fmt::format(
        "perfcal calibrate{}{}{}{}", codelets.empty() ? "" : " " + codelets,
        device.empty() ? ""
                       : " --device " + (device.find(',') == std::string::npos ? shell_word(device) : device),
        options.cache == Cache::cold ? " --cache cold" : "", options.loaded ? " --loaded" : "");
}

void Gaps::add(const std::string& codelets, const std::string& device, const std::string& reason,
               const std::string& command) {
    keep({codelets, device, reason, command});
    is_incomplete_ = true;
}

void Gaps::note(const std::string& codelets, const std::string& device, const std::string& reason) {
    keep({codelets, device, reason});
}

void Gaps::keep(Gap gap) {
    if (gap.command.empty()) gap.command = calibrate_command(gap.codelets, gap.device, options_);
    if (std::ranges::count(gaps_, gap) == 0) gaps_.push_back(std::move(gap));
}

ExitStatus Gaps::finish(const CommonOptions& common, Json result) const {
    result["missing"] = Json::array();
    for (const auto& [codelets, device, reason, command] : gaps_) {
        const char* joint = codelets.empty() || device.empty() ? "" : " on ";
        warn(fmt::format("{}{}{}: {}; run `{}`", codelets, joint, device, reason, command));
        result["missing"].push_back(
            {{"codelet", codelets}, {"device", device}, {"reason", reason}, {"command", command}});
    }
    if (common.json) print_json(result);
    return is_incomplete_ ? ExitStatus::incomplete : ExitStatus::ok;
}

}  // namespace perfcal
