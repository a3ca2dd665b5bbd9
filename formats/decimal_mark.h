#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "formats/csv_text.h"

namespace perfcal {

/// Tells a table's decimal mark from its numbers. Only those such as 1.250 or 1,250 depend on it.
class DecimalMarkFinder {
public:
    enum class Kind { time, size, tunable };

    /// `text` is at its header.
    explicit DecimalMarkFinder(const CsvText& text);

    /// Takes a field of the text's current row.
    void see(Kind kind, size_t place, const std::string& field);

    /// Throws `Error` at the first number that still reads two ways.
    char mark() const;

private:
    struct Column {
        size_t numbers = 0;
        std::map<char, size_t> with_three_decimals;  ///< by their mark
        std::optional<char> shown;                   ///< by a number that reads only one way

        // Of the numbers that read two ways:
        std::optional<Error> doubt;  ///< about the first
        std::set<char> marks;
        bool has_final_zero = false;
        bool has_fraction = false;  ///< which "000" is not

        bool is_fixed(char mark) const;
    };

    /// The decimal marks that a column makes likely.
    std::set<char> implied_by(Kind kind, const Column& column) const;

    const CsvText& text_;
    bool has_commas_between_;
    char usual_mark_;
    std::map<std::pair<Kind, size_t>, Column> columns_;
};

}  // namespace perfcal
