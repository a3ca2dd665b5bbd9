#include "formats/shards/shard.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <random>

#include "core/text.h"
#include "host/chunks.h"
#include "host/machine.h"
#include "host/whole_file.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

constexpr size_t fair_shard_bytes = 1'000'000;

std::string host_for_file_names() {
    std::string name = host_name().substr(0, 100);
    std::ranges::replace_if(
        name, [](char c) { return std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '-'; }, '_');
    return name;
}

bool may_share_node() {
    const auto count = [](const char* name) { return std::strtol(environment(name).c_str(), nullptr, 10); };
    return count("OMPI_COMM_WORLD_LOCAL_SIZE") > 1 || count("MPI_LOCALNRANKS") > 1 ||
           count("SLURM_STEP_NUM_TASKS") > std::max(1L, count("SLURM_STEP_NUM_NODES"));
}

/// The same for the ranks that one srun or mpirun started on this node, and for no other process.
std::string launch_identity() {
    if (std::random_device random; !may_share_node())
        return fmt::format("{} {} {}", getpid(), random(), random());
    // Under mpirun, a node's daemon may be a step of Slurm's, so these add up.
    std::string identity = read_file("/proc/sys/kernel/random/boot_id");
    for (const char* name : {"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT", "PMIX_NAMESPACE",
                             "OMPI_MCA_orte_precondition_transports"})
        identity += environment(name) + ' ';
    return environment("MPI_LOCALNRANKS").empty() ? identity : identity + std::to_string(getppid());
}

Descriptor wait_for_turn() {
    // Not under TMPDIR, which ranks need not share.
    const std::string path = fmt::format("/tmp/perfcal-{}-{}.lock", getuid(), host_for_file_names());
    Descriptor lock(open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
    if (lock.get() < 0 || (flock(lock.get(), LOCK_EX) != 0 && may_share_node()))
        throw Error(
            "cannot lock {}: {}; ranks take turns by it, so /tmp must be writable and have locks, or run one "
            "rank on each node",
            path, std::strerror(errno));
    return lock;
}

std::string packed_copy(const fs::path& database) {
    const ScratchFolder scratch;
    Database::open_for_reading(database).copy_to(scratch.path() / "copy.db");
    return gzipped(read_file(scratch.path() / "copy.db"));
}

}  // namespace

Shard::Shard(const fs::path& folder, const std::string& command_line)
    : turn_(wait_for_turn()),
      path_(fs::absolute(folder) / fmt::format("{}.{}.db.gz", host_for_file_names(),
                                               hash_text(launch_identity() + host_name() + command_line))) {
    std::error_code error;
    fs::create_directories(folder, error);
    if (!fs::is_directory(folder, error) || access(folder.c_str(), W_OK) != 0)
        throw Error("{} is not a folder that can be written; choose another --shard-dir", folder.string());
    if (!fs::exists(path_)) return;
    unpack_shard(path_, database_path());
    const std::vector<SeriesResults> all = Database::open_for_reading(database_path()).read_series();
    for (const auto& series : all) {
        if (series.is_run_complete) measured_.push_back(series.record.device);
    }
    // A rank that skipped a faulty device would report success.
    for (const auto& series : all) {
        if (series.has_fault()) std::erase(measured_, series.record.device);
    }
}

bool Shard::has_measured(const DeviceIdentity& device) const {
    return std::ranges::count(measured_, device) != 0;
}

void Shard::publish() const {
    try {
        std::string packed = packed_copy(database_path());
        if (packed.size() > fair_shard_bytes) {
            // Schedulers do not use these, and a merge fits them again for the nodes that it serves.
            Database::open_for_writing(database_path(), /*is_private=*/true).forget_models(Clock::device);
            packed = packed_copy(database_path());
        }
        write_whole_file(path_, packed);
    } catch (const Error& error) {
        const fs::path kept = scratch_.path().string() + ".db";
        fs::rename(database_path(), kept);
        throw Error("{}. The results are in {}:{}, which `perfcal merge` takes too", error.what(),
                    host_name(), kept.string());
    }
}

void unpack_shard(const fs::path& shard, const fs::path& database) {
    require_fair_size(shard);
    std::ofstream out(database, std::ios::binary);
    read_in_chunks(shard, "shard", [&](std::string_view chunk) { out << chunk; });
    out.close();
    if (!out)
        throw fs::filesystem_error("cannot unpack a shard; check the free space, or set TMPDIR", database,
                                   std::error_code(errno, std::generic_category()));
}

}  // namespace perfcal
