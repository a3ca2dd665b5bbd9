#pragma once

#include "engine/learning/symbols.h"
#include "formats/results/results.h"

namespace perfcal::engine {

struct Uncovered {
    std::string symbol;
    std::string reason;
};

/// An application's symbols as codelets, with their times and their mapping.
struct Findings {
    Application mapping;
    Results times;
    std::set<starpu::Arch> devices;  ///< that have some, each by its first implementation
    std::vector<Uncovered> uncovered;
};

/// `application` has only its sizes, and `machine` is as `learnt_description` takes it. The codelets' names
/// are chosen so that they take no other's place among those that are stored.
Findings findings_of(const Symbols& symbols, Application application, const std::string& machine,
                     Database& database, const Invocation& invocation);

/// "matrix(tile, tile), vector(tile)"
std::string describe_buffers(const Application::Task& task);

/// As `read_application` reads it. `origin` goes into its opening comment.
std::string learnt_mapping_text(const Application& mapping, const std::string& origin);

}  // namespace perfcal::engine
