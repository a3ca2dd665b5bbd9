#pragma once

#include <map>

#include "core/records.h"
#include "formats/measurement_csv.h"

namespace perfcal {

struct ResultOptions {
    CsvOptions csv;
    std::string time;  ///< which of a row's times to take, by the file's name for it; empty for the usual one
    std::string host;  ///< whose StarPU files to take
};

/// The times that another tool wrote.
struct Results {
    std::string format;
    std::vector<PlainSeries> series;
    std::map<std::string, size_t> skipped;  ///< how many rows, for each reason

    /// By name, the codelets of which more is known than their sizes' names.
    std::map<std::string, CodeletInfo> codelets;

    /// Of a tuner: every configuration that it tried. Its one series has the best one's time.
    std::vector<EvaluationRecord> evaluations;
    Configuration best;
    std::string card;  ///< the name of the device that it tuned on, if it says
};

/// Tells the format by the content. There is a series at least. Throws `Error`, with the place.
Results read_results(const std::filesystem::path& path, const ResultOptions& options);

/// Whether `read_results` would take it for JSON.
bool is_json_file(const std::filesystem::path& path);

}  // namespace perfcal
