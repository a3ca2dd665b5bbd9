#include "formats/measurement_table.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/expression.h"
#include "core/text.h"
#include "core/units.h"
#include "formats/numbers.h"

namespace perfcal {
namespace {

constexpr size_t most_columns = 1000;
constexpr std::array<std::string_view, 4> label_names{"codelet", "device", "variant", "process"};
constexpr const char* time_names = "time_us, time_ns, time_ms or time_s";

/// "Time (µs)" is "timeus".
std::string squeezed(const std::string& heading) {
    std::string text = lower_case(heading);
    for (const char* micro : {"\u00b5", "\u03bc"}) text = replace_all(text, micro, "u");
    std::erase_if(text,
                  [](char c) { return std::string_view(" _-./()[]").find(c) != std::string_view::npos; });
    return text;
}

std::optional<double> time_unit_of(const std::string& heading) {
    const std::string name = squeezed(heading);
    if (!name.starts_with("time") || lower_case(heading) == "times") return std::nullopt;
    return microseconds_in(name.substr(4));
}

bool is_time(const std::string& heading) {
    return time_unit_of(heading).has_value();
}

bool is_time_without_unit(const std::string& heading) {
    return !is_time(heading) && (squeezed(heading) == "time" || squeezed(heading) == "times");
}

/// "Total:", "Grand Total", or "blur Total" under a group of rows.
bool means_total(const std::string& field) {
    std::string word = lower_case(field);
    if (word.ends_with(':')) word.pop_back();
    return word == "total" || word == "totals" || word == "subtotal" || word.ends_with(" total");
}

bool names_statistic(const std::string& field) {
    static const std::set<std::string> words{"sum", "average", "mean", "median", "min", "max"};
    return words.contains(lower_case(field));
}

/// For a message.
std::string excerpt(const std::string& field) {
    return field.size() > 40 ? field.substr(0, 40) + "..." : field;
}

}  // namespace

MeasurementTable::MeasurementTable(const std::filesystem::path& path, const CsvOptions& options,
                                   Columns columns)
    : text_(path), columns_(columns) {
    if (text_.find_header([](const Fields& fields) { return std::ranges::any_of(fields, is_time); })) {
        read_header(options, true);
    } else if (text_.find_header(
                   [](const Fields& fields) { return std::ranges::any_of(fields, is_time_without_unit); })) {
        throw text_.error("the time column has no unit; name it {}", time_names);
    } else {
        throw Error(
            "{} has no header with a time column; start it with a line such as `n,time_us` (or time_ns, "
            "time_ms, time_s)",
            path.string());
    }
}

MeasurementTable::MeasurementTable(const std::filesystem::path& path, const CsvOptions& options,
                                   const std::string& size_name)
    : text_(path) {
    const auto is_header = [&](const Fields& fields) {
        return std::ranges::any_of(fields, [&](const auto& each) {
            return same_but_for_case(without_formula_guard(each), size_name);
        });
    };
    if (!text_.find_header(is_header)) {
        throw Error("{} has no header with the size '{}'; start it with a line that names each size",
                    path.string(), size_name);
    }
    read_header(options, false);
}

void MeasurementTable::read_header(const CsvOptions& options, bool wants_times) {
    header_ = text_.fields();
    if (header_.size() > most_columns)
        throw text_.error("there are more than {} columns; keep only sizes and times", most_columns);
    for (size_t column = 0; column < header_.size(); ++column) {
        const std::string& heading = header_[column];
        // An unnamed column is a margin, or the row numbers that pandas and R write.
        if (heading.empty() || std::ranges::any_of(options.ignored, [&](const auto& each) {
                return same_but_for_case(each, heading);
            }))
            continue;
        const auto* label = std::ranges::find(label_names, lower_case(heading));
        if (label == label_names.end() && !is_time(heading) && !is_time_without_unit(heading)) {
            add_size_column(column, without_formula_guard(heading));
        } else if (label != label_names.end() || wants_times) {
            auto& slot = label != label_names.end()
                             ? label_columns_.at(static_cast<size_t>(label - label_names.begin()))
                             : time_column_;
            if (slot) {
                throw text_.error("'{}' and '{}' mean the same; remove one, or pass it to --ignore",
                                  header_[*slot], heading);
            }
            slot = column;
        }
    }
    if (wants_times && (!time_column_ || !is_time(header_[*time_column_]))) {
        throw text_.error("--ignore leaves no time column; keep one of {}", time_names);
    }
    if (time_column_) {
        const std::string& heading = header_[*time_column_];
        time_unit_us_ = time_unit_of(heading).value();
        // Capitals there are the header's style, and so are not part of the sizes' names.
        if (heading != lower_case(heading) && columns_ == Columns::sizes)
            std::ranges::transform(size_names_, size_names_.begin(), lower_case);
    }
    decimal_mark_ = options.decimal_mark ? *options.decimal_mark : likeliest_mark();
    rewind();
}

void MeasurementTable::add_size_column(size_t column, const std::string& name) {
    if (std::ranges::count(size_names_, name) != 0)
        throw text_.error("two columns are named '{}'; rename one", excerpt(name));
    if (!is_fair_name(name) || name.find('=') != std::string::npos) {
        throw text_.error("'{}' cannot name a size; use at most 200 printable characters, and no '='",
                          excerpt(name));
    }
    size_columns_.push_back(column);
    size_names_.push_back(name);
}

std::optional<char> MeasurementTable::mark_of_sizes() const {
    for (const size_t column : size_columns_) {
        const std::string& size = field(column);
        if (size.find_first_of(".,") == std::string::npos) continue;
        if (const auto mark = telltale_mark(size)) return mark;
        // A size is whole, so the mark in 1.024 can only group thousands.
        if (columns_ == Columns::sizes && !size.ends_with("000"))
            return size.find('.') != std::string::npos ? ',' : '.';
    }
    return std::nullopt;
}

char MeasurementTable::likeliest_mark() {
    // Any row that reads only one way settles it. Until then each is like 1,234: a fraction, or a thousand.
    std::optional<char> of_sizes;
    std::optional<Error> doubt;
    std::map<char, size_t> times_with;
    size_t rows = 0;
    for (; next_row(); ++rows) {
        if (!of_sizes) of_sizes = mark_of_sizes();
        if (!time_column_) continue;
        const std::string& time = field(*time_column_);
        if (const auto mark = telltale_mark(time)) return *mark;
        const size_t mark = time.find_first_of(".,");
        if (mark == std::string::npos || !parse_number(time, '.')) continue;
        ++times_with[time[mark]];
        if (!doubt) {
            doubt = text_.error(
                "'{}' may be a fraction or have thousands, and no other row tells which; give "
                "--decimal point or --decimal comma",
                time);
        }
    }
    // Where commas are decimal marks, spreadsheets separate with semicolons.
    const bool has_semicolons = text_.separator() == ';' && header_.size() > 1;
    if (!has_semicolons && times_with[','] == 0 && (text_.separator() == ',' || of_sizes != ',')) return '.';
    if (of_sizes) return *of_sizes;
    if (!doubt || (has_semicolons && times_with['.'] == 0)) return has_semicolons ? ',' : '.';
    if (times_with['.'] == rows) return '.';
    throw Error(*doubt);
}

bool MeasurementTable::is_total() const {
    const auto is_filled = [&](std::optional<size_t> column) { return column && !field(*column).empty(); };
    const auto labels = std::ranges::count_if(label_columns_, is_filled);
    if (labels > 1) return false;
    if (labels == 0) {
        const auto has_word = [&](size_t column) { return means_total(field(column)); };
        return (header_[0].empty() && has_word(0)) || std::ranges::any_of(size_columns_, has_word);
    }
    const std::string& word = field(std::ranges::find_if(label_columns_, is_filled)->value());
    const bool has_size = std::ranges::any_of(size_columns_, is_filled);
    if (has_size ? means_total(word) : !size_columns_.empty() && names_statistic(word)) {
        throw text_.error(
            "'{}' may be a name, or sum up other rows; remove the row, or fill in its codelet and device "
            "columns",
            excerpt(word));
    }
    return means_total(word);
}

bool MeasurementTable::next_row() {
    while (text_.next_row()) {
        const Fields& fields = text_.fields();
        if (std::ranges::equal(fields, header_, same_but_for_case)) continue;  // where files were joined
        size_t used = fields.size();
        while (used > 0 && fields[used - 1].empty()) --used;
        if (used <= header_.size() && (used == 0 || !header_[used - 1].empty())) return true;
        throw text_.error("the row has more values than the header has names; {}",
                          text_.separator() == ','
                              ? "if its numbers have decimal commas, separate the columns with ';'"
                              : "name every column");
    }
    return false;
}

const std::string& MeasurementTable::field(size_t column) const {
    static const std::string absent;
    return column < text_.fields().size() ? text_.fields()[column] : absent;
}

std::string MeasurementTable::label(Label which) const {
    const auto& column = label_columns_.at(static_cast<size_t>(which));
    if (!column) return "";
    const std::string& text = field(*column);
    if (!text.empty() && !is_fair_name(text)) {
        throw text_.error("'{}' cannot be a {}; use at most 200 printable characters", excerpt(text),
                          header_[*column]);
    }
    return which == Label::device ? lower_case(without_formula_guard(text)) : without_formula_guard(text);
}

int64_t MeasurementTable::size(size_t which) const {
    const std::string& text = field(size_columns_[which]);
    if (text.empty()) return 0;
    const auto number = parse_number(text, decimal_mark_);
    if (number && *number >= 1 && *number <= largest_exact && *number == std::floor(*number))
        return static_cast<int64_t>(*number);
    try {
        return parse_size(text);
    } catch (const Error&) {
        throw text_.error(
            "{} is '{}', and a size is a whole number from 1 to 2^53; correct it or, if the column is "
            "no size, give --ignore {}",
            size_names_[which], excerpt(text), shell_word(size_names_[which]));
    }
}

std::string MeasurementTable::tunable_value(size_t which) const {
    if (size_columns_[which] >= text_.fields().size()) {
        throw text_.error("the row ends before its {}; complete it, or remove it", size_names_[which]);
    }
    const std::string& text = field(size_columns_[which]);
    const auto number = parse_number(text, decimal_mark_);
    return number && std::abs(*number) < largest_exact ? fmt::format("{}", *number)
                                                       : without_formula_guard(text);
}

std::optional<double> MeasurementTable::time_or_failure_us() const {
    static const std::set<std::string> blanks{"", "na", "n/a", "#n/a", "null", "none", "-"};
    const std::string& text = field(time_column_.value());
    if (blanks.contains(lower_case(text))) return std::nullopt;
    const auto number = parse_number(text, decimal_mark_);
    if (!number) {
        throw text_.error(
            "the time '{}' is not a number with a decimal {}; correct it, or leave it empty if the "
            "configuration failed",
            excerpt(text), decimal_mark_ == '.' ? "point" : "comma");
    }
    const double time_us = *number * time_unit_us_;
    return is_fair_time(time_us) ? std::optional(time_us) : std::nullopt;
}

double MeasurementTable::time_us() const {
    const std::string& text = field(time_column_.value());
    if (text.empty()) throw text_.error("the time is missing; fill it in, or remove the row");
    const auto number = parse_number(text, decimal_mark_);
    if (!number) {
        throw text_.error(
            "the time '{}' is not a finite number with a decimal {}; correct it, or remove the row",
            excerpt(text), decimal_mark_ == '.' ? "point" : "comma");
    }
    const double time_us = *number * time_unit_us_;
    if (is_fair_time(time_us)) return time_us;
    throw text_.error("the time '{}' is {}; correct it, or remove the row", excerpt(text),
                      !std::isfinite(*number) ? "not finite"
                      : *number <= 0          ? "not positive"
                                              : "outside 1e-9 to 1e15 us");
}

}  // namespace perfcal
