// The queries of `Database`.

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "db/columns.h"
#include "db/database.h"

namespace perfcal {
namespace {

constexpr const char* series_query = R"(
    SELECT series.id, run.host,
           codelet.name, description, source_hash, sizes, flops, bytes, buffers, manifest,
           device, backend, hardware.name, driver, resource, hardware.properties, stack.properties, files,
           variant, configuration, loaded, sources, libraries, details
    FROM series
    JOIN run ON run.id = run_id
    JOIN codelet ON codelet.id = codelet_id
    JOIN hardware ON hardware.id = hardware_id
    JOIN stack ON stack.id = stack_id
    WHERE ?1 IS NULL OR codelet.name = ?1
    ORDER BY series.id)";

constexpr const char* cell_query = R"(
    SELECT sizes, outcome, phase, cause, output, clock, cache, verification, median_us, low_us, high_us, in_doubt
    FROM cell LEFT JOIN timing ON cell_id = cell.id
    WHERE series_id = ?
    ORDER BY cell.id)";

template <class Enum>
Enum named(const Rows& rows, int column) {
    const auto value = from_name<Enum>(rows.text(column));
    if (!value) throw Error("unknown value '{}'", rows.text(column));
    return *value;
}

SeriesResults read_record(const Rows& rows) {
    int column = 0;
    const auto text = [&] { return rows.text(++column); };
    const auto properties = [&] { return from_column<Properties>(text()); };
    // Braces evaluate in order, which is the query's.
    SeriesResults series{.host = text()};
    series.record = {
        CodeletInfo{text(), text(), text(), from_column<std::vector<SizeRange>>(text()), text(), text(),
                    from_column<std::vector<BufferInfo>>(text())},
        text(),
        DeviceIdentity{text(), text(), text(), text(), text(), properties(), properties(), properties()},
        text(),
        properties(),
        text() == "1",
        properties(),
        properties(),
        properties(),
    };
    return series;
}

void read_cells(Rows rows, SeriesResults& series) {
    while (rows.next()) {
        auto sizes = from_column<Sizes>(rows.text(0));
        if (sizes.empty() || sizes.size() != series.record.codelet.sizes.size() ||
            std::ranges::min(sizes) < 1) {
            throw Error("the sizes {} are not {}'s", rows.text(0), series.record.codelet.name);
        }
        if (rows.text(1) == skipped_outcome) {
            series.skipped.emplace_back(sizes, Skipped{rows.text(3)});
        } else if (const auto outcome = named<Outcome>(rows, 1); outcome != Outcome::ok) {
            series.failure = {outcome, named<Phase>(rows, 2), rows.text(3), rows.text(4)};
            series.failed_at = sizes;
        } else {
            series.times.push_back(
                {sizes, named<Clock>(rows, 5), named<Cache>(rows, 6), named<Verification>(rows, 7),
                 TimingSummary{rows.real(8), rows.real(9), rows.real(10), rows.integer(11) != 0}});
        }
    }
}

}  // namespace

std::vector<SeriesResults> Database::read_series(const std::vector<std::string>& codelets) {
    if (!connection_) return {};
    const Transaction consistent_view(*connection_, Transaction::Kind::read);
    std::vector<SqlValue> filters(codelets.begin(), codelets.end());
    if (filters.empty()) filters.emplace_back(nullptr);

    std::vector<SeriesResults> all;
    for (const auto& filter : filters) {
        for (Rows rows = connection_->query(series_query, {filter}); rows.next();) {
            try {
                read_cells(connection_->query(cell_query, {rows.integer(0)}),
                           all.emplace_back(read_record(rows)));
            } catch (const Error& error) {
                throw Error("{}: series {} is damaged ({}); restore the file from a backup", path_.string(),
                            rows.integer(0), error.what());
            }
        }
    }
    return all;
}

std::map<std::string, std::string> Database::read_manifests() {
    std::map<std::string, std::string> manifests;
    if (!connection_) return manifests;
    Rows rows = connection_->query(
        "SELECT name, manifest, max(series.id) FROM series JOIN codelet ON codelet.id = codelet_id GROUP BY "
        "name");
    while (rows.next()) manifests[rows.text(0)] = rows.text(1);
    return manifests;
}

}  // namespace perfcal
