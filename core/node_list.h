#pragma once

#include <set>
#include <string>

namespace perfcal {

// Lists of nodes as Slurm and ClusterShell write them: "gpu[01-03,07],login".

/// Commas or white space part the entries. Throws `Error`, also for more than a million names.
std::set<std::string> expand_node_list(std::string_view text);

std::string fold_node_list(const std::set<std::string>& hosts);

}  // namespace perfcal
