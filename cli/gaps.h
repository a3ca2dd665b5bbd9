#pragma once

#include "cli/commands/commands.h"
#include "cli/output.h"

namespace perfcal {

/// "perfcal calibrate triad --device cpu --cache cold"
std::string calibrate_command(const std::string& codelets, const std::string& device,
                              const QueryOptions& options);

/// What a command lacks a model of, each with the command that would supply it.
class Gaps {
public:
    explicit Gaps(const QueryOptions& options) : options_(options) {}

    /// `device` is empty for any. With no `command`, it is the one that calibrates them.
    void add(const std::string& codelets, const std::string& device, const std::string& reason,
             const std::string& command = "");

    /// The same for one that the command can do without.
    void note(const std::string& codelets, const std::string& device, const std::string& reason);

    /// Warns of each, adds them to `result` as "missing", and prints that if JSON was asked for.
    ExitStatus finish(const CommonOptions& common, Json result) const;

private:
    struct Gap {
        std::string codelets;
        std::string device;
        std::string reason;
        std::string command;

        bool operator==(const Gap&) const = default;
    };

    void keep(Gap gap);

    const QueryOptions& options_;
    std::vector<Gap> gaps_;
    bool is_incomplete_ = false;
};

}  // namespace perfcal
