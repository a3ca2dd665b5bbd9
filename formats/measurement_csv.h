#pragma once

#include <ostream>

#include "core/codelet_info.h"
#include "core/device_info.h"
#include "formats/measurement_table.h"

namespace perfcal {

/// Times as files hold them: with no machine and no checks behind them.
struct PlainSeries {
    struct Row {
        std::array<int64_t, most_sizes> sizes{};  ///< those that the codelet lacks are 0
        int process = 0;  ///< equal for rows of one process, in any series of the file
        double time_us = 0;
    };

    std::string codelet;  ///< each of these three is empty if the file does not say
    std::string device;
    std::string variant;
    std::vector<std::string> size_names;
    std::vector<Row> rows;
    size_t first_line = 0;
    Properties details;  ///< stored with it
};

/// In the order of their first rows; at least one. Throws `Error` at the first bad line.
std::vector<PlainSeries> read_measurements(const std::filesystem::path& path, const CsvOptions& options);

/// The codelet's sizes in each row; of a file with several codelets, in each of this one's rows.
std::vector<Sizes> read_sizes(const std::filesystem::path& path, const CsvOptions& options,
                              const CodeletInfo& codelet);

/// A series as `export csv` writes it.
struct ExportedSeries : PlainSeries {
    using Remarks = std::array<std::string, remark_names.size()>;

    std::vector<Remarks> remarks;  ///< of each row
};

/// Each series keeps the order of its sizes, wherever one order of columns suits them all.
void write_measurements(std::ostream& out, const std::vector<ExportedSeries>& all);

}  // namespace perfcal
