#pragma once

#include "db/invocation.h"
#include "serve/snapshot.h"

namespace perfcal {

/// Which stored times a command reads.
struct QueryOptions {
    std::string codelet;
    std::vector<std::string> sizes;  ///< "n=960"
    std::filesystem::path sizes_file;
    std::vector<std::string> devices;
    std::string variant;
    Clock clock = Clock::host;
    Cache cache = Cache::warm;
    bool loaded = false;
    bool pageable = false;

    Conditions conditions() const { return {clock, cache, loaded}; }
};

/// What a command lacks a model of, each with the command that would supply it.
class Gaps {
public:
    /// None stands for any.
    using Names = std::vector<std::string>;

    struct Gap {
        Names codelets;
        Names devices;
        std::string reason;
        std::string command;

        bool operator==(const Gap&) const = default;
    };

    Gaps(Cache cache, bool is_loaded) : cache_(cache), is_loaded_(is_loaded) {}

    /// "perfcal calibrate triad --device cpu --cache cold"
    std::string calibrate_command(const Names& codelets, const Names& devices) const;

    /// With no `command`, it is the one that calibrates them.
    void add(const Names& codelets, const Names& devices, const std::string& reason,
             const std::string& command = "");

    /// The same for one that the command can do without.
    void note(const Names& codelets, const Names& devices, const std::string& reason,
              const std::string& command = "");

    const std::vector<Gap>& all() const { return gaps_; }

    /// Whether there is one that the command cannot do without.
    bool is_incomplete() const { return is_incomplete_; }

private:
    Cache cache_;
    bool is_loaded_;
    std::vector<Gap> gaps_;
    bool is_incomplete_ = false;
};

/// The name alone, or none if it is empty.
inline Gaps::Names name_or_any(const std::string& name) {
    return name.empty() ? Gaps::Names{} : Gaps::Names{name};
}

/// Warns of whatever makes served pools doubtful, once for each cause: one upgrade can make them all stale.
void warn_about(const std::vector<const ServedPool*>& pools, const Invocation& invocation);

/// The same for the pools of models, and then for the models themselves.
void warn_about(const std::vector<const VariantModel*>& variants, const Invocation& invocation);

void warn_if_copies_are_unknown(const DeviceModel& model, const Invocation& invocation);

}  // namespace perfcal
