#include "formats/csv_text.h"

#include <algorithm>
#include <array>

#include "core/text.h"
#include "core/units.h"
#include "formats/numbers.h"
#include "host/chunks.h"

namespace perfcal {
namespace {

constexpr std::string_view usual_separators = ";,\t|";
constexpr size_t most_title_lines = 1000;
constexpr size_t largest_file = 2 * gib;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view blanks = " \t";

bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

bool is_blank_row(std::string_view line) {
    return line.find_first_not_of(" \t,;|\"") == std::string_view::npos;
}

/// A spreadsheet's errors start like comments, and are values.
bool is_comment_line(std::string_view line) {
    constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"};
    return line.starts_with('#') &&
           std::ranges::none_of(errors, [&](const char* each) { return line.starts_with(each); });
}

/// Takes a quoted text from the front of `rest`. False if it has no end.
bool take_quoted(std::string_view& rest, std::string& field) {
    while (rest.starts_with('"')) {
        const size_t end = rest.find('"', 1);
        if (end == std::string_view::npos) return false;
        field += rest.substr(1, end - 1);
        rest.remove_prefix(end + 1);
        if (rest.starts_with('"')) field += '"';
    }
    return true;
}

bool needs_formula_guard(std::string_view text) {
    const size_t first = text.find_first_not_of('\'');
    return first != std::string_view::npos &&
           std::string_view("=+-@").find(text[first]) != std::string_view::npos;
}

}  // namespace

CsvText::CsvText(std::filesystem::path path) : path_(std::move(path)) {
    load();
}

void CsvText::check_rows(size_t rows) const {
    if (rows > most_rows) {
        throw Error("{} has more than 10 million rows; split it, or keep fewer rows of each size",
                    path_.string());
    }
}

void CsvText::load() {
    size_t line_length = 0;
    read_in_chunks(path_, "CSV", [&](std::string_view fresh) {
        if (text_.empty() && fresh.substr(0, 4096).find('\0') != std::string_view::npos) {
            throw Error("{} is UTF-16, a workbook or another binary file; save it as CSV in UTF-8",
                        path_.string());
        }
        text_ += fresh;
        for (const char c : fresh) {
            line_length = is_line_end(c) ? 0 : line_length + 1;
            filled_lines_ += line_length == 1 ? 1 : 0;
            if (line_length <= longest_line) continue;
            for (std::string_view line; next_line(line) && line.size() <= longest_line;) {
            }
            throw error("the line is longer than 1 MiB; give each measurement a line of its own");
        }
        check_rows(filled_lines_ - std::min(filled_lines_, most_title_lines));
        if (text_.size() > largest_file) throw Error("{} is larger than 2 GiB; split it", path_.string());
    });
}

bool CsvText::next_line(std::string_view& line) {
    const std::string_view rest = std::string_view(text_).substr(place_.offset);
    if (rest.empty()) return false;
    line = {rest.begin(), std::ranges::find_if(rest, is_line_end)};
    const size_t ending = rest.substr(line.size()).starts_with("\r\n") ? 2 : 1;
    place_ = {std::min(text_.size(), place_.offset + line.size() + ending), place_.line_number + 1,
              place_.filled_lines + (line.empty() ? 0 : 1)};
    // On any line, as files that were joined have one for each part.
    if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
    return true;
}

bool CsvText::split(std::string_view line, char separator) {
    fields_.clear();
    if (separator == ' ') line = trimmed(line);
    for (bool has_more = true; has_more;) {
        line.remove_prefix(std::min(line.size(), line.find_first_not_of(separator == '\t' ? " " : blanks)));
        std::string& field = fields_.emplace_back();
        if (!take_quoted(line, field)) return false;
        const size_t end = separator == ' ' ? line.find_first_of(blanks) : line.find(separator);
        field += line.substr(0, end);
        if (const auto inner = trimmed(field); inner.size() != field.size()) field = std::string(inner);
        has_more = end != std::string_view::npos;
        line.remove_prefix(has_more ? end + 1 : 0);
    }
    return true;
}

char CsvText::best_separator(std::string_view line, std::string_view separators,
                             const HeaderTest& is_header) {
    char best = 0;
    size_t most_fields = 0;
    for (const char separator : separators) {
        if (split(line, separator) && fields_.size() > most_fields && is_header(fields_)) {
            best = separator;
            most_fields = fields_.size();
        }
    }
    return best;
}

void CsvText::refuse_wrapped_heading(size_t lines) {
    place_ = {};
    for (std::string_view line; next_line(line) && place_.filled_lines <= lines;) {
        if (std::ranges::any_of(usual_separators, [&](char each) { return !split(line, each); }))
            throw error(
                "a quote is not closed; close it on the same line, and remove any line break from a heading");
    }
    rewind();
}

std::optional<CsvText::Header> CsvText::header_with(std::string_view separators,
                                                    const HeaderTest& is_header) {
    // A title may look like a header. So the last such line above the first row counts or, of comments, the
    // first that is as wide as the row.
    std::vector<Header> found;
    place_ = {};
    for (std::string_view line; next_line(line) && place_.filled_lines <= most_title_lines;) {
        const bool is_comment = is_comment_line(line);
        if (is_blank_row(line) || (is_comment && !found.empty() && !found[0].is_comment)) continue;
        if (!is_comment && !found.empty() && split(line, found.back().separator) &&
            std::ranges::any_of(fields_, is_any_number)) {
            const auto as_wide = std::ranges::find(found, fields_.size(), &Header::fields);
            Header header = as_wide != found.end() ? *as_wide : found[0];
            header.has_rows = true;
            return header;
        }
        if (is_comment) line.remove_prefix(1);  // as NumPy and gnuplot write a header
        const char separator = best_separator(line, separators, is_header);
        if (separator == 0 || (!found.empty() && found.back().line == line)) continue;
        if (!is_comment) found.clear();
        split(line, separator);
        found.push_back({line, place_, separator, fields_.size(), is_comment});
    }
    return found.empty() ? std::nullopt : std::optional(found[0]);
}

void CsvText::refuse_second_header(const Header& header, const HeaderTest& is_header) {
    split(header.line, separator_);
    const Fields names = fields_;
    visit_titles_and_comments([&](bool is_comment) {
        if (is_comment && fields_.size() == names.size() && is_header(fields_) &&
            !std::ranges::equal(fields_, names, same_but_for_case)) {
            throw error("this comment is another header than line {}; remove one, or give each table a file",
                        header.place.line_number);
        }
    });
}

bool CsvText::find_header(const HeaderTest& is_header) {
    // A single column gets the first of these, so that its commas stay in its numbers. Any title has spaces,
    // so they are tried last.
    std::optional<Header> header = header_with(usual_separators, is_header);
    if (!header || !header->has_rows) {
        const std::optional<Header> spaced = header_with(" ", is_header);
        if (!header || (spaced && spaced->has_rows)) header = spaced;
    }
    header_ = header ? header->place : Place{};
    if (!header) {
        refuse_wrapped_heading(most_title_lines);
        return false;
    }
    separator_ = header->separator;
    if (std::ranges::count(header->line, '"') % 2 != 0) refuse_wrapped_heading(header_.filled_lines - 1);
    check_rows(filled_lines_ - header_.filled_lines);
    if (header->is_comment) refuse_second_header(*header, is_header);
    rewind();
    return split(header->line, separator_);
}

void CsvText::visit_titles_and_comments(const std::function<void(bool is_comment)>& visit) {
    place_ = {};
    for (std::string_view line; next_line(line);) {
        const bool is_comment = is_comment_line(line);
        if (line_number() == header_.line_number || (line_number() > header_.line_number && !is_comment))
            continue;
        if (split(line.substr(is_comment ? 1 : 0), separator_)) visit(is_comment);
    }
    rewind();
}

bool CsvText::next_row() {
    for (std::string_view line; next_line(line);) {
        if (is_comment_line(line) || is_blank_row(line)) continue;
        if (!split(line, separator_)) throw error("a quote is not closed; close it on the same line");
        return true;
    }
    return false;
}

std::string csv_field(const std::string& text) {
    std::string guarded = needs_formula_guard(text) ? "'" + text : text;
    if (guarded.find_first_of(",;|\"#") == std::string::npos) return guarded;
    return '"' + replace_all(guarded, "\"", "\"\"") + '"';
}

std::string without_formula_guard(const std::string& field) {
    return field.starts_with('\'') && needs_formula_guard(field) ? field.substr(1) : field;
}

}  // namespace perfcal
