#pragma once

#include "formats/starpu/model_folder.h"
#include "formats/starpu/shapes/shapes.h"

namespace perfcal::engine {

/// With fewer, StarPU's filter of outliers cannot have told a spike from the usual time.
inline constexpr int64_t clean_samples = 3;

/// All that is known of one of an application's symbols.
struct Symbol {
    /// The mean of one footprint's tasks on one `Arch`, in one run.
    struct Time {
        starpu::Observation observation;
        starpu::Arch arch;
        double mean_us = 0;
        int64_t samples = 0;  ///< may be 0
        int run = 0;
        bool includes_first = false;  ///< and so any warm-up
    };

    /// `values` are empty if they are unknown.
    void add(const starpu::SymbolHistory& history, const starpu::SizeValues& values, int run,
             const std::set<starpu::Arch>& keeping_first = {});

    /// Of a run on `arch` in which StarPU dropped no time, at sizes that have run there before.
    void add_warm_up(const starpu::SymbolHistory& history, const starpu::SizeValues& values,
                     const starpu::Arch& arch);

    std::set<starpu::Observation> observations() const;

    /// Those that no task explains.
    std::vector<starpu::Observation> unexplained() const;

    starpu::SymbolHistory summary;  ///< of all runs, without the entries
    std::set<starpu::Arch> archs;
    std::optional<size_t> place_to_survey;  ///< the sizes at which it may show yet another `Arch`
    std::vector<Time> times;

    /// For each run, what all of a footprint's tasks took beyond their usual time, in microseconds.
    using WarmUps = std::map<starpu::Observation, std::vector<double>>;
    std::map<starpu::WorkerType, WarmUps> warm_ups_us;  ///< one device stands for all of its type

    std::vector<Application::Task> tasks;  ///< one for each set of buffers that it is seen with
};

using Symbols = std::map<std::string, Symbol>;

}  // namespace perfcal::engine
