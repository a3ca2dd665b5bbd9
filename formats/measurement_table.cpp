#include "formats/measurement_table.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/expression.h"
#include "core/text.h"
#include "core/units.h"
#include "formats/decimal_mark.h"
#include "formats/numbers.h"

namespace perfcal {
namespace {

constexpr size_t most_columns = 1000;
constexpr std::array<std::string_view, 4> label_names{"codelet", "device", "variant", "process"};
constexpr const char* time_names = "time_us, time_ns, time_ms or time_s";

bool is_time(const std::string& heading) {
    return time_unit_of(heading).has_value();
}

/// Neither a title such as "Elapsed (s),12" nor a row of units such as "-,-,ms".
bool is_header_of_times(const Fields& fields) {
    const auto is_name = [](const std::string& field) { return !field.empty() && field != "-"; };
    return std::ranges::any_of(fields, is_time) && std::ranges::none_of(fields, is_any_number) &&
           (fields.size() == 1 || std::ranges::count_if(fields, is_name) > 1 ||
            std::ranges::any_of(fields, is_plain_time));
}

bool is_among(const Fields& names, const std::string& heading) {
    return std::ranges::any_of(names, [&](const auto& each) { return same_but_for_case(each, heading); });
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
    : text_(path), options_(options), columns_(columns) {
    if (text_.find_header(is_header_of_times)) {
        read_header({});
    } else if (text_.find_header(
                   [](const Fields& fields) { return std::ranges::any_of(fields, is_time_without_unit); })) {
        throw text_.error("the time column has no unit; name it {}", time_names);
    } else {
        throw Error(
            "{} has no header with a time column and its unit; start it with a line such as `n,time_us` (or "
            "time_ns, time_ms, time_s)",
            path.string());
    }
}

MeasurementTable::MeasurementTable(const std::filesystem::path& path, const CsvOptions& options,
                                   const Fields& sizes)
    : text_(path), options_(options) {
    const auto is_header = [&](const Fields& fields) {
        return std::ranges::any_of(fields, [&](const auto& each) {
            return same_but_for_case(without_formula_guard(each), sizes.at(0));
        });
    };
    if (!text_.find_header(is_header)) {
        throw Error("{} has no header with the size '{}'; start it with a line that names each size",
                    path.string(), sizes.at(0));
    }
    read_header(sizes);
}

void MeasurementTable::read_header(const Fields& sizes) {
    header_ = text_.fields();
    if (header_.size() > most_columns)
        throw text_.error("there are more than {} columns; keep only sizes and times", most_columns);
    const bool wants_times = sizes.empty();
    const Fields remarks(remark_names.begin(), remark_names.end());
    const bool is_exported =
        std::ranges::all_of(remarks, [&](const auto& each) { return is_among(header_, each); });
    const auto is_used = [&](const std::string& heading) {
        return !heading.empty() && !is_among(options_.ignored, heading) &&
               !(is_exported && is_among(remarks, heading));
    };
    const bool has_plain_time = wants_times && std::ranges::any_of(header_, [&](const auto& h) {
                                    return is_used(h) && is_plain_time(h);
                                });
    const auto is_the_time = has_plain_time ? is_plain_time : is_time;
    const auto holds_times = [&](const std::string& heading) {
        return !is_among(sizes, heading) && (is_time_without_unit(heading) || is_the_time(heading));
    };
    const char* of_two_times = has_plain_time ? "mean the same" : "are both times";
    const auto take = [&](std::optional<size_t>& slot, size_t column, const char* relation) {
        if (slot) {
            throw text_.error("'{}' and '{}' {}; remove one, or pass it to --ignore", header_[*slot],
                              header_[column], relation);
        }
        slot = column;
    };
    for (size_t column = 0; column < header_.size(); ++column) {
        const std::string& heading = header_[column];
        if (!is_used(heading)) continue;
        if (const auto* label = std::ranges::find(label_names, lower_case(heading));
            label != label_names.end()) {
            take(label_columns_.at(static_cast<size_t>(label - label_names.begin())), column,
                 "mean the same");
        } else if (!holds_times(heading)) {
            add_size_column(column, without_formula_guard(heading));
        } else if (wants_times) {
            take(time_column_, column, of_two_times);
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
    decimal_mark_ = options_.decimal_mark ? *options_.decimal_mark : find_decimal_mark();
    count_rows_set_aside();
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

void MeasurementTable::count_rows_set_aside() {
    const auto has_number = [&](size_t column) { return is_any_number(field(column)); };
    const auto has_word = [&](size_t column) { return !field(column).empty() && !has_number(column); };
    text_.visit_titles_and_comments([&](bool is_comment) {
        const bool is_row =
            (time_column_ ? has_number(*time_column_) : std::ranges::any_of(size_columns_, has_number)) &&
            (columns_ == Columns::tunables || std::ranges::none_of(size_columns_, has_word));
        if (is_row) skip_row(is_comment ? "it starts with #" : "it is above the header");
    });
}

char MeasurementTable::find_decimal_mark() {
    using Kind = DecimalMarkFinder::Kind;
    DecimalMarkFinder finder(text_);
    while (next_row()) {
        if (time_column_) finder.see(Kind::time, *time_column_, field(*time_column_));
        for (const size_t column : size_columns_)
            finder.see(columns_ == Columns::sizes ? Kind::size : Kind::tunable, column, field(column));
    }
    return finder.mark();
}

void MeasurementTable::rewind() {
    text_.rewind();
    rows_ = totals_ = 0;
    word_columns_.clear();
}

void MeasurementTable::report_skipped() const {
    if (!options_.on_skipped) return;
    if (totals_ > 0) options_.on_skipped(totals_, "a total of other rows");
    for (const auto& [reason, rows] : skipped_) options_.on_skipped(rows, reason);
}

bool MeasurementTable::may_be_tunable(size_t column) const {
    // "total" may be one of a tunable's words, in a row that gives the other tunables too.
    return columns_ == Columns::tunables && (rows_ == 1 || word_columns_.contains(column)) &&
           std::ranges::none_of(size_columns_, [&](size_t each) { return field(each).empty(); });
}

bool MeasurementTable::is_total() const {
    const auto is_filled = [&](std::optional<size_t> column) { return column && !field(*column).empty(); };
    const auto labels = std::ranges::count_if(label_columns_, is_filled);
    if (labels > 1) return false;
    if (labels == 0) {
        const auto has_word = [&](size_t column) {
            return means_total(field(column)) && !may_be_tunable(column);
        };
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

void MeasurementTable::check_unnamed_columns() const {
    // Such a column is a margin, or has the row numbers of pandas or R. If nothing else tells the rows apart,
    // other numbers there are sizes.
    const bool stands_alone = size_columns_.empty() && !label_columns_[static_cast<size_t>(Label::codelet)];
    for (size_t column = 0; column < header_.size(); ++column) {
        if (!header_[column].empty() || field(column).empty()) continue;
        const double number = parse_number(field(column), '.').value_or(NAN);
        if (number == std::floor(number) && (!stands_alone || number <= static_cast<double>(rows_))) continue;
        throw text_.error("column {} has no name, and '{}' is no row number; name the column, or remove it",
                          column + 1, excerpt(field(column)));
    }
}

bool MeasurementTable::next_row() {
    for (; next_row_or_total(); ++totals_) {
        ++rows_;
        if (is_total()) continue;
        check_unnamed_columns();
        for (const size_t column : size_columns_) {
            if (columns_ == Columns::tunables && !is_any_number(field(column))) word_columns_.insert(column);
        }
        return true;
    }
    return false;
}

bool MeasurementTable::next_row_or_total() {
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
