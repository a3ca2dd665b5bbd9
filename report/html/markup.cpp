#include "report/html/markup.h"

#include <boost/property_tree/detail/xml_parser_utils.hpp>

#include "report/wording.h"

namespace perfcal::html {

std::string escaped(std::string_view text) {
    return boost::property_tree::xml_parser::encode_char_entities(valid_text(std::string(text)));
}

Markup note(std::string_view words) {
    return words.empty() ? Markup() : markup("<p class='note'>{}</p>", words);
}

Markup side_by_side(const Markup& body) {
    return body.is_empty() ? body : markup("<div class='pair'>{}</div>", body);
}

Markup folded(std::string_view summary, const Markup& body) {
    return body.is_empty() ? body : markup("<details><summary>{}</summary>{}</details>", summary, body);
}

Markup card(std::string_view codelet, const Markup& heading, const Markup& body) {
    return markup("<article data-codelet='{}'><h3>{}</h3>{}</article>\n", codelet, heading, body);
}

void Table::add(const std::vector<Markup>& cells) {
    Markup row;
    for (size_t i = 0; i < cells.size(); ++i) {
        row += headings_.at(i).starts_with('>') ? markup("<td class='number'>{}</td>", cells[i])
                                                : markup("<td>{}</td>", cells[i]);
    }
    rows_ += markup("<tr>{}</tr>\n", row);
}

Markup Table::draw() const {
    if (rows_.is_empty()) return {};
    Markup head;
    for (const auto& heading : headings_) {
        head += heading.starts_with('>') ? markup("<th class='number'>{}</th>", heading.substr(1))
                                         : markup("<th>{}</th>", heading);
    }
    return markup("<div class='scroll'><table><thead><tr>{}</tr></thead><tbody>\n{}</tbody></table></div>",
                  head, rows_);
}

}  // namespace perfcal::html
