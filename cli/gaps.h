#pragma once

#include "cli/commands/commands.h"
#include "cli/output.h"

namespace perfcal {

/// What a command lacks a model of, each with the command that would supply it.
class Gaps {
public:
    /// None stands for any.
    using Names = std::vector<std::string>;

    Gaps(const CommonOptions& common, const QueryOptions& options) : common_(common), options_(options) {}

    /// "perfcal calibrate triad --device cpu --cache cold"
    std::string calibrate_command(const Names& codelets, const Names& devices) const;

    /// With no `command`, it is the one that calibrates them.
    void add(const Names& codelets, const Names& devices, const std::string& reason,
             const std::string& command = "");

    /// The same for one that the command can do without.
    void note(const Names& codelets, const Names& devices, const std::string& reason,
              const std::string& command = "");

    /// An entry for each codelet on each device.
    Json json() const;

    /// Warns of each, adds them to `result` as "missing", and prints that if JSON was asked for.
    ExitStatus finish(Json result) const;

private:
    struct Gap {
        Names codelets;
        Names devices;
        std::string reason;
        std::string command;

        bool operator==(const Gap&) const = default;
    };

    void keep(Gap gap);

    const CommonOptions& common_;
    const QueryOptions& options_;
    std::vector<Gap> gaps_;
    bool is_incomplete_ = false;
};

/// The name alone, or none if it is empty.
inline Gaps::Names name_or_any(const std::string& name) {
    return name.empty() ? Gaps::Names{} : Gaps::Names{name};
}

}  // namespace perfcal
