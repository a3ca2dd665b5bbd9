#pragma once

#include "serve/query/gaps.h"

namespace perfcal::starpu {

struct Options {
    std::string application;
    std::filesystem::path folder;  ///< empty for StarPU's default
    std::string host;              ///< the same
};

struct Export {
    std::filesystem::path folder;
    std::string host;
    std::vector<std::string> files;
    size_t bus_files = 0;
    std::filesystem::path backup;  ///< empty unless something was replaced
    Gaps gaps;
};

/// Writes the served models into StarPU's folder. Throws `Error`.
Export export_models(const Invocation& invocation, const QueryOptions& query, const Options& options);

}  // namespace perfcal::starpu
