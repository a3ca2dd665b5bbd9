#include <algorithm>

#include "cli/results/results.h"
#include "cli/terminal/table.h"
#include "core/json.h"
#include "core/text.h"
#include "core/units.h"
#include "serve/model_store.h"
#include "serve/query/coverage.h"

namespace perfcal {
namespace {

constexpr size_t most_rows = 60;

std::string rate_text(double rate) {
    return rate > 0 ? format_number(rate) : "-";
}

struct ShownModel {
    ServedPool pool;
    Points points;
    ModelReport report;
};

/// Everything that `show` reports, narrowed to what was asked for.
struct View {
    Conditions conditions;
    Gaps gaps;
    std::vector<Figure> figures;
    std::vector<ShownModel> models;
    std::vector<const SeriesResults*> latest;
    std::map<std::string, std::vector<std::string>> missing;
};

void print_overview(const View& view) {
    Table table({"codelet", "device", "variant", ">sizes", ">error", ">smallest", "largest", ">time", ">GB/s",
                 ">GFlop/s", "verified"});
    bool is_any_short = false;
    for (const auto& [pool, points, report] : view.models) {
        const SeriesRecord& record = pool.record();
        const Point& top = points.all.back();
        const Rates rates = rates_at(record.codelet, top.sizes, top.time_us);
        const bool is_short = !pool.is_imported() && record.codelet.goes_beyond(top.sizes);
        is_any_short = is_any_short || is_short;
        table.add(
            {record.codelet.name, device_label(record), record.variant, std::to_string(points.all.size()),
             error_text(report.chosen), format_time(points.all.front().time_us),
             record.codelet.describe(top.sizes) + (is_short ? "*" : ""), format_time(top.time_us),
             rate_text(rates.gb_per_s), rate_text(rates.gflop_per_s),
             std::string(name_of(std::ranges::min(points.all, {}, &Point::verification).verification))});
    }
    table.print();
    if (is_any_short) print_line("* The manifest's range goes further; `calibrate CODELET` may reach it.");
}

void print_curve(const ShownModel& model) {
    const SeriesRecord& record = model.pool.record();
    print_line(fmt::format("\n{}/{} on {} ({})", record.codelet.name, record.variant, device_label(record),
                           record.device.name));
    if (const std::string lead = value_of(record.details, same_as); !lead.empty())
        print_line(fmt::format("These are the times of {}, an identical device that proved as fast.", lead));
    print_ranges(record.tuning, record.codelet);
    print_report(model.report, record.codelet);
    print_line();

    std::vector<std::string> headings;
    for (const auto& name : record.codelet.size_names()) headings.push_back(fmt::format(">{}", name));
    headings.insert(headings.end(), {">time", ">GB/s", ">GFlop/s", ">visits", "verified", ""});
    Table table(headings);
    const std::vector<Point>& points = model.points.all;
    for (const size_t i : thinned(points.size(), most_rows)) {
        const Point& point = points[i];
        std::vector<std::string> row;
        for (const int64_t size : point.sizes) row.push_back(std::to_string(size));
        const Rates rates = rates_at(record.codelet, point.sizes, point.time_us);
        row.insert(row.end(),
                   {format_time(point.time_us), rate_text(rates.gb_per_s), rate_text(rates.gflop_per_s),
                    std::to_string(point.visits), std::string(name_of(point.verification)),
                    join(doubt_names(point.doubts), ", ")});
        table.add(row);
    }
    table.print();
    if (most_rows < points.size())
        print_line(fmt::format("These are {} of {} sizes; --json gives all.", most_rows, points.size()));
}

void print_view(const CommonOptions& common, const View& view, bool is_detailed) {
    for (const auto* series : view.latest) {
        if (!series->failure) continue;
        print_line(failure_line(*series));
        if (is_detailed && !series->failure->output.empty()) print_line(series->failure->output + "\n");
    }
    if (!view.models.empty()) print_line(describe(view.conditions));
    if (!is_detailed) print_overview(view);
    std::vector<const ServedPool*> pools;
    for (const auto& model : view.models) {
        if (is_detailed) print_curve(model);
        pools.push_back(&model.pool);
    }
    warn_about(pools, common);
    std::ranges::for_each(view.figures, print_figure);
    for (const auto* series : view.latest) {
        if (!series->skipped.empty() && !series->failure) print_line(skip_line(*series));
    }
    for (const auto& [device, codelets] : view.missing) {
        print_line(fmt::format("Missing on {}; run: {}", device,
                               common.on_this_database(view.gaps.calibrate_command(codelets, {device}))));
    }
}

Json model_json(const ShownModel& model) {
    const SeriesRecord& record = model.pool.record();
    Json points = Json::array();
    for (const auto& point : model.points.all) {
        const Rates rates = rates_at(record.codelet, point.sizes, point.time_us);
        points.push_back({{"sizes", sizes_json(record.codelet, point.sizes)},
                          {"time_us", point.time_us},
                          {"gb_per_s", rates.gb_per_s > 0 ? Json(rates.gb_per_s) : Json()},
                          {"gflop_per_s", rates.gflop_per_s > 0 ? Json(rates.gflop_per_s) : Json()},
                          {"visits", point.visits},
                          {"verification", point.verification},
                          {"doubts", doubt_names(point.doubts)}});
    }
    Json object = series_json(record);
    object.update({{"config", config_json(record.tuning.at(record.codelet.largest_sizes()))},
                   {"ranges", ranges_json(record.tuning, record.codelet)},
                   {"loaded", record.loaded},
                   {"stale", !model.pool.stale_reason.empty()},
                   {"borrowed", model.pool.is_borrowed},
                   {"imported", model.pool.is_imported()},
                   {"host", model.pool.series.front()->host}});
    if (record.details.contains(same_as)) object[same_as] = record.details.at(same_as);
    object.update(report_json(model.report, record.codelet));
    object["points"] = std::move(points);
    return object;
}

void print_as_json(const CommonOptions& common, const View& view) {
    Json object{{"clock", view.conditions.clock},
                {"cache", view.conditions.cache},
                {"models", Json::array()},
                {"failures", Json::array()},
                {"missing", gaps_json(common, view.gaps)}};
    for (const auto& model : view.models) object["models"].push_back(model_json(model));
    for (const auto* series : view.latest) {
        if (series->failure) object["failures"].push_back(outcome_json(*series));
    }
    print_json(object);
}

}  // namespace

ExitStatus run_show(const CommonOptions& common, const QueryOptions& options) {
    Database database = Database::open_for_reading(common.database_path());
    const CodeletFinder finder(database);
    const std::string codelet = options.codelet.empty() ? "" : finder.name_of(options.codelet);
    check_device_words(options.devices, database);
    std::vector<SeriesResults> all = database.read_series();
    finder.keep_meant(options.codelet, all);

    const auto is_shown = [&](const std::string& name, const DeviceIdentity& device) {
        return (codelet.empty() || name == codelet) && is_wanted(options.devices, device);
    };
    View view{options.conditions(), {options.cache, options.loaded}};
    for (const auto& [name, device] : missing_models(all, options.cache, finder)) {
        if (!is_shown(name, device)) continue;
        view.missing[device.id].push_back(name);
        view.gaps.note({name}, {device.id}, "no model");
    }
    std::erase_if(all,
                  [&](const auto& each) { return !is_shown(each.record.codelet.name, each.record.device); });
    const Snapshot snapshot(std::move(all), database, view.conditions);
    view.latest = latest_series(snapshot.series());
    for (const auto& model : snapshot.models()) {
        for (const auto& each : model.variants)
            view.models.push_back({each.pool, each.pool.points(), load_report(database, each.pool)});
    }
    if (!codelet.empty()) view.figures = make_figures(snapshot, view.conditions);
    common.json ? print_as_json(common, view) : print_view(common, view, !codelet.empty());

    Gaps::Names absent = options.devices;
    std::erase_if(absent, [&](const std::string& word) {
        return std::ranges::any_of(snapshot.models(),
                                   [&](const auto& each) { return means_device(word, each.device()); });
    });
    if (!view.models.empty() && absent.empty()) return ExitStatus::ok;
    warn(fmt::format("{} has no such times; run `{}`", common.database_path().string(),
                     common.on_this_database(view.gaps.calibrate_command(name_or_any(codelet), absent))));
    return codelet.empty() && options.devices.empty() ? ExitStatus::ok : ExitStatus::incomplete;
}

}  // namespace perfcal
