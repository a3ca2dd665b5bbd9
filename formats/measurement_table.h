#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "formats/csv_text.h"

namespace perfcal {

/// The columns that `export csv` writes after the time. A file that has them all is read without them.
inline constexpr std::array<std::string_view, 3> remark_names{"config", "verification", "doubts"};

struct CsvOptions {
    std::optional<char> decimal_mark;  ///< else the numbers must show it
    std::vector<std::string> ignored;  ///< names of columns that are neither sizes nor known

    /// Told how many rows were skipped for each reason, once the file is read.
    std::function<void(size_t rows, const std::string& reason)> on_skipped;
};

/// The columns of a measurement CSV, and their values row by row. Errors are thrown as `Error`.
class MeasurementTable {
public:
    enum class Label { codelet, device, variant, process };

    /// What the columns are that are neither labels nor the time.
    enum class Columns { sizes, tunables };

    /// A table of times.
    MeasurementTable(const std::filesystem::path& path, const CsvOptions& options,
                     Columns columns = Columns::sizes);

    /// A table with the first of these sizes, at least. Any times in it are not read.
    MeasurementTable(const std::filesystem::path& path, const CsvOptions& options, const Fields& sizes);

    const std::vector<std::string>& size_names() const { return size_names_; }

    /// Moves to the next row that is not a spreadsheet's total of others; false after the last. Throws
    /// `Error` at one that may be either.
    bool next_row();

    /// Counts a row that the caller does not use.
    void skip_row(const std::string& reason) { ++skipped_[reason]; }

    /// Tells `CsvOptions::on_skipped` of those, and of the rows that the table passed over.
    void report_skipped() const;

    /// Goes back to the header.
    void rewind();

    /// Empty if the row or the table has none.
    std::string label(Label which) const;

    /// Needs the table to have it.
    const std::string& heading(Label which) const {
        return header_[label_columns_.at(static_cast<size_t>(which)).value()];
    }

    /// The value of one of `size_names`; a number is spelt as C would.
    std::string tunable_value(size_t which) const;

    /// The value of one of `size_names`; 0 if the row leaves it empty.
    int64_t size(size_t which) const;

    double time_us() const;

    /// Nothing if it is empty, or is a number that cannot be a time.
    std::optional<double> time_or_failure_us() const;

    const CsvText& text() const { return text_; }

private:
    /// `sizes` are sizes whatever they are called; there are none in a table of times.
    void read_header(const Fields& sizes);
    void add_size_column(size_t column, const std::string& name);
    void count_rows_set_aside();
    char find_decimal_mark();

    bool next_row_or_total();
    bool is_total() const;
    bool may_be_tunable(size_t column) const;
    void check_unnamed_columns() const;
    const std::string& field(size_t column) const;

    CsvText text_;
    CsvOptions options_;
    Columns columns_ = Columns::sizes;
    Fields header_;
    std::array<std::optional<size_t>, 4> label_columns_;
    std::vector<size_t> size_columns_;
    std::vector<std::string> size_names_;
    std::optional<size_t> time_column_;
    double time_unit_us_ = 1;
    char decimal_mark_ = '.';
    size_t rows_ = 0;                ///< since the header, totals included
    size_t totals_ = 0;              ///< the same
    std::set<size_t> word_columns_;  ///< of tunables, in the rows so far
    std::map<std::string, size_t> skipped_;
};

/// The microseconds in one unit of a column, if its heading names a time and its unit: "time_us", "Time
/// (sec)", "runtime_ms", "seconds", "ns/op". A rate, such as "GB/s", is none.
std::optional<double> time_unit_of(const std::string& heading);

/// Whether it is just "time" and a unit. Beside such a column, others such as "duration_ms" are sizes.
bool is_plain_time(const std::string& heading);

/// "time" or "times"
bool is_time_without_unit(const std::string& heading);

}  // namespace perfcal
