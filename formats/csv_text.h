#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/error.h"

namespace perfcal {

using Fields = std::vector<std::string>;

/// A file of separated values, as spreadsheets and scripts save it. Any of `,`, `;`, `|`, tabs or spaces may
/// separate them; titles, comments and empty rows are passed over. Errors are thrown as `Error`.
class CsvText {
public:
    static constexpr size_t most_rows = 10'000'000;
    static constexpr size_t longest_line = 1 << 20;

    explicit CsvText(std::filesystem::path path);

    using HeaderTest = std::function<bool(const Fields&)>;

    /// Moves to the line above the rows whose fields pass the test, and takes its separator. False if there
    /// is none.
    bool find_header(const HeaderTest& is_header);

    /// Moves to each title and comment, split like a row, and then back to the header.
    void visit_titles_and_comments(const std::function<void(bool is_comment)>& visit);

    /// Moves to the next row; false after the last.
    bool next_row();

    /// Goes back to the header.
    void rewind() { place_ = header_; }

    /// The current line's, trimmed and without their quotes.
    const Fields& fields() const { return fields_; }

    char separator() const { return separator_; }
    size_t line_number() const { return place_.line_number; }

    /// An error at the current line.
    template <class... Args>
    Error error(fmt::format_string<Args...> format, Args&&... args) const {
        return Error("{}:{}: {}", path_.string(), line_number(),
                     fmt::format(format, std::forward<Args>(args)...));
    }

private:
    struct Place {
        size_t offset = 0;  ///< of the next line
        size_t line_number = 0;
        size_t filled_lines = 0;  ///< up to and including this one
    };

    struct Header {
        std::string_view line;
        Place place;
        char separator = 0;
        size_t fields = 0;
        bool is_comment = false;
        bool has_rows = false;  ///< with numbers, by its separator
    };

    void load();
    void check_rows(size_t rows) const;
    bool next_line(std::string_view& line);

    /// The separator that gives a header with the most fields; 0 if none gives one.
    char best_separator(std::string_view line, std::string_view separators, const HeaderTest& is_header);

    std::optional<Header> header_with(std::string_view separators, const HeaderTest& is_header);

    /// Throws at another comment that would be a different header for the same rows.
    void refuse_second_header(const Header& header, const HeaderTest& is_header);

    /// Throws if a quote stays open in the first `lines`, as where a spreadsheet's heading has a line break.
    void refuse_wrapped_heading(size_t lines);

    /// False if a quote is not closed.
    bool split(std::string_view line, char separator);

    std::filesystem::path path_;
    std::string text_;
    size_t filled_lines_ = 0;
    char separator_ = ',';
    Place place_;
    Place header_;
    Fields fields_;
};

/// One field of a file separated by commas. A spreadsheet would run text that starts like a formula, so such
/// text gets a leading `'`.
std::string csv_field(const std::string& text);

/// Undoes that `'`.
std::string without_formula_guard(const std::string& field);

}  // namespace perfcal
