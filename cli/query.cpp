#include "cli/query.h"

#include <algorithm>

#include "cli/coverage.h"
#include "core/json.h"
#include "core/machine.h"
#include "core/text.h"
#include "core/units.h"

namespace perfcal {
namespace {

using NamedSizes = std::map<std::string, int64_t>;

NamedSizes parse_sizes(const std::vector<std::string>& words) {
    NamedSizes sizes;
    for (const auto& word : words) {
        const size_t equals = word.find('=');
        if (equals == std::string::npos) {
            throw Error("'{}' is not a size; write NAME=VALUE, such as n=960", word);
        }
        const std::string name = trim(word.substr(0, equals));
        if (!sizes.emplace(name, parse_size(word.substr(equals + 1))).second) {
            throw Error("the size '{}' is given twice", name);
        }
    }
    return sizes;
}

/// Nothing unless the names are exactly the codelet's.
std::optional<Sizes> in_order(const NamedSizes& given, const CodeletInfo& codelet) {
    Sizes sizes;
    for (const auto& size : codelet.sizes) {
        if (!given.contains(size.name)) return std::nullopt;
        sizes.push_back(given.at(size.name));
    }
    return sizes.size() == given.size() ? std::optional(sizes) : std::nullopt;
}

}  // namespace

std::string calibrate_command(const std::string& codelets, const std::string& device,
                              const QueryOptions& options) {
    return fmt::format("perfcal calibrate{}{}{}{}", codelets.empty() ? "" : " " + codelets,
                       device.empty() ? "" : " --device " + device,
                       options.cache == Cache::cold ? " --cache cold" : "",
                       options.loaded ? " --loaded" : "");
}

std::string device_label(const DeviceModel& model) {
    return model.device.id + (model.loaded ? " (loaded)" : "");
}

Query::Query(const CommonOptions& common, const QueryOptions& options, const Conditions& conditions,
             const std::vector<std::string>& links)
    : common_(common), options_(options) {
    Database database = Database::open_for_reading(common.database_path());
    codelet_ = CodeletFinder(database).name_of(options.codelet);
    for (const auto& word : options.devices) backend_of(word);
    std::vector<std::string> wanted = links;
    if (std::ranges::count(links, codelet_) == 0) wanted.push_back(codelet_);
    series_ = database.read_series(wanted);
    snapshot_.emplace(series_, conditions);
    select_models();
}

void Query::select_models() {
    const NamedSizes given = parse_sizes(options_.sizes);
    auto found = snapshot_->find_all(codelet_);
    std::erase_if(found,
                  [&](const DeviceModel* model) { return !is_wanted(options_.devices, model->device); });
    for (const auto* model : found) {
        // A device may have been measured with an older manifest, whose sizes had other names.
        if (const auto sizes = in_order(given, model->codelet)) models_.emplace_back(model, *sizes);
    }
    if (models_.empty() && !found.empty()) {
        throw Error("{} needs exactly these sizes: {}=...", codelet_,
                    join(found[0]->codelet.size_names(), "=... "));
    }
    if (options_.devices.empty() && models_.empty()) add_absent("");
    for (const auto& word : options_.devices) {
        const auto is_meant = [&](const auto& entry) { return means_device(word, entry.first->device); };
        if (std::ranges::none_of(models_, is_meant)) add_absent(word);
    }
}

void Query::add_absent(const std::string& device) {
    std::string reason = "no model";
    for (const auto* latest : latest_series(series_)) {
        const SeriesResults& series = *latest;
        if (series.record.codelet.name != codelet_ ||
            !(device.empty() || means_device(device, series.record.device))) {
            continue;
        }
        reason = series.failure ? fmt::format("no verified time ({})", describe_failure(series))
                                : fmt::format("no model for the {} clock and a {} cache",
                                              name_of(options_.clock), name_of(options_.cache));
        if (series.failure) break;
    }
    add_gap(codelet_, device, reason);
}

void Query::add_gap(const std::string& codelet, const std::string& device, const std::string& reason) {
    gaps_.push_back({codelet, device, reason});
}

void Query::warn_about(const DeviceModel& model, const VariantModel& variant) {
    const auto say = [&](const std::string& what) {
        warn(fmt::format("{}/{} on {} {}", model.codelet.name, variant.name, model.device.id, what));
    };
    if (!variant.stale_reason.empty()) {
        say(fmt::format("is stale: {}; calibrate it again", variant.stale_reason));
    }
    if (model.host != host_name()) say("was measured on " + model.host);
    if (const auto& failure = variant.open_failure) {
        say(fmt::format("failed in another run: {}: {}", name_of(failure->outcome), failure->cause));
    }
}

Json Query::vouch_for(const DeviceModel& model, const VariantModel& variant, const Sizes& sizes) {
    warn_about(model, variant);
    const Verification verification = variant.history.verification_near(sizes);
    if (verification == Verification::guards) {
        warn(
            fmt::format("{}/{} on {}: near this size its values were not checked; add a 'check' to the "
                        "manifest, or calibrate for longer",
                        model.codelet.name, variant.name, model.device.id));
    }
    return {{"device", model.device.id},
            {"variant", variant.name},
            {"config", config_json(variant.configuration)},
            {"verification", verification},
            {"loaded", model.loaded},
            {"stale", !variant.stale_reason.empty()},
            {"has_failed", variant.open_failure.has_value()}};
}

ExitStatus Query::finish(Json result) const {
    result["missing"] = Json::array();
    for (const auto& gap : gaps_) {
        const std::string command = calibrate_command(gap.codelet, gap.device, options_);
        warn(fmt::format("{}{}: {}; run `{}`", gap.codelet, gap.device.empty() ? "" : " on " + gap.device,
                         gap.reason, command));
        result["missing"].push_back(
            {{"codelet", gap.codelet}, {"device", gap.device}, {"reason", gap.reason}, {"command", command}});
    }
    if (common_.json) print_json(result);
    return gaps_.empty() ? ExitStatus::ok : ExitStatus::incomplete;
}

}  // namespace perfcal
