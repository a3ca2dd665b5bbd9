#include <algorithm>

#include "cli/coverage.h"
#include "cli/query.h"
#include "cli/terminal/table.h"
#include "core/json.h"
#include "core/text.h"
#include "core/units.h"

namespace perfcal {
namespace {

using Point = History::Point;

struct Rates {
    double gb_per_s;
    double gflop_per_s;
};

Rates rates_at(const CodeletInfo& codelet, const Point& point) {
    return {codelet.bytes_at(point.sizes) / point.time_us / 1e3,
            codelet.flops_at(point.sizes) / point.time_us / 1e3};
}

std::string rate_text(double rate) {
    return rate > 0 ? format_number(rate) : "-";
}

/// Everything that `show` reports, narrowed to what was asked for.
struct View {
    std::vector<const DeviceModel*> models;
    std::vector<const SeriesResults*> latest;
    std::map<std::string, std::vector<std::string>> missing;
};

void print_overview(const View& view) {
    Table table({"codelet", "device", "variant", ">sizes", ">smallest", "largest", ">time", ">GB/s",
                 ">GFlop/s", "verified"});
    for (const auto* model : view.models) {
        for (const auto& variant : model->variants) {
            const auto& points = variant.history.points();
            const Rates rates = rates_at(model->codelet, points.back());
            const bool is_short = points.back().sizes != model->codelet.largest_sizes();
            table.add(
                {model->codelet.name, device_label(*model), variant.name, std::to_string(points.size()),
                 format_time(points.front().time_us),
                 model->codelet.describe(points.back().sizes) + (is_short ? "*" : ""),
                 format_time(points.back().time_us), rate_text(rates.gb_per_s), rate_text(rates.gflop_per_s),
                 std::string(name_of(std::ranges::min(points, {}, &Point::verification).verification))});
        }
    }
    table.print();
    if (!view.models.empty()) {
        print_line("* The manifest's range goes further; a longer --budget may reach it.");
    }
}

void print_curve(const DeviceModel& model, const VariantModel& variant) {
    std::string configuration;
    for (const auto& [name, value] : variant.configuration) {
        configuration += fmt::format(" {}={}", name, value);
    }
    print_line(fmt::format("\n{}/{} on {} ({}){}", model.codelet.name, variant.name, device_label(model),
                           model.device.name, configuration));
    std::vector<std::string> headings;
    for (const auto& name : model.codelet.size_names()) headings.push_back(">" + name);
    headings.insert(headings.end(), {">time", ">GB/s", ">GFlop/s", ">visits", "verified", ""});
    Table table(headings);
    for (const auto& point : variant.history.points()) {
        std::vector<std::string> row;
        for (const int64_t size : point.sizes) row.push_back(std::to_string(size));
        const Rates rates = rates_at(model.codelet, point);
        row.insert(row.end(),
                   {format_time(point.time_us), rate_text(rates.gb_per_s), rate_text(rates.gflop_per_s),
                    std::to_string(point.visits), std::string(name_of(point.verification)),
                    point.in_doubt ? "throttled or disturbed" : ""});
        table.add(row);
    }
    table.print();
}

void print_view(const View& view, const QueryOptions& options) {
    const bool is_detailed = !options.codelet.empty();
    for (const auto* series : view.latest) {
        if (!series->failure) continue;
        print_line(failure_line(*series));
        if (is_detailed && !series->failure->output.empty()) print_line(series->failure->output + "\n");
    }
    if (!view.models.empty()) {
        print_line(fmt::format("Times on the {} clock ({}), {} cache.", name_of(options.clock),
                               options.clock == Clock::host ? "launch included" : "no launch",
                               name_of(options.cache)));
    }
    if (!is_detailed) print_overview(view);
    for (const auto* model : view.models) {
        for (const auto& variant : model->variants) {
            if (is_detailed) print_curve(*model, variant);
            Query::warn_about(*model, variant);
        }
    }
    for (const auto* series : view.latest) {
        if (!series->skipped.empty() && !series->failure) print_line(skip_line(*series));
    }
    for (const auto& [device, codelets] : view.missing) {
        print_line(fmt::format("Missing on {}; run: {}", device,
                               calibrate_command(join(codelets, " "), device, options)));
    }
}

Json model_json(const DeviceModel& model, const VariantModel& variant) {
    Json points = Json::array();
    for (const auto& point : variant.history.points()) {
        const Rates rates = rates_at(model.codelet, point);
        points.push_back({{"sizes", sizes_json(model.codelet, point.sizes)},
                          {"time_us", point.time_us},
                          {"gb_per_s", rates.gb_per_s > 0 ? Json(rates.gb_per_s) : Json()},
                          {"gflop_per_s", rates.gflop_per_s > 0 ? Json(rates.gflop_per_s) : Json()},
                          {"visits", point.visits},
                          {"verification", point.verification},
                          {"in_doubt", point.in_doubt}});
    }
    return {{"codelet", model.codelet.name},
            {"device", model.device.id},
            {"variant", variant.name},
            {"config", config_json(variant.configuration)},
            {"loaded", model.loaded},
            {"stale", !variant.stale_reason.empty()},
            {"host", model.host},
            {"points", points}};
}

void print_as_json(const View& view, const QueryOptions& options) {
    Json object{{"clock", options.clock},
                {"cache", options.cache},
                {"models", Json::array()},
                {"failures", Json::array()},
                {"missing", Json::array()}};
    for (const auto* model : view.models) {
        for (const auto& variant : model->variants) object["models"].push_back(model_json(*model, variant));
    }
    for (const auto* series : view.latest) {
        if (series->failure) object["failures"].push_back(outcome_json(*series));
    }
    for (const auto& [device, codelets] : view.missing) {
        for (const auto& codelet : codelets) {
            object["missing"].push_back({{"codelet", codelet},
                                         {"device", device},
                                         {"reason", "no model"},
                                         {"command", calibrate_command(codelet, device, options)}});
        }
    }
    print_json(object);
}

}  // namespace

ExitStatus run_show(const CommonOptions& common, const QueryOptions& options) {
    Database database = Database::open_for_reading(common.database_path());
    const CodeletFinder finder(database);
    const std::string codelet = options.codelet.empty() ? "" : finder.name_of(options.codelet);
    for (const auto& word : options.devices) backend_of(word);
    const auto all = database.read_series();
    const Snapshot snapshot(all, {options.clock, options.cache, options.loaded});

    const auto is_shown = [&](const std::string& name, const DeviceIdentity& device) {
        return (codelet.empty() || name == codelet) && is_wanted(options.devices, device);
    };
    View view{.latest = latest_series(all)};
    std::erase_if(view.latest, [&](const auto* each) {
        return !is_shown(each->record.codelet.name, each->record.device);
    });
    for (const auto& model : snapshot.models()) {
        if (is_shown(model.codelet.name, model.device)) view.models.push_back(&model);
    }
    // Some copies have no time on the device's clock, and measuring again would not give them one.
    const Snapshot on_host_clock(all, {.cache = options.cache});
    for (const auto& [name, device] : missing_models(all, on_host_clock, finder)) {
        if (is_shown(name, device)) view.missing[device.id].push_back(name);
    }

    common.json ? print_as_json(view, options) : print_view(view, options);
    if (!view.models.empty()) return ExitStatus::ok;
    warn(fmt::format("{} has no such times; run `{}`", common.database_path().string(),
                     calibrate_command(codelet, join(options.devices, ","), options)));
    return codelet.empty() && options.devices.empty() ? ExitStatus::ok : ExitStatus::incomplete;
}

}  // namespace perfcal
