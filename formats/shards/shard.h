#pragma once

#include "db/invocation.h"
#include "db/merger.h"
#include "host/descriptor.h"
#include "host/scratch_folder.h"

namespace perfcal {

/// One node's results of one launch of a command. They are measured into a database on local disk, and
/// published as a gzipped copy of it. Ranks that share the node take turns, and add to the same shard.
class Shard {
public:
    /// Waits for the node's turn. Throws `Error` if the folder cannot be written.
    Shard(const std::filesystem::path& folder, const std::string& command_line);

    std::filesystem::path database_path() const { return scratch_.path() / "shard.db"; }
    const std::filesystem::path& path() const { return path_; }

    /// Whether another rank has.
    bool has_measured(const DeviceIdentity& device) const;

    /// The file appears whole or not at all. Throws `Error`, having saved the database where that says.
    void publish() const;

private:
    Descriptor turn_;
    ScratchFolder scratch_;
    std::filesystem::path path_;
    std::vector<DeviceIdentity> measured_;
};

/// Writes the database that a shard holds. Throws `Error`.
void unpack_shard(const std::filesystem::path& shard, const std::filesystem::path& database);

struct Merge {
    Merger::Tally runs;
    size_t files = 0;
    std::vector<std::pair<std::string, std::string>> skipped;  ///< each file, with its flaw
};

/// Adds the runs of shards, databases and folders of them to the database, and fits what they add.
Merge merge_files(const Invocation& invocation, const std::vector<std::filesystem::path>& words);

}  // namespace perfcal
