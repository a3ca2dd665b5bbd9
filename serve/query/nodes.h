#pragma once

#include "db/database.h"
#include "models/fleet/fleet.h"

namespace perfcal {

/// Each host's runs among these, but for imports.
std::map<std::string, std::vector<StoredRun>> runs_by_host(const std::vector<StoredRun>& runs);

/// What these runs of the database show of each host, by name. It reads on every core.
std::vector<Node> read_nodes(const std::filesystem::path& database, const std::vector<StoredRun>& runs);

/// Chooses anew which nodes' models stand for their groups'.
void update_lenders(Database& database);

}  // namespace perfcal
