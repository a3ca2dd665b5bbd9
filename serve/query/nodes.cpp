#include "serve/query/nodes.h"

#include <atomic>
#include <future>

#include "host/machine.h"

namespace perfcal {

constexpr size_t most_readers = 8;

std::map<std::string, std::vector<StoredRun>> runs_by_host(const std::vector<StoredRun>& runs) {
    std::map<std::string, std::vector<StoredRun>> of_host;
    for (const auto& run : runs) {
        if (run.record.kind != RunKind::imported) of_host[run.record.host].push_back(run);
    }
    return of_host;
}

std::vector<Node> read_nodes(const std::filesystem::path& database, const std::vector<StoredRun>& runs,
                             NodesByHost known) {
    std::vector<std::vector<StoredRun>> hosts;
    for (auto& [host, own] : runs_by_host(runs)) hosts.push_back(std::move(own));
    std::vector<Database> connections;
    while (connections.size() < std::min({hosts.size(), most_readers, static_cast<size_t>(usable_threads())}))
        connections.push_back(Database::open_for_reading(database));

    std::vector<Node> nodes(hosts.size());
    std::atomic<size_t> next = 0;
    std::vector<std::future<void>> readers;
    for (auto& connection : connections) {
        readers.push_back(std::async(std::launch::async, [&] {
            for (size_t i = next++; i < hosts.size(); i = next++) {
                if (const auto found = known.find(hosts[i][0].record.host);
                    hosts[i].size() == 1 && found != known.end()) {
                    nodes[i] = std::move(found->second);
                    continue;
                }
                std::vector<int64_t> ids;
                for (const auto& run : hosts[i]) ids.push_back(run.id);
                nodes[i] = describe_node(hosts[i], connection.read_series_of_runs(ids));
            }
        }));
    }
    for (auto& reader : readers) reader.get();
    return nodes;
}

void update_lenders(Database& database, NodesByHost known) {
    std::vector<StoredRun> runs = database.read_runs();
    std::erase_if(runs, [](const StoredRun& run) { return run.record.kind == RunKind::imported; });
    const std::vector<Node> nodes = read_nodes(database.path(), runs, std::move(known));
    std::vector<Lender> lenders;
    for (const auto& group : group_nodes(nodes))
        std::ranges::move(choose_lenders(group), std::back_inserter(lenders));
    std::vector<int64_t> ids;
    for (const auto& run : runs) ids.push_back(run.id);
    database.write_lenders(lenders, ids);
}

}  // namespace perfcal
