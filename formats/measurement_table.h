#pragma once

#include <optional>

#include "formats/csv_text.h"

namespace perfcal {

struct CsvOptions {
    std::optional<char> decimal_mark;  ///< else the numbers must show it
    std::vector<std::string> ignored;  ///< names of columns that are neither sizes nor known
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

    /// A table of sizes, one of which is `size_name`. Any times in it are not read.
    MeasurementTable(const std::filesystem::path& path, const CsvOptions& options,
                     const std::string& size_name);

    const std::vector<std::string>& size_names() const { return size_names_; }

    /// Moves to the next row; false after the last.
    bool next_row();

    /// Whether the row is a spreadsheet's total of others. Throws `Error` if it may as well be a measurement.
    bool is_total() const;

    void rewind() { text_.rewind(); }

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
    void read_header(const CsvOptions& options, bool wants_times);
    void add_size_column(size_t column, const std::string& name);

    char likeliest_mark();
    std::optional<char> mark_of_sizes() const;  ///< the decimal mark that the current row's sizes imply
    const std::string& field(size_t column) const;

    CsvText text_;
    Columns columns_ = Columns::sizes;
    Fields header_;
    std::array<std::optional<size_t>, 4> label_columns_;
    std::vector<size_t> size_columns_;
    std::vector<std::string> size_names_;
    std::optional<size_t> time_column_;
    double time_unit_us_ = 1;
    char decimal_mark_ = '.';
};

}  // namespace perfcal
