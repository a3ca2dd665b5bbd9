#pragma once

#include <string>

#include "cli/commands/commands.h"
#include "host/whole_file.h"
#include "report/wording.h"

namespace perfcal {

// All text reaches the terminal through these, which strip what could drive it. A write that fails stops
// nothing, so that what was measured is still stored; `finish_output` tells of it.

void print_line(std::string_view text = "");
void print_json(const Json& object);
void warn(std::string_view message);
void warn_of_skipped(size_t rows, const std::string& reason);
void report_error(std::string_view message, bool as_json);

/// A whole document that is already in its final form.
void print_document(std::string_view text);

/// Call it after writing to `std::cout`, while `errno` still tells why that failed.
void flush_output();

/// Whether all output and every warning was written. If not, it says why, unless a pipe's reader has left.
bool finish_output();

/// Where `-o` sends a command's one product: to a file or, with none or `-`, to standard output.
class Destination {
public:
    /// Throws `Error` if it cannot be written, or if standard output is needed for JSON.
    Destination(std::filesystem::path file, bool prints_json);

    bool is_file() const { return !file_.empty() && file_ != "-"; }
    void write(const Contents& contents) const;

    /// Says that it wrote `what`, or prints `result` with the file's name; nothing for standard output.
    void announce(std::string_view what, Json result) const;

private:
    std::filesystem::path file_;
    bool prints_json_;
};

/// An entry for each codelet on each device.
Json gaps_json(const CommonOptions& common, const Gaps& gaps);

/// Warns of each, adds them to `result` as "missing", and prints that if JSON was asked for.
ExitStatus finish_with_gaps(const CommonOptions& common, const Gaps& gaps, Json result);

}  // namespace perfcal
