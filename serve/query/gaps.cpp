#include "serve/query/gaps.h"

#include <algorithm>
#include <map>

#include "core/backend.h"
#include "core/text.h"

namespace perfcal {

std::string Gaps::calibrate_command(const Names& codelets, const Names& devices) const {
    Names words{"perfcal", "calibrate"};
    words.insert(words.end(), codelets.begin(), codelets.end());
    if (!devices.empty()) words.insert(words.end(), {"--device", join(devices, ",")});
    if (cache_ == Cache::cold) words.insert(words.end(), {"--cache", "cold"});
    if (is_loaded_) words.emplace_back("--loaded");
    return shell_command(words);
}

void Gaps::add(const Names& codelets, const Names& devices, const std::string& reason,
               const std::string& command) {
    note(codelets, devices, reason, command);
    is_incomplete_ = true;
}

void Gaps::note(const Names& codelets, const Names& devices, const std::string& reason,
                const std::string& command) {
    Gap gap{codelets, devices, reason, command.empty() ? calibrate_command(codelets, devices) : command};
    if (std::ranges::count(gaps_, gap) == 0) gaps_.push_back(std::move(gap));
}

void warn_about(const std::vector<const ServedPool*>& pools, const Invocation& invocation) {
    std::map<std::string, Gaps::Names> labels;  // by what is said of them
    for (const ServedPool* pool : pools) {
        const auto say = [&](const std::string& what) {
            labels[what].push_back(series_label(pool->record()));
        };
        if (!pool->stale_reason.empty())
            say(fmt::format("is stale: {}; calibrate it again", pool->stale_reason));
        if (const SeriesResults& newest = *pool->series.front(); pool->is_borrowed) {
            say(fmt::format("is borrowed: it was measured on {}{}", newest.host,
                            newest.typical_of > 1 ? fmt::format(", which is typical of its group of {} nodes",
                                                                newest.typical_of)
                                                  : ""));
        }
        if (const auto& failure = pool->open_failure) {
            say(fmt::format("failed in another run: {}: {}", name_of(failure->outcome), failure->cause));
        }
    }
    for (const auto& [what, all] : labels)
        invocation.warn(fmt::format("{}{} {}", all.size() > 1 ? "each of " : "", some_of(all, 2), what));
}

void warn_about(const std::vector<const VariantModel*>& variants, const Invocation& invocation) {
    std::vector<const ServedPool*> pools;
    pools.reserve(variants.size());
    for (const VariantModel* variant : variants) pools.push_back(&variant->pool);
    warn_about(pools, invocation);
    for (const VariantModel* variant : variants) {
        if (const double drift = variant->correction.get().drift; drift != 1) {
            invocation.warn(
                fmt::format("{} has drifted: a runtime saw {:.2f} times its calibrated time; see `{}`",
                            series_label(variant->pool.record()), drift,
                            invocation.on_this_database("perfcal feedback")));
        }
        if (variant->is_provisional) {
            invocation.warn(fmt::format(
                "{} has samples newer than its model, so a rougher one answers; run `{}`",
                series_label(variant->pool.record()), invocation.on_this_database("perfcal fit")));
        }
    }
}

void warn_if_copies_are_unknown(const DeviceModel& model, const Invocation& invocation) {
    if (model.is_imported() && model.codelet().buffers.empty() && model.device().backend != host_backend) {
        invocation.warn(
            fmt::format("{} on {} was imported and its buffers are unknown, so no copies are counted",
                        model.codelet().name, model.device().id));
    }
}

}  // namespace perfcal
