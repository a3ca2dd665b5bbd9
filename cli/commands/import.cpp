#include <set>

#include "cli/commands/commands.h"
#include "cli/installation.h"
#include "cli/lookup.h"
#include "cli/model_text.h"
#include "core/backend.h"
#include "core/json.h"
#include "core/machine.h"
#include "core/manifest.h"
#include "core/text.h"
#include "db/import_writer.h"
#include "formats/measurement_csv.h"

namespace perfcal {
namespace {

constexpr const char* unnamed_variant = "imported";

/// A flag fills in what the file does not say, renames the file's only value, or picks one among several.
void apply_flag(std::vector<PlainSeries>& all, std::string PlainSeries::*member, const std::string& what,
                const std::string& value, const ImportOptions& options) {
    std::set<std::string> named;
    for (const auto& series : all) {
        if (!(series.*member).empty()) named.insert(series.*member);
        if (value.empty() && (series.*member).empty()) {
            throw Error("{}:{}: the file does not say which {} this is; give --{}", options.file.string(),
                        series.first_line, what, what);
        }
    }
    if (value.empty()) return;
    if (!is_fair_name(value)) throw Error("--{}: use at most 200 printable characters", what);
    if (named.size() > 1 && !named.contains(value)) {
        throw Error("{} has several {}s, and '{}' is not one of them; {}", options.file.string(), what, value,
                    suggest(value, {named.begin(), named.end()}));
    }
    if (named.size() > 1)
        std::erase_if(all, [&](const PlainSeries& series) { return series.*member != value; });
    for (auto& series : all) series.*member = value;
}

void warn_of_lookalikes(const std::vector<PlainSeries>& all, const ImportOptions& options) {
    std::map<std::string, const PlainSeries*> first;
    for (const auto& series : all) {
        const PlainSeries& other = *first.try_emplace(lower_case(series.codelet), &series).first->second;
        if (other.codelet == series.codelet) continue;
        warn(fmt::format(
            "{}:{}: '{}' is kept apart from '{}' of line {}; if they are one codelet, spell them alike",
            options.file.string(), series.first_line, series.codelet, other.codelet, other.first_line));
    }
}

/// Times cannot tell their own work or buffers; a built-in or a transfer with the same name and sizes can.
CodeletInfo codelet_of(const PlainSeries& series, const std::map<std::string, std::string>& built_ins) {
    CodeletInfo known;
    if (const auto kind = from_name<TransferKind>(series.codelet)) known = transfer_info(*kind);
    if (built_ins.contains(series.codelet)) known = read_manifest(built_ins.at(series.codelet)).info;
    CodeletInfo codelet = known.size_names() == series.size_names ? known : CodeletInfo{};
    codelet.name = series.codelet;
    codelet.source_hash = hash_text(fmt::format("imported {}", join(series.size_names, "=")));
    codelet.sizes.clear();
    for (const auto& name : series.size_names)
        codelet.sizes.push_back({name, 1, static_cast<int64_t>(largest_exact)});
    return codelet;
}

DeviceIdentity device_of(const std::string& id, const std::string& label) {
    // Times under another label are of another stack, and are never pooled with these.
    return {id, std::string(backend_of_id(id)), "imported", label};
}

/// One cell for each size and process, with its rows as samples.
void write_cells(ImportWriter& writer, PlainSeries& series, const ImportOptions& options) {
    const auto cell_of = [](const PlainSeries::Row& row) { return std::pair(row.sizes, row.process); };
    std::ranges::stable_sort(series.rows, {}, cell_of);
    const Clock clock = series.device.starts_with(host_backend) ? Clock::host : options.clock;
    for (auto row = series.rows.begin(); row != series.rows.end();) {
        const PlainSeries::Row first = *row;
        Timing timing{clock, options.cache, Method::imported};
        for (; row != series.rows.end() && cell_of(*row) == cell_of(first); ++row)
            timing.samples_us.push_back(row->time_us);
        timing.tags.resize(timing.samples_us.size());
        writer.add({Sizes(first.sizes.begin(), first.sizes.begin() + std::ssize(series.size_names)), 0,
                    first.process, Measurement{Verification::none, 0, {std::move(timing)}}});
    }
}

}  // namespace

ExitStatus run_import(const CommonOptions& common, const ImportOptions& options) {
    // Bad input is refused before the database is created or written.
    std::vector<PlainSeries> all = read_measurements(options.file, common.csv);
    apply_flag(all, &PlainSeries::codelet, "codelet", options.codelet, options);
    apply_flag(all, &PlainSeries::device, "device", options.device, options);
    warn_of_lookalikes(all, options);

    const auto built_ins = built_in_manifests();
    Database database = Database::open_for_writing(common.database_path());
    size_t rows = 0;
    int64_t run_id = 0;
    {
        ImportWriter writer(
            database,
            {options.label, host_name(), common.command_line, version(), 0, 0, 0, {}, RunKind::imported});
        for (auto& series : std::exchange(all, {})) {
            writer.begin_series({codelet_of(series, built_ins), "", device_of(series.device, options.label),
                                 series.variant.empty() ? unnamed_variant : series.variant});
            write_cells(writer, series, options);
            rows += series.rows.size();
        }
        writer.commit();
        run_id = writer.run_id();
    }

    const std::vector<FittedModel> models = fit_run(database, run_id, usable_threads());
    if (common.json) {
        print_json({{"imported", rows}, {"label", options.label}, {"models", fitted_json(models)}});
    } else {
        print_fitted(models);
        print_line(fmt::format("Imported {} measurements; next, `perfcal show {}`.", rows,
                               shell_word(models.at(0).record.codelet.name)));
    }
    return ExitStatus::ok;
}

}  // namespace perfcal
