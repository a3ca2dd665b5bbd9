#include "formats/decimal_mark.h"

#include <algorithm>

#include "formats/numbers.h"

namespace perfcal {
namespace {

char other_mark(char mark) {
    return mark == '.' ? ',' : '.';
}

}  // namespace

DecimalMarkFinder::DecimalMarkFinder(const CsvText& text)
    : text_(text),
      has_commas_between_(text.separator() == ','),
      // Where commas are decimal marks, spreadsheets separate with semicolons.
      usual_mark_(text.separator() == ';' && text.fields().size() > 1 ? ',' : '.') {}

bool DecimalMarkFinder::Column::is_fixed(char mark) const {
    return with_three_decimals.contains(mark) && with_three_decimals.at(mark) == numbers;
}

void DecimalMarkFinder::see(Kind kind, size_t place, const std::string& field) {
    // Words, 0 and -1 mark a failure, in a style of their own.
    if (field.find_first_of("0123456789") > 1 || field == "0" || field == "-1") return;
    Column& column = columns_[{kind, place}];
    ++column.numbers;
    const size_t at = field.find_last_of(".,");
    if (at == std::string::npos) return;
    if (field.size() - at == std::string_view(".000").size()) ++column.with_three_decimals[field[at]];
    if (column.shown) return;
    column.shown = unambiguous_mark(field);
    if (column.shown || !parse_number(field, '.')) return;
    column.marks.insert(field[at]);
    column.has_final_zero |= field.ends_with('0');
    column.has_fraction |= !field.ends_with("000");
    if (column.doubt) return;
    column.doubt = text_.error(
        "'{}' may have decimals or thousands, and the other rows do not tell which; give --decimal point or "
        "--decimal comma",
        field);
}

std::set<char> DecimalMarkFinder::implied_by(Kind kind, const Column& column) const {
    if (column.shown) {
        const bool is_list = has_commas_between_ && column.shown == ',';  // a tunable such as "4,4"
        return is_list ? std::set<char>{} : std::set{*column.shown};
    }
    std::set<char> implied;
    for (const char mark : column.marks) {
        if (kind == Kind::size) {
            // A size is whole, so 1.024 has thousands; but 1.000 may be 1. Programs that separate with commas
            // write no such thousands.
            if (mark != usual_mark_ || (column.has_fraction && !has_commas_between_))
                implied.insert(other_mark(mark));
        } else if (mark == '.' || mark == usual_mark_) {
            // As programs print: every number with "%.3f", or none with a needless zero.
            if (column.is_fixed(mark) || (has_commas_between_ && !column.has_final_zero))
                implied.insert(mark);
        }
    }
    return implied;
}

char DecimalMarkFinder::mark() const {
    std::optional<char> shown;
    std::optional<Error> doubt;
    std::set<char> implied;
    for (const auto& [key, column] : columns_) {
        if (!shown && key.first != Kind::tunable) shown = column.shown;
        if (!doubt && !column.shown) doubt = column.doubt;
        implied.merge(implied_by(key.first, column));
    }
    if (!shown && doubt && implied.size() != 1) throw Error(*doubt);
    const char mark = shown.value_or(implied.size() == 1 ? *implied.begin() : usual_mark_);

    // The size 1.000 is 1 only where a program printed the whole table with "%.3f".
    const bool is_printed =
        (shown || has_commas_between_) &&
        std::ranges::all_of(columns_, [&](const auto& each) { return each.second.is_fixed(mark); });
    for (const auto& [key, column] : columns_) {
        const bool would_be_small = column.marks.contains(mark) && !column.has_fraction;
        if (key.first == Kind::size && would_be_small && !column.shown && !is_printed)
            throw Error(column.doubt.value());
    }
    return mark;
}

}  // namespace perfcal
