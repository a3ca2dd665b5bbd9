// `Database`'s tuning evaluations.

#include "db/columns.h"
#include "db/database.h"

namespace perfcal {
namespace {

constexpr const char* search_query = R"(
    SELECT search.id, run.host, source_hash, sizes, device, backend, hardware.name, driver, resource,
           hardware.properties, stack.properties, files, variant, loaded, sources, cache, libraries, build_id,
           codelet.name
    FROM search
    JOIN run ON run.id = run_id
    JOIN codelet ON codelet.id = codelet_id
    JOIN hardware ON hardware.id = hardware_id
    JOIN stack ON stack.id = stack_id
    WHERE codelet.name = ?1 AND ?2 IN (variant, '')
    ORDER BY run.started_at, run.uuid, search.id
)";

StoredSearch read_search(Connection& connection, const Rows& rows) {
    const auto properties = [&](int column) { return from_column<Properties>(rows.text(column)); };
    return {.record = {.codelet = {.name = rows.text(18),
                                   .source_hash = rows.text(2),
                                   .sizes = from_column<std::vector<SizeRange>>(rows.text(3))},
                       .device = {rows.text(4), rows.text(5), rows.text(6), rows.text(7), rows.text(8),
                                  properties(9), properties(10), properties(11)},
                       .variant = rows.text(12),
                       .loaded = rows.integer(13) != 0,
                       .sources = properties(14),
                       .libraries = properties(16),
                       .build = read_build(connection, rows.integer(17))},
            .cache = named<Cache>(rows, 15),
            .host = rows.text(1)};
}

EvaluationRecord read_evaluation(const Rows& rows) {
    EvaluationRecord evaluation{from_column<Sizes>(rows.text(0)), from_column<Configuration>(rows.text(1)),
                                named<SearchStage>(rows, 2)};
    if (const auto outcome = named<Outcome>(rows, 3); outcome != Outcome::ok) {
        evaluation.failure = {outcome, named<Phase>(rows, 5), rows.text(6)};
    } else if (!rows.text(4).empty()) {
        evaluation.time_us = rows.real(4);
    }
    evaluation.verification = named<Verification>(rows, 7);
    return evaluation;
}

}  // namespace

std::vector<StoredSearch> Database::read_searches(const std::string& codelet, const std::string& variant) {
    std::vector<StoredSearch> all;
    if (!connection_) return all;
    const auto consistent_view = begin_read();
    for (Rows rows = connection_->query(search_query, {codelet, variant}); rows.next();) {
        reading_row(path_, "search", rows.integer(0), [&] {
            StoredSearch& search = all.emplace_back(read_search(*connection_, rows));
            Rows evaluations = connection_->query(
                "SELECT sizes, configuration, stage, outcome, time_us, phase, cause, verification FROM trial "
                "WHERE search_id = ? ORDER BY id",
                {rows.integer(0)});
            while (evaluations.next()) search.evaluations.push_back(read_evaluation(evaluations));
        });
    }
    return all;
}

}  // namespace perfcal
