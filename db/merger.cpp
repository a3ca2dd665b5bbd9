#include "db/merger.h"

#include "core/text.h"
#include "db/inserts.h"

namespace perfcal {
namespace {

using Renumber = std::function<int64_t(int64_t)>;

constexpr const char* of_its_series = "series_id IN (SELECT id FROM series WHERE run_id = ?)";

/// Of two copies of one run, the greater is kept, so that the order of merging does not matter.
auto fullness(Connection& connection, int64_t run_id) {
    const auto count = [&](const char* table) {
        return connection.run(fmt::format("SELECT count(*) FROM {} WHERE {}", table, of_its_series).c_str(),
                              {run_id});
    };
    Rows run = connection.query("SELECT status != 'running', started_at FROM run WHERE id = ?", {run_id});
    run.next();
    return std::tuple(run.integer(0), count("cell"), count("observation"), run.text(1));
}

/// Copies runs from one database to another, under ids that are free there.
class Copier {
public:
    Copier(Connection& from, Connection& to)
        : from_(from),
          to_(to),
          has_one_run_(from.run("SELECT count(*) FROM run") == 1),
          codelet_(share("codelet", "name, source_hash, description, sizes, flops, bytes, buffers")),
          hardware_(share("hardware", "backend, name, resource, properties")),
          stack_(share("stack", "driver, properties, files")),
          build_(share("build", "inputs, run_path, environment")) {}

    void copy(int64_t run_id) {
        run_id_ = run_id;
        const Renumber run = copy_rows("run", "id = ?", {});
        to_.run("UPDATE run SET is_surveyed = FALSE WHERE id = ?", {run(run_id)});
        const auto identities = [&](int build_column) {
            return Connection::Renumbering{
                {1, run}, {2, codelet_}, {3, hardware_}, {4, stack_}, {build_column, build_}};
        };
        const Renumber series = copy_rows("series", "run_id = ?", identities(15));
        const Renumber cell = copy_rows("cell", of_its_series, {{1, series}});
        copy_dependents("timing", fmt::format("cell_id IN (SELECT id FROM cell WHERE {})", of_its_series),
                        {{0, cell}});
        copy_dependents("model", of_its_series, {{0, series}, {5, cell}});
        copy_rows("observation", of_its_series, {{1, series}});
        copy_dependents("correction", of_its_series, {{0, series}});
        const Renumber search = copy_rows("search", "run_id = ?", identities(10));
        copy_rows("trial", "search_id IN (SELECT id FROM search WHERE run_id = ?)", {{1, search}});
        copy_rows("health", "run_id = ?", {{1, run}});
    }

private:
    /// For a table whose rows are known by their contents, and may be there already.
    Renumber share(const char* table, const std::string& columns) {
        const auto count = std::ranges::count(columns, ',') + 1;
        const std::string upsert = fmt::format(
            "INSERT INTO {0} ({1}) VALUES ({2}) ON CONFLICT DO UPDATE SET {3} = {3} RETURNING id", table,
            columns, join(std::vector<std::string>(count, "?"), ", "), columns.substr(0, columns.find(',')));
        const std::string lookup = fmt::format("SELECT {} FROM {} WHERE id = ?", columns, table);
        const auto known = std::make_shared<std::map<int64_t, int64_t>>();
        return [=, this](int64_t id) {
            if (known->contains(id)) return known->at(id);
            Rows row = from_.query(lookup.c_str(), {id});
            row.next();
            std::vector<SqlValue> values;
            for (int i = 0; i < count; ++i) values.emplace_back(row.text(i));
            return (*known)[id] = to_.run(upsert.c_str(), values);
        };
    }

    /// For a table whose first column is its id. Returns what became of those.
    Renumber copy_rows(const char* table, const std::string& condition, Connection::Renumbering renumbering) {
        const int64_t shift = to_.run(fmt::format("SELECT max(id) FROM {}", table).c_str()) + 1 -
                              from_.run(select("min(id)", table, condition).c_str(), {run_id_});
        renumbering[0] = [shift](int64_t id) { return id + shift; };
        to_.copy_into(table, from_.query((select("*", table, condition) + " ORDER BY id").c_str(), {run_id_}),
                      renumbering);
        return renumbering[0];
    }

    void copy_dependents(const char* table, const std::string& condition,
                         const Connection::Renumbering& renumbering) {
        to_.copy_into(table, from_.query(select("*", table, condition).c_str(), {run_id_}), renumbering);
    }

    /// A shard has one run as a rule, and is read far faster from end to end.
    std::string select(const char* columns, const char* table, const std::string& condition) const {
        return fmt::format("SELECT {} FROM {} WHERE {}", columns, table,
                           has_one_run_ ? "? NOT NULL" : condition);
    }

    Connection& from_;
    Connection& to_;
    bool has_one_run_;
    Renumber codelet_;
    Renumber hardware_;
    Renumber stack_;
    Renumber build_;
    int64_t run_id_ = 0;
};

/// The sources' references and values have been checked, and checking them again would only slow the merge.
Connection& trusting(Connection& connection) {
    connection.script(
        "PRAGMA foreign_keys = OFF; PRAGMA ignore_check_constraints = ON; PRAGMA cache_size = -32000");
    return connection;
}

}  // namespace

Merger::Merger(Database& database)
    : connection_(trusting(database.connection_.value())),
      transaction_(connection_, Transaction::Kind::write) {}

void Merger::commit() {
    transaction_.commit();
    connection_.script("PRAGMA foreign_keys = ON; PRAGMA ignore_check_constraints = OFF");
}

void Merger::add(Database& source) {
    if (!source.connection_) return;
    Connection& from = *source.connection_;
    const auto consistent_view = source.begin_read();
    Copier copier(from, connection_);
    for (Rows runs = from.query("SELECT id, uuid FROM run ORDER BY id"); runs.next();) {
        const int64_t own_id = connection_.run("SELECT id FROM run WHERE uuid = ?", {runs.text(1)});
        if (own_id != 0 && fullness(from, runs.integer(0)) <= fullness(connection_, own_id)) {
            ++tally_.known;
            continue;
        }
        if (own_id != 0) delete_run(connection_, own_id);
        ++(own_id != 0 ? tally_.replaced : tally_.added);
        copier.copy(runs.integer(0));
    }
}

}  // namespace perfcal
