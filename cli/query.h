#pragma once

#include "cli/commands/commands.h"
#include "cli/output.h"
#include "sched/snapshot.h"

namespace perfcal {

/// Something that was asked for and has no model, with the command that would measure it.
struct Gap {
    std::string codelet;
    std::string device;  ///< empty for any
    std::string reason;
};

/// "perfcal calibrate triad --device cpu --cache cold"
std::string calibrate_command(const std::string& codelets, const std::string& device,
                              const QueryOptions& options);

/// The device's id, marked if the model is of a loaded core.
std::string device_label(const DeviceModel& model);

/// What `predict` and `place` share: one codelet's models on the devices asked for, at given sizes.
class Query {
public:
    /// `links` are further codelets to load. Throws `Error` on bad sizes or names.
    Query(const CommonOptions& common, const QueryOptions& options, const Conditions& conditions,
          const std::vector<std::string>& links = {});

    const std::string& codelet() const { return codelet_; }
    const Snapshot& snapshot() const { return *snapshot_; }

    /// Each with the sizes in its own order.
    const std::vector<std::pair<const DeviceModel*, Sizes>>& models() const { return models_; }

    void add_gap(const std::string& codelet, const std::string& device, const std::string& reason);

    /// Warns of whatever makes a served model doubtful.
    static void warn_about(const DeviceModel& model, const VariantModel& variant);

    /// The same for an answer at these sizes. Returns the keys that say what served it, and how far to trust
    /// it.
    static Json vouch_for(const DeviceModel& model, const VariantModel& variant, const Sizes& sizes);

    /// Warns of each gap, adds them to `result` as "missing", and prints that if JSON was asked for.
    ExitStatus finish(Json result) const;

private:
    void select_models();
    void add_absent(const std::string& device);

    const CommonOptions& common_;
    const QueryOptions& options_;
    std::string codelet_;
    std::vector<SeriesResults> series_;
    std::optional<Snapshot> snapshot_;
    std::vector<std::pair<const DeviceModel*, Sizes>> models_;
    std::vector<Gap> gaps_;
};

}  // namespace perfcal
