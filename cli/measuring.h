#pragma once

#include "cli/output.h"
#include "cli/terminal/progress.h"
#include "engine/workflows.h"

namespace perfcal {

/// Where a command's workflow runs: on this machine, with progress on the terminal. Once this is made, Ctrl-C
/// ends the run in good order.
class Measuring {
public:
    Measuring(const CommonOptions& common, const CalibrateOptions& options);

private:
    std::unique_ptr<Shard> shard_;  ///< first, since the wait for its turn is no part of the budget
    Progress progress_;
    std::unique_ptr<engine::Executor> executor_ = engine::make_host_executor();

public:
    const engine::Context context;
};

/// The keys that every measuring command prints.
Json run_json(const engine::RunResult& run, const engine::Request& request);

}  // namespace perfcal
