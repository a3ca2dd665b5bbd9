#pragma once

#include "db/database.h"
#include "models/fleet/fleet.h"

namespace perfcal {

/// Each host's runs among these, but for imports.
std::map<std::string, std::vector<StoredRun>> runs_by_host(const std::vector<StoredRun>& runs);

/// What one of its runs shows of each host. It spares reading a host that has no other run.
using NodesByHost = std::map<std::string, Node>;

/// What these runs of the database show of each host, by name. It reads on every core.
std::vector<Node> read_nodes(const std::filesystem::path& database, const std::vector<StoredRun>& runs,
                             NodesByHost known = {});

/// Chooses anew which nodes' models stand for their groups'.
void update_lenders(Database& database, NodesByHost known);

}  // namespace perfcal
