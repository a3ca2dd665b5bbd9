#pragma once

#include <filesystem>
#include <optional>

#include "core/records.h"
#include "db/sqlite.h"
#include "models/feedback.h"

namespace perfcal {

/// $PERFCAL_DB, else perfcal/perfcal.db under $XDG_DATA_HOME or ~/.local/share.
std::filesystem::path default_database_path();

/// Names the model of a pool of series, as fitted to certain cells.
struct ModelKey {
    int64_t series_id = 0;  ///< the pool's newest
    Clock clock = Clock::host;
    Cache cache = Cache::warm;
    int64_t last_cell_id = 0;
    std::string inputs;  ///< a hash; empty if only the pool's newest series is known
};

/// Derived from the samples, so nothing is lost with it.
struct StoredModel {
    ModelKey key;
    std::string report;                 ///< JSON
    std::string table;                  ///< bytes
    std::vector<int64_t> older_series;  ///< of its pool, which a reader of the model can pass over
};

/// What a runtime saw of one model, oldest first.
struct Feedback {
    const SeriesResults* series = nullptr;  ///< the pool's newest, so that a new calibration starts afresh
    const TimeTable* table = nullptr;
    std::vector<ObservedTime> times;
};

/// A perfcal database. A file that is something else, or is newer, is refused with `Error` and left
/// untouched.
class Database {
public:
    /// Creates the file and its folder if need be. It needs the file system's locks, unless no other process
    /// knows of the file.
    static Database open_for_writing(const std::filesystem::path& path, bool is_private = false);

    /// A missing or empty file reads as a database with nothing in it, and is not created. One of an older
    /// format is read through a migrated copy.
    static Database open_for_reading(const std::filesystem::path& path);

    /// Every series that is in view with its results, oldest first; or only those of the named codelets. Of a
    /// fleet's other nodes, only those that lend a model are in view.
    std::vector<SeriesResults> read_series(const std::vector<std::string>& codelets = {});

    /// In view or not.
    std::vector<SeriesResults> read_series_of_runs(const std::vector<int64_t>& run_ids);

    /// Each sample of its `times_for_model` as a time of its own, whose doubts are its tags.
    std::vector<StoredTime> read_samples(const SeriesResults& series, Clock clock, Cache cache);

    /// Oldest first.
    std::vector<StoredRun> read_runs();

    /// Of those of the runs that are checks or have any, in the same order.
    std::vector<StoredChecks> read_checks(const std::vector<StoredRun>& runs);

    /// Adds them to the run's.
    void write_checks(int64_t run_id, const std::vector<HealthCheck>& checks);

    /// While the result lives, reads see one state of the file, and take no lock each.
    std::unique_ptr<Transaction> begin_read();

    /// Just enough to tell what is served, at a cost that does not grow with the runs: each pool's newest
    /// series, with one time for each clock. A codelet that has failed on a device, is tuned there, or comes
    /// from several databases is read whole there.
    std::vector<SeriesResults> read_outlines(Cache cache, const std::vector<std::string>& codelets = {});

    /// Each stored codelet, with the manifest that it last came from; a transfer or an import has none.
    std::map<std::string, std::string> read_manifests();

    std::vector<std::string> read_device_ids();

    /// But those that it only spot-checked.
    std::vector<std::string> read_codelets_of(int64_t run_id);

    /// How many cells the series' variant has on its device, in all this host's runs.
    int64_t count_cells_like(const SeriesRecord& series);

    /// An even part of the run's budget.
    double read_seconds_per_series(int64_t run_id);

    /// The codelet's series that were calibrated or tuned with no fault, without their results, if it has
    /// ever been tuned.
    std::vector<SeriesRecord> read_tuned(const std::string& codelet);

    /// Of every device, oldest first, and of every variant if none is named. Their records have only what
    /// tells one variant's code from another's.
    std::vector<StoredSearch> read_searches(const std::string& codelet, const std::string& variant);

    std::optional<StoredModel> read_model(const ModelKey& key);

    /// Each replaces its pool's earlier model.
    void write_models(const std::vector<StoredModel>& models);

    /// Keeps the latest observations of each band, and renews the corrections.
    void add_feedback(const std::vector<Feedback>& all);
    void clear_feedback(const std::vector<int64_t>& series_ids);

    Correction read_correction(int64_t series_id);

    /// The `origin` of the runs that are measured into it.
    std::string home();

    /// Whether another host has a run that was not there when the lenders were chosen.
    bool has_unsurveyed_runs();

    /// Replaces them all, and takes the other series of these runs out of other hosts' view.
    void write_lenders(const std::vector<Lender>& lenders, const std::vector<int64_t>& surveyed_run_ids);

    /// The first few things that are wrong with the file, having read all of it. Each run is shown to `see`
    /// on the way. The indexes of a file that `had_a_checksum` are not held against its tables.
    using RunViewer = std::function<void(const StoredRun&, const std::vector<SeriesResults>&)>;
    std::vector<std::string> find_damage(const RunViewer& see = {}, bool had_a_checksum = false);

    /// Writes one state of it, without its free pages, to a new file. Others may be writing meanwhile.
    void copy_to(const std::filesystem::path& file);

    /// All or none.
    void delete_runs(const std::vector<int64_t>& run_ids);

    /// Their samples stay, from which they can be fitted again.
    void forget_models(Clock clock);

    /// Gives free pages back to the file system, which needs room for a copy meanwhile.
    void compact();

    bool is_empty() const { return !connection_; }
    const std::filesystem::path& path() const { return path_; }

private:
    friend class ImportWriter;
    friend class Merger;
    friend class RunWriter;
    explicit Database(std::filesystem::path path) : path_(std::move(path)) {}

    /// The series that meet the condition with each filter in turn.
    std::vector<SeriesResults> read_series_where(const char* condition,
                                                 const std::vector<std::vector<SqlValue>>& filters);

    std::filesystem::path path_;
    std::optional<Connection> connection_;
};

}  // namespace perfcal
