#pragma once

#include <string>
#include <vector>

namespace perfcal {

/// Columns as wide as their contents.
class Table {
public:
    /// A heading that starts with `>` is that of a right-aligned column.
    explicit Table(std::vector<std::string> headings);

    void add(std::vector<std::string> row);

    /// These give nothing if there are no rows.
    std::string text() const;
    void print() const;

private:
    std::vector<bool> is_right_aligned_;
    std::vector<std::vector<std::string>> rows_;
};

}  // namespace perfcal
