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
           variant, configuration, loaded, sources, libraries, details, run_id, run.kind, run.label
    FROM series
    JOIN run ON run.id = run_id
    JOIN codelet ON codelet.id = codelet_id
    JOIN hardware ON hardware.id = hardware_id
    JOIN stack ON stack.id = stack_id
    )";

constexpr const char* cell_query = R"(
    SELECT sizes, outcome, phase, cause, output, clock, cache, verification, median_us, low_us, high_us, in_doubt,
           process, cell.id
    FROM cell LEFT JOIN timing ON cell_id = cell.id
    WHERE series_id = ?
    ORDER BY cell.id)";

template <class Enum>
Enum named(const Rows& rows, int column) {
    const auto value = from_name<Enum>(rows.text(column));
    if (!value) throw Error("unknown value '{}'", rows.text(column));
    return *value;
}

std::vector<std::string> first_column(Rows rows) {
    std::vector<std::string> values;
    while (rows.next()) values.push_back(rows.text(0));
    return values;
}

SeriesResults read_record(const Rows& rows) {
    int column = 0;
    const auto text = [&] { return rows.text(++column); };
    const auto properties = [&] { return from_column<Properties>(text()); };
    // Braces evaluate in order, which is the query's.
    SeriesResults series{.host = text(), .id = rows.integer(0)};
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
    series.run_id = rows.integer(++column);
    series.run_kind = named<RunKind>(rows, ++column);
    series.label = text();
    return series;
}

void read_cells(Rows rows, SeriesResults& series) {
    while (rows.next()) {
        auto sizes = from_column<Sizes>(rows.text(0));
        if (sizes.size() != series.record.codelet.sizes.size() || sizes.size() > most_sizes ||
            std::ranges::any_of(sizes, [](int64_t size) { return size < 1; })) {
            throw Error("the sizes {} are not {}'s", rows.text(0), series.record.codelet.name);
        }
        series.last_cell_id = rows.integer(13);
        if (rows.text(1) == skipped_outcome) {
            series.skipped.emplace_back(sizes, Skipped{rows.text(3)});
        } else if (const auto outcome = named<Outcome>(rows, 1); outcome != Outcome::ok) {
            series.failure = {outcome, named<Phase>(rows, 2), rows.text(3), rows.text(4)};
            series.failed_at = sizes;
        } else {
            series.times.push_back(
                {sizes, named<Clock>(rows, 5), named<Cache>(rows, 6), named<Verification>(rows, 7),
                 TimingSummary{rows.real(8), rows.real(9), rows.real(10), rows.integer(11) != 0},
                 static_cast<int>(rows.integer(12))});
        }
    }
}

}  // namespace

std::vector<SeriesResults> Database::read_series(const std::vector<std::string>& codelets) {
    if (!connection_) return {};
    const Transaction consistent_view(*connection_, Transaction::Kind::read);
    std::vector<SqlValue> filters(codelets.begin(), codelets.end());
    if (filters.empty()) filters.emplace_back(nullptr);
    const std::string sql = fmt::format("{} WHERE {} ORDER BY series.id", series_query,
                                        codelets.empty() ? "? IS NULL" : "codelet.name = ?");

    std::vector<SeriesResults> all;
    for (const auto& filter : filters) {
        for (Rows rows = connection_->query(sql.c_str(), {filter}); rows.next();) {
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
        "SELECT name, manifest FROM series JOIN codelet ON codelet.id = codelet_id "
        "ORDER BY manifest != '', series.id");
    while (rows.next()) manifests[rows.text(0)] = rows.text(1);
    return manifests;
}

std::vector<std::string> Database::read_device_ids() {
    if (!connection_) return {};
    return first_column(connection_->query("SELECT DISTINCT device FROM series"));
}

std::vector<std::string> Database::read_codelets_of(int64_t run_id) {
    return first_column(connection_.value().query(
        "SELECT DISTINCT name FROM series JOIN codelet ON codelet.id = codelet_id WHERE run_id = ?",
        {run_id}));
}

int64_t Database::count_cells_like(const SeriesRecord& series) {
    if (!connection_) return 0;
    return connection_->run(
        "SELECT count(*) FROM codelet JOIN series ON codelet.id = codelet_id JOIN cell ON series.id = "
        "series_id "
        "WHERE name = ? AND source_hash = ? AND device = ? AND variant = ?",
        {series.codelet.name, series.codelet.source_hash, series.device.id, series.variant});
}

}  // namespace perfcal
