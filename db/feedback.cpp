// `Database`'s observations from runtimes, and the corrections that are derived from them.

#include <cstring>

#include "db/columns.h"
#include "db/database.h"
#include "host/machine.h"

namespace perfcal {
namespace {

void insert_observations(Connection& connection, const Feedback& feedback) {
    const std::string host = host_name();
    for (const auto& [all_sizes, time_us] : feedback.times) {
        const auto sizes = std::span(all_sizes).first(feedback.table->range.dimensions);
        connection.run(
            "INSERT INTO observation (series_id, band, sizes, time_us, host) VALUES (?, ?, ?, ?, ?)",
            {feedback.series->id, static_cast<int64_t>(band_of(feedback.table->predict(sizes).time_us)),
             to_column(Sizes(sizes.begin(), sizes.end())), time_us, host});
    }
    connection.run(
        "DELETE FROM observation WHERE id IN (SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY "
        "band ORDER BY id DESC) AS age FROM observation WHERE series_id = ?) WHERE age > ?)",
        {feedback.series->id, int64_t{observations_per_band}});
}

std::vector<ObservedTime> read_observations(Connection& connection, int64_t series_id) {
    std::vector<ObservedTime> times;
    for (Rows rows =
             connection.query("SELECT sizes, time_us FROM observation WHERE series_id = ?", {series_id});
         rows.next();) {
        auto sizes = from_column<Sizes>(rows.text(0));
        sizes.resize(most_sizes, 1);
        std::ranges::copy(sizes, times.emplace_back(ObservedTime{{}, rows.real(1)}).sizes.begin());
    }
    return times;
}

}  // namespace

void Database::add_feedback(const std::vector<Feedback>& all) {
    Connection& connection = connection_.value();
    Transaction transaction(connection, Transaction::Kind::write);
    for (const auto& feedback : all) {
        const SeriesResults& series = *feedback.series;
        // The file may have been replaced since the model was read.
        if (connection.run("SELECT count(*) FROM series JOIN run ON run.id = run_id JOIN codelet ON "
                           "codelet.id = codelet_id "
                           "WHERE series.id = ? AND uuid = ? AND name = ? AND device = ? AND variant = ?",
                           {series.id, series.run_uuid, series.record.codelet.name, series.record.device.id,
                            series.record.variant}) == 0) {
            continue;
        }
        insert_observations(connection, feedback);
        const Correction correction =
            correction_of(*feedback.table, read_observations(connection, series.id));
        connection.run("INSERT OR REPLACE INTO correction VALUES (?, ?, ?, ?)",
                       {series.id, correction.observations, correction.drift,
                        std::as_bytes(std::span(correction.factors))});
    }
    transaction.commit();
}

void Database::clear_feedback(const std::vector<int64_t>& series_ids) {
    Connection& connection = connection_.value();
    Transaction transaction(connection, Transaction::Kind::write);
    for (const int64_t id : series_ids) {
        connection.run("DELETE FROM observation WHERE series_id = ?", {id});
        connection.run("DELETE FROM correction WHERE series_id = ?", {id});
    }
    transaction.commit();
}

Correction Database::read_correction(int64_t series_id) {
    if (!connection_) return {};
    Rows rows = connection_->query("SELECT observations, drift, factors FROM correction WHERE series_id = ?",
                                   {series_id});
    Correction correction;
    if (!rows.next() || rows.text(2).size() != sizeof correction.factors) return {};
    correction.observations = rows.integer(0);
    correction.drift = rows.real(1);
    std::memcpy(correction.factors.data(), rows.text(2).data(), sizeof correction.factors);
    // A damaged one is as good as none: the next observations give another.
    const auto is_fair = [](double factor) { return factor > 1e-9 && factor < 1e9; };
    return std::ranges::all_of(correction.factors, is_fair) && is_fair(correction.drift) ? correction
                                                                                         : Correction{};
}

}  // namespace perfcal
