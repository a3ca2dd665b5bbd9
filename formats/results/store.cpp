#include "formats/results/store.h"

#include <fmt/ranges.h>

#include "core/backend.h"
#include "core/text.h"
#include "db/import_writer.h"
#include "host/installation.h"
#include "host/machine.h"
#include "serve/query/lookup.h"
#include "spec/manifest.h"

namespace perfcal {
namespace {

constexpr const char* unnamed_variant = "imported";

/// Of the built-in or the transfer of that name; empty if there is none.
CodeletInfo known_codelet(const std::string& name, const std::map<std::string, std::string>& built_ins) {
    if (built_ins.contains(name)) return read_manifest(built_ins.at(name)).info;
    const auto kind = from_name<TransferKind>(name);
    return kind ? transfer_info(*kind) : CodeletInfo{};
}

/// Times cannot tell their own work or buffers; a known codelet with the same sizes can.
CodeletInfo codelet_of(const PlainSeries& series, const CodeletInfo& known) {
    CodeletInfo codelet = known.size_names() == series.size_names ? known : CodeletInfo{};
    codelet.name = series.codelet;
    codelet.source_hash = hash_text(fmt::format("imported {}", join(series.size_names, "=")));
    codelet.sizes.clear();
    for (const auto& name : series.size_names)
        codelet.sizes.push_back({name, 1, static_cast<int64_t>(largest_exact)});
    return codelet;
}

DeviceIdentity device_of(const std::string& id, const std::string& card, const std::string& label) {
    // Times of another card or under another label are of another stack, and are never pooled with these.
    return {id, std::string(backend_of_id(id)), card.empty() ? "imported" : card, label};
}

/// One cell for each size and process, with its rows as samples.
void write_cells(ImportWriter& writer, PlainSeries& series, const ImportSettings& options) {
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

/// Equal for the same times under the same names, however the file was laid out or packed.
std::string identity_of(const Results& results, const ImportSettings& options) {
    std::multiset<std::string> parts;
    for (const auto& series : results.series) {
        uint64_t sum = 0;
        for (const auto& row : series.rows)
            sum += std::stoull(
                hash_text(fmt::format("{} {} {}", fmt::join(row.sizes, " "), row.process, row.time_us)),
                nullptr, 16);
        parts.insert(fmt::format("{}\n{}\n{}\n{}\n{}", series.codelet, series.device, series.variant,
                                 join(series.size_names, "="), sum));
    }
    for (const auto& evaluation : results.evaluations)
        parts.insert(
            fmt::format("{} {}", describe(evaluation.configuration), evaluation.time_us.value_or(0)));
    const std::string text = fmt::format("{}\n{}\n{}\n{}", options.label, name_of(options.clock),
                                         name_of(options.cache), fmt::join(parts, "\n"));
    return hash_text(text) + hash_text(text + ".");
}

/// A tuner's best configuration serves from its size on, beside those of the sizes that were imported before.
Tuning tuning_with(const Results& results, const SeriesRecord& record, Database& database) {
    std::map<std::pair<double, Sizes>, Configuration> best;
    for (const auto& earlier : database.read_series({record.codelet.name})) {
        if (!is_same_variant(earlier.record, record)) continue;
        for (const auto& time : earlier.times)
            best[{volume(time.sizes), time.sizes}] = earlier.record.tuning.at(time.sizes);
    }
    const Sizes& own = results.evaluations.front().sizes;
    best[{volume(own), own}] = results.best;
    Tuning tuning;
    tuning.ranges.clear();
    double last_volume = 0;
    for (const auto& [place, configuration] : best) {
        if (std::exchange(last_volume, place.first) == place.first) {
            tuning.exceptions.push_back({place.second, configuration});
        } else {
            tuning.ranges.push_back({tuning.ranges.empty() ? 1 : place.first, configuration});
        }
    }
    return tuning;
}

/// Gives the sizes the codelet's order and spelling. Returns false, and changes nothing, unless they are its
/// sizes.
bool follow_sizes(PlainSeries& series, const CodeletInfo& codelet) {
    for (auto& row : series.rows) {
        const auto sizes =
            codelet.in_order(series.size_names, std::span(row.sizes).first(series.size_names.size()));
        if (!sizes) return false;
        std::ranges::copy(*sizes, row.sizes.begin());
    }
    series.size_names = codelet.size_names();
    return true;
}

/// An earlier import that these times join decides the sizes' order, so that the two are pooled. Else it is
/// the order that callers of libperfcal know: the manifest's, or that of whatever was stored first.
void order_sizes(PlainSeries& series, const CodeletInfo& known, const std::vector<SeriesResults>& stored,
                 const std::string& label, const Invocation& invocation) {
    const auto earlier = std::find_if(stored.rbegin(), stored.rend(), [&](const SeriesResults& each) {
        return each.run_kind == RunKind::imported && each.label == label &&
               each.record.device.id == series.device;
    });
    if (earlier != stored.rend()) {
        if (follow_sizes(series, earlier->record.codelet)) return;
        invocation.warn(
            fmt::format("{} on {} had the sizes [{}], so these times are served in place of the earlier ones",
                        series.codelet, series.device, join(earlier->record.codelet.size_names(), ", ")));
    }
    if (!follow_sizes(series, known) && !stored.empty()) follow_sizes(series, stored.front().record.codelet);
}

void say_if_outranked(const PlainSeries& series, const std::vector<SeriesResults>& stored,
                      const Invocation& invocation) {
    const bool is_measured = std::ranges::any_of(stored, [&](const SeriesResults& each) {
        return each.run_kind != RunKind::imported && each.host == host_name() &&
               each.record.device.id == series.device;
    });
    if (is_measured) {
        invocation.warn(
            fmt::format("{} was measured on this host's {}, and that model is still the one served; --device "
                        "can give these times another id",
                        series.codelet, series.device));
    }
}

}  // namespace

std::optional<int64_t> store_import(Results results, Database& database, const Invocation& invocation,
                                    const ImportSettings& options) {
    const auto built_ins = built_in_manifests();
    ImportWriter writer(database);
    if (!writer.begin_run(
            {.label = options.label,
             .host = host_name(),
             .command = invocation.command_line,
             .version = version(),
             .kind = RunKind::imported,
             .uuid = options.role == SeriesRole::renewal ? "" : identity_of(results, options)})) {
        return std::nullopt;
    }
    std::map<std::string, std::vector<SeriesResults>> stored;
    for (const auto& series : results.series) {
        if (!stored.contains(series.codelet))
            stored[series.codelet] = database.read_outlines(options.cache, {series.codelet});
    }
    std::set<std::pair<std::string, std::string>> places;
    for (auto& series : results.series) {
        const CodeletInfo known = known_codelet(series.codelet, built_ins);
        const std::vector<std::string> names_in_file = series.size_names;
        order_sizes(series, known, stored.at(series.codelet), options.label, invocation);
        if (places.emplace(series.codelet, series.device).second)
            say_if_outranked(series, stored.at(series.codelet), invocation);
        SeriesRecord record{codelet_of(series, known), "",
                            device_of(series.device, results.card, options.label),
                            series.variant.empty() ? unnamed_variant : series.variant};
        if (results.codelets.contains(series.codelet)) record.codelet = results.codelets.at(series.codelet);
        record.role = options.role;
        record.details = series.details;
        if (!results.evaluations.empty()) {
            for (auto& evaluation : results.evaluations)
                evaluation.sizes = record.codelet.in_order(names_in_file, evaluation.sizes).value();
            record.tuning = tuning_with(results, record, database);
            writer.add({record, options.cache, "", results.evaluations});
        }
        writer.begin_series(record);
        write_cells(writer, series, options);
    }
    writer.commit();
    return writer.run_id();
}

}  // namespace perfcal
