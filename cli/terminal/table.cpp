#include "cli/terminal/table.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/output.h"
#include "core/text.h"

namespace perfcal {

Table::Table(std::vector<std::string> headings) {
    for (auto& heading : headings) {
        is_right_aligned_.push_back(heading.starts_with('>'));
        if (is_right_aligned_.back()) heading.erase(0, 1);
    }
    add(std::move(headings));
}

void Table::add(std::vector<std::string> row) {
    for (auto& entry : row) entry = one_line(entry);
    rows_.push_back(std::move(row));
}

std::string Table::text() const {
    if (rows_.size() == 1) return "";
    std::string text;
    std::vector<size_t> widths(is_right_aligned_.size());
    for (const auto& row : rows_) {
        for (size_t i = 0; i < row.size(); ++i) widths.at(i) = std::max(widths.at(i), row[i].size());
    }
    for (const auto& row : rows_) {
        std::string line;
        for (size_t i = 0; i < row.size(); ++i) {
            if (widths[i] == 0) continue;
            line += is_right_aligned_[i] ? fmt::format("{:>{}}  ", row[i], widths[i])
                                         : fmt::format("{:<{}}  ", row[i], widths[i]);
        }
        text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
    }
    return text;
}

void Table::print() const {
    if (const std::string lines = text(); !lines.empty()) print_line(lines.substr(0, lines.size() - 1));
}

}  // namespace perfcal
