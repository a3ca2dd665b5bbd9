// `Database`'s series and their cells.

#include <algorithm>
#include <cstring>
#include <set>
#include <unordered_map>

#include "core/backend.h"
#include "core/error.h"
#include "db/columns.h"
#include "db/database.h"
#include "host/machine.h"

namespace perfcal {
namespace {

constexpr std::string_view series_query = R"(
    SELECT series.id, run.host,
           codelet.name, description, source_hash, sizes, flops, bytes, buffers, manifest,
           series.device, backend, hardware.name, driver, resource, hardware.properties, stack.properties, files,
           variant, tuning, loaded, sources, libraries, details, role, build_id, constraints, run_id, run.kind, run.label,
           run.uuid, run.topology, run.status, run.target_error, run.started_at, run.origin,
           json_extract(run.system, '$.processor'), run.is_surveyed * lender.nodes,
           NOT run.is_surveyed OR run.host = ? OR lender.nodes AS is_in_view
    FROM series
    JOIN run ON run.id = run_id
    JOIN codelet ON codelet.id = codelet_id
    JOIN hardware ON hardware.id = hardware_id
    JOIN stack ON stack.id = stack_id
    LEFT JOIN lender ON (lender.codelet, lender.device, lender.host) = (codelet.name, series.device, run.host)
    WHERE {} ORDER BY run.started_at, run.uuid, series.id
    )";

constexpr const char* cell_query = R"(
    SELECT sizes, outcome, phase, cause, output, clock, cache, verification, median_us, low_us, high_us, doubts,
           process, cell.id, seed, trials, clock_mhz, core_us, memory_us, load, watts
    FROM cell LEFT JOIN timing ON cell_id = cell.id
    WHERE series_id = ?
    )";

/// Many series have the same text in a column, and parsing it costs more than the rest of the reading.
class Columns {
public:
    explicit Columns(Connection& connection) : connection_(connection) {}

    const std::optional<Build>& build(int64_t id) {
        const auto found = builds_.find(id);
        return (found != builds_.end() ? found : builds_.emplace(id, read_build(connection_, id)).first)
            ->second;
    }

    template <class T>
    const T& get(const std::string& text) {
        auto& parsed = std::get<Parsed<T>>(parsed_);
        const auto found = parsed.find(text);
        return (found != parsed.end() ? found : parsed.emplace(text, from_column<T>(text)).first)->second;
    }

private:
    template <class T>
    using Parsed = std::unordered_map<std::string, T>;

    Connection& connection_;
    std::map<int64_t, std::optional<Build>> builds_;
    std::tuple<Parsed<Constraints>, Parsed<Properties>, Parsed<Topology>, Parsed<Tuning>,
               Parsed<std::vector<SizeRange>>, Parsed<std::vector<BufferInfo>>>
        parsed_;
};

std::vector<std::string> first_column(Rows rows) {
    std::vector<std::string> values;
    while (rows.next()) values.push_back(rows.text(0));
    return values;
}

SeriesResults read_record(const Rows& rows, Columns& columns) {
    int column = 0;
    const auto text = [&] { return rows.text(++column); };
    const auto properties = [&] { return columns.get<Properties>(text()); };
    // Braces evaluate in order, which is the query's.
    SeriesResults series{.host = text(), .id = rows.integer(0)};
    series.record = {
        CodeletInfo{text(), text(), text(), columns.get<std::vector<SizeRange>>(text()), text(), text(),
                    columns.get<std::vector<BufferInfo>>(text())},
        text(),
        DeviceIdentity{text(), text(), text(), text(), text(), properties(), properties(), properties()},
        text(),
        columns.get<Tuning>(text()),
        text() == "1",
        properties(),
        properties(),
        properties(),
        named<SeriesRole>(rows, ++column),
        columns.build(rows.integer(++column)),
        columns.get<Constraints>(text()),
    };
    if (series.record.tuning.ranges.empty()) throw Error("its tuning has no range");
    series.run_id = rows.integer(++column);
    series.run_kind = named<RunKind>(rows, ++column);
    series.label = text();
    series.run_uuid = text();
    series.topology = columns.get<Topology>(text());
    series.is_run_complete = named<RunStatus>(rows, ++column) == RunStatus::complete;
    series.target_error = rows.real(++column);
    series.started_at = text();
    series.origin = text();
    series.processor = text();
    series.typical_of = static_cast<int>(rows.integer(++column));
    return series;
}

/// The series that meet the condition with each filter in turn, without their cells.
std::vector<SeriesResults> read_records(Connection& connection, const std::filesystem::path& path,
                                        const std::string& condition,
                                        const std::vector<std::vector<SqlValue>>& filters) {
    const std::string sql = fmt::format(series_query, condition);
    std::vector<SeriesResults> all;
    Columns columns(connection);
    for (std::vector<SqlValue> values : filters) {
        values.insert(values.begin(), host_name());
        for (Rows rows = connection.query(sql.c_str(), values); rows.next();)
            reading_row(path, "series", rows.integer(0), [&] { all.push_back(read_record(rows, columns)); });
    }
    return all;
}

void read_cells(Rows rows, SeriesResults& series) {
    const auto single = [&](int column) { return static_cast<float>(rows.real(column)); };
    for (int64_t cell_id = 0; rows.next();) {
        auto sizes = sizes_from_column(rows.view(0));
        if (sizes.size() != series.record.codelet.sizes.size() || sizes.size() > most_sizes ||
            std::ranges::any_of(sizes, [](int64_t size) { return size < 1; })) {
            throw Error("the sizes {} are not {}'s", rows.text(0), series.record.codelet.name);
        }
        series.last_cell_id = rows.integer(13);
        // A cell has a row for each of its timings.
        if (std::exchange(cell_id, series.last_cell_id) != series.last_cell_id)
            series.trials += rows.integer(15);
        if (rows.view(1) == skipped_outcome) {
            series.skipped.emplace_back(sizes, Skipped{rows.text(3)});
        } else if (const auto outcome = named<Outcome>(rows, 1); outcome != Outcome::ok) {
            series.add({.sizes = sizes,
                        .result = Failure{outcome, named<Phase>(rows, 2), rows.text(3), rows.text(4)},
                        .seed = static_cast<uint32_t>(rows.integer(14))});
        } else if (!rows.view(5).empty()) {
            series.times.push_back(
                {std::move(sizes), named<Clock>(rows, 5), named<Cache>(rows, 6), named<Verification>(rows, 7),
                 TimingSummary{rows.real(8), rows.real(9), rows.real(10),
                               static_cast<uint8_t>(rows.integer(11))},
                 static_cast<int>(rows.integer(12)),
                 MachineState{single(16), single(17), single(18), single(19), single(20)}});
        }
    }
}

void read_all_cells(Connection& connection, SeriesResults& series) {
    static const std::string sql = fmt::format("{} ORDER BY cell.id", cell_query);
    read_cells(connection.query(sql.c_str(), {series.id}), series);
    const std::string lead_device = value_of(series.record.details, same_as);
    if (lead_device.empty()) return;
    series.lead_id = connection.run(
        "SELECT coalesce(max(lead.id), 0) "
        "FROM series AS own JOIN series AS lead USING (run_id, codelet_id, variant, tuning) "
        "WHERE own.id = ? AND lead.device = ? "
        "AND NOT EXISTS (SELECT 1 FROM cell WHERE series_id = lead.id AND phase IS NOT NULL)",
        {series.id, lead_device});
    SeriesResults lead{{.codelet = series.record.codelet}};
    read_cells(connection.query(sql.c_str(), {series.lead_id}), lead);
    series.shared_times = std::move(lead.times);
}

void read_outline(Connection& connection, SeriesResults& series, Cache cache) {
    static const std::string sql = fmt::format("{} AND clock = ? AND cache = ? LIMIT 1", cell_query);
    for (const Clock clock : {Clock::host, Clock::device}) {
        if (clock == Clock::device && series.record.device.backend == host_backend) continue;
        read_cells(connection.query(sql.c_str(), {series.id, name_column(clock), name_column(cache)}),
                   series);
    }
    series.last_cell_id = connection.run("SELECT max(id) FROM cell WHERE series_id = ?", {series.id});
    series.is_outline = true;
}

using CodeletOnDevice = std::pair<std::string, std::string>;

/// Only the sizes show whether a failure is still open, how far a tuned configuration was verified, and which
/// of a host's runs from different databases is the fuller.
std::set<CodeletOnDevice> needing_every_size(Connection& connection,
                                             const std::vector<SeriesResults>& outlines,
                                             const std::vector<std::string>& codelets) {
    std::set<CodeletOnDevice> places;
    for (Rows rows =
             connection.query("SELECT name, device FROM series JOIN codelet ON codelet.id = codelet_id "
                              "WHERE series.id IN (SELECT series_id FROM cell WHERE phase IS NOT NULL)");
         rows.next();) {
        if (codelets.empty() || std::ranges::count(codelets, rows.text(0)) != 0)
            places.emplace(rows.text(0), rows.text(1));
    }
    std::map<std::pair<CodeletOnDevice, std::string>, std::string> origins;
    for (const auto& series : outlines) {
        const CodeletOnDevice place{series.record.codelet.name, series.record.device.id};
        if (series.is_tuned() ||
            origins.try_emplace({place, series.host}, series.origin).first->second != series.origin)
            places.insert(place);
    }
    return places;
}

const char* condition_for(const std::vector<std::string>& codelets) {
    return codelets.empty() ? "is_in_view" : "codelet.name = ? AND is_in_view";
}

/// One for each value; with none, a single one that binds nothing.
template <class T>
std::vector<std::vector<SqlValue>> filters_of(const std::vector<T>& values) {
    std::vector<std::vector<SqlValue>> filters(values.empty() ? 1 : 0);
    for (const auto& value : values) filters.push_back({value});
    return filters;
}

}  // namespace

std::vector<SeriesResults> Database::read_series(const std::vector<std::string>& codelets) {
    return read_series_where(condition_for(codelets), filters_of(codelets));
}

std::vector<SeriesResults> Database::read_series_of_runs(const std::vector<int64_t>& run_ids) {
    if (run_ids.empty()) return {};
    return read_series_where("run_id = ?", filters_of(run_ids));
}

std::vector<SeriesResults> Database::read_series_where(const char* condition,
                                                       const std::vector<std::vector<SqlValue>>& filters) {
    if (!connection_) return {};
    const auto consistent_view = begin_read();
    std::vector<SeriesResults> all = read_records(*connection_, path_, condition, filters);
    for (auto& series : all)
        reading_row(path_, "series", series.id, [&] { read_all_cells(*connection_, series); });
    return all;
}

std::vector<StoredTime> Database::read_samples(const SeriesResults& series, Clock clock, Cache cache) {
    const int64_t id = series.shared_times.empty() ? series.id : series.lead_id;
    std::vector<StoredTime> all;
    Rows rows = connection_.value().query(
        "SELECT sizes, verification, process, samples_us, tags FROM cell JOIN timing ON cell_id = cell.id "
        "WHERE series_id = ? AND clock = ? AND cache = ? AND outcome = 'ok' ORDER BY cell.id",
        {id, name_column(clock), name_column(cache)});
    reading_row(path_, "series", id, [&] {
        while (rows.next()) {
            StoredTime time{sizes_from_column(rows.view(0)), clock, cache,
                            named<Verification>(rows, 1),    {},    static_cast<int>(rows.integer(2))};
            const std::string_view samples = rows.view(3);
            const std::string_view tags = rows.view(4);
            if (samples.size() != sizeof(float) * tags.size())
                throw Error("its samples do not match their tags");
            for (size_t i = 0; i < tags.size(); ++i) {
                float sample_us = 0;
                std::memcpy(&sample_us, &samples[i * sizeof(float)], sizeof(float));
                time.summary = {sample_us, sample_us, sample_us, static_cast<uint8_t>(tags[i])};
                all.push_back(time);
            }
        }
    });
    return all;
}

std::vector<SeriesRecord> Database::read_tuned(const std::string& codelet) {
    if (!connection_) return {};
    constexpr const char* condition =
        "codelet.name = ? AND run.kind IN ('calibrate', 'tune') AND codelet_id IN (SELECT codelet_id FROM "
        "search) AND is_in_view AND series.id NOT IN (SELECT series_id FROM cell WHERE phase IS NOT NULL)";
    std::vector<SeriesRecord> all;
    for (auto& series : read_records(*connection_, path_, condition, filters_of(std::vector{codelet})))
        all.push_back(std::move(series.record));
    return all;
}

std::unique_ptr<Transaction> Database::begin_read() {
    return connection_ ? std::make_unique<Transaction>(*connection_, Transaction::Kind::read) : nullptr;
}

std::vector<SeriesResults> Database::read_outlines(Cache cache, const std::vector<std::string>& codelets) {
    if (!connection_) return {};
    const auto consistent_view = begin_read();
    std::vector<SeriesResults> outlines = read_records(
        *connection_, path_, fmt::format("serves AND {}", condition_for(codelets)), filters_of(codelets));
    const std::set<CodeletOnDevice> whole = needing_every_size(*connection_, outlines, codelets);
    std::vector<std::vector<SqlValue>> places;
    for (const auto& [codelet, device] : whole) places.push_back({codelet, device});
    std::vector<SeriesResults> all =
        read_series_where("codelet.name = ? AND series.device = ? AND is_in_view", places);
    for (auto& series : outlines) {
        if (whole.contains({series.record.codelet.name, series.record.device.id})) continue;
        reading_row(path_, "series", series.id, [&] { read_outline(*connection_, series, cache); });
        all.push_back(std::move(series));
    }
    return all;
}

std::map<std::string, std::string> Database::read_manifests() {
    std::map<std::string, std::string> manifests;
    if (!connection_) return manifests;
    Rows rows = connection_->query(
        "SELECT name, manifest FROM codelet "
        "JOIN series ON series.id = (SELECT max(id) FROM series WHERE codelet_id = codelet.id) "
        "ORDER BY manifest != '', series.id");
    while (rows.next()) manifests[rows.text(0)] = rows.text(1);
    return manifests;
}

std::string Database::home() {
    return first_column(connection_.value().query("SELECT uuid FROM home")).at(0);
}

std::vector<std::string> Database::read_device_ids() {
    if (!connection_) return {};
    return first_column(connection_->query("SELECT DISTINCT device FROM series"));
}

std::vector<std::string> Database::read_codelets_of(int64_t run_id) {
    return first_column(
        connection_.value().query("SELECT DISTINCT name FROM series JOIN codelet ON codelet.id = codelet_id "
                                  "WHERE run_id = ? AND role != 'spot_check'",
                                  {run_id}));
}

int64_t Database::count_cells_like(const SeriesRecord& series) {
    if (!connection_) return 0;
    return connection_->run(
        "SELECT count(*) FROM codelet JOIN series ON codelet.id = codelet_id JOIN run ON run.id = run_id "
        "JOIN cell ON series.id = series_id "
        "WHERE name = ? AND source_hash = ? AND device = ? AND variant = ? AND role != 'spot_check' "
        "AND host = ?",
        {series.codelet.name, series.codelet.source_hash, series.device.id, series.variant, host_name()});
}

}  // namespace perfcal
