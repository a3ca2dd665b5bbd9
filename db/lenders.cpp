// The nodes in a `Database` whose models stand for their groups'.

#include "db/database.h"
#include "host/machine.h"

namespace perfcal {

bool Database::has_unsurveyed_runs() {
    return connection_ &&
           connection_->run(
               "SELECT count(*) FROM run WHERE NOT is_surveyed AND kind != 'import' AND host != ?",
               {host_name()}) != 0;
}

void Database::write_lenders(const std::vector<Lender>& lenders,
                             const std::vector<int64_t>& surveyed_run_ids) {
    Connection& connection = connection_.value();
    Transaction transaction(connection, Transaction::Kind::write);
    connection.run("DELETE FROM lender");
    for (const auto& [codelet, device, host, nodes] : lenders)
        connection.run("INSERT OR IGNORE INTO lender VALUES (?, ?, ?, ?)",
                       {codelet, device, host, int64_t{nodes}});
    for (const int64_t id : surveyed_run_ids)
        connection.run("UPDATE run SET is_surveyed = TRUE WHERE id = ? AND NOT is_surveyed", {id});
    transaction.commit();
}

}  // namespace perfcal
