#pragma once

#include "core/measurement.h"
#include "engine/search/search.h"

namespace perfcal::engine {

/// What a workflow is asked to do. One that needs another, as to repeat an earlier run, makes a copy.
struct Request {
    std::vector<std::string> codelets;
    std::vector<std::string> devices;
    double budget_s = 60;
    double timeout_s = 10;
    double compile_timeout_s = 60;
    double target_error = 0.02;
    std::vector<std::string> pins;  ///< "n=960,1440"
    std::string label;
    std::vector<Cache> caches{Cache::warm};
    std::optional<uint32_t> seed;
    bool loaded = false;
    bool force = false;
    bool tunes = false;
    bool measures_energy = false;
    bool uses_defaults = false;  ///< and not the stored tunings
};

struct TuneRequest {
    tune::Strategy strategy = tune::Strategy::model;
    std::optional<size_t> evaluations;  ///< of each search
    std::string variant;
    bool has_budget = true;
    bool starts_afresh = false;
    bool searches_at_pins = true;

    /// A number of evaluations that was asked for outranks a budget that was not.
    bool is_unbounded() const { return evaluations && !has_budget; }
};

struct QualifyRequest {
    std::optional<std::string> against;
    int processes = 256;
    double soak_s = 0;
    bool has_budget = false;  ///< these two were given, and override the earlier run's
    bool has_timeout = false;
};

struct LearnRequest {
    std::vector<std::string> sizes;    ///< "tile=64:1024:32"
    std::vector<std::string> command;  ///< empty to learn from what the folder holds
    std::filesystem::path folder;      ///< empty for StarPU's default
    std::string host;                  ///< the same
    double budget_s = 60;
};

struct CheckRequest {
    double burn_s = 0;                 ///< on top of the budget; 0 for a load that fits in it
    std::vector<std::string> ignored;  ///< names of checks
};

}  // namespace perfcal::engine
