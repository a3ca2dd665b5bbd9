#include "formats/measurement_csv.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text.h"

namespace perfcal {
namespace {

using Label = MeasurementTable::Label;

/// Fills the row's sizes, and returns the places of their names.
std::vector<size_t> read_row_sizes(const MeasurementTable& table, PlainSeries::Row& row) {
    std::vector<size_t> filled;
    for (size_t i = 0; i < table.size_names().size(); ++i) {
        const int64_t size = table.size(i);
        if (size == 0) continue;
        if (filled.size() == most_sizes) {
            throw table.text().error(
                "a codelet has at most {} sizes, and '{}' is one more; pass other columns to --ignore",
                most_sizes, table.size_names()[i]);
        }
        row.sizes.at(filled.size()) = size;
        filled.push_back(i);
    }
    return filled;
}

std::vector<std::string> names_at(const MeasurementTable& table, const std::vector<size_t>& places) {
    std::vector<std::string> names;
    for (const size_t place : places) names.push_back(table.size_names()[place]);
    return names;
}

std::string listed(const std::vector<std::string>& size_names) {
    return size_names.empty() ? "no size" : join(size_names, ", ");
}

/// Every size's name, each after those that come before it in any series.
std::vector<std::string> size_columns(const std::vector<ExportedSeries>& all) {
    std::map<std::string, std::set<std::string>> earlier;
    for (const auto& series : all) {
        const auto& names = series.size_names;
        for (auto name = names.begin(); name != names.end(); ++name)
            earlier[*name].insert(names.begin(), name);
    }
    std::vector<std::string> columns;
    while (!earlier.empty()) {
        const auto next =
            std::ranges::min_element(earlier, {}, [](const auto& each) { return each.second.size(); });
        columns.push_back(next->first);
        earlier.erase(next);
        for (auto& [name, before] : earlier) before.erase(columns.back());
    }
    return columns;
}

}  // namespace

std::vector<PlainSeries> read_measurements(const std::filesystem::path& path, const CsvOptions& options) {
    struct Shape {
        std::vector<size_t> filled;
        size_t line;
    };
    MeasurementTable table(path, options);
    std::vector<PlainSeries> all;
    std::map<std::array<std::string, 3>, size_t> places;
    std::map<std::array<std::string, 2>, Shape> shapes;
    std::map<std::string, int> processes;
    while (table.next_row()) {
        const size_t line = table.text().line_number();
        PlainSeries::Row row{.time_us = table.time_us()};
        row.process =
            processes.try_emplace(table.label(Label::process), std::ssize(processes) + 1).first->second;
        const std::vector<size_t> filled = read_row_sizes(table, row);
        const std::array key{table.label(Label::codelet), table.label(Label::device),
                             table.label(Label::variant)};

        const auto [place, is_new] = places.try_emplace(key, all.size());
        if (is_new) {
            all.push_back({key[0], key[1], key[2], names_at(table, filled), {}, line});
            shapes.try_emplace({key[0], key[1]}, Shape{filled, line});
        }
        if (const Shape& shape = shapes.at({key[0], key[1]}); filled != shape.filled) {
            throw table.text().error(
                "this row gives {}, but line {} gives {}; give a codelet the same sizes in every row",
                listed(names_at(table, filled)), shape.line, listed(names_at(table, shape.filled)));
        }
        all[place->second].rows.push_back(row);
    }
    if (all.empty())
        throw Error("{} has no rows below its header; add some, or name another file", path.string());
    table.report_skipped();
    return all;
}

std::vector<Sizes> read_sizes(const std::filesystem::path& path, const CsvOptions& options,
                              const CodeletInfo& codelet) {
    if (codelet.sizes.empty()) throw Error("{} has no sizes; leave out --sizes", codelet.name);
    MeasurementTable table(path, options, codelet.size_names());
    std::set<std::string> codelets;
    while (table.next_row()) codelets.insert(table.label(Label::codelet));
    table.rewind();

    std::vector<Sizes> all;
    while (table.next_row()) {
        if (codelets.size() > 1 && table.label(Label::codelet) != codelet.name) {
            table.skip_row("it is of another codelet");
            continue;
        }
        PlainSeries::Row row;
        const auto names = names_at(table, read_row_sizes(table, row));
        const auto sizes = codelet.in_order(names, row.sizes);
        if (!sizes) {
            throw table.text().error(
                "this row gives {}, and {} needs {}; fill them in, and pass other columns to --ignore",
                listed(names), codelet.name, listed(codelet.size_names()));
        }
        all.push_back(*sizes);
    }
    if (all.empty())
        throw Error("{} has no rows for {}; add some, or name another file", path.string(), codelet.name);
    table.report_skipped();
    return all;
}

void write_measurements(std::ostream& out, const std::vector<ExportedSeries>& all) {
    const std::vector<std::string> columns = size_columns(all);
    out << "codelet,device,variant,process,";
    for (const auto& name : columns) out << csv_field(name) << ',';
    out << fmt::format("time_us,{}\n", fmt::join(remark_names, ","));
    for (const auto& series : all) {
        const std::string labels =
            join({csv_field(series.codelet), csv_field(series.device), csv_field(series.variant)}, ",");
        auto remarks = series.remarks.begin();
        for (const auto& row : series.rows) {
            out << labels << ',' << row.process << ',';
            for (const auto& name : columns) {
                const auto own = std::ranges::find(series.size_names, name);
                if (own != series.size_names.end())
                    out << row.sizes.at(static_cast<size_t>(own - series.size_names.begin()));
                out << ',';
            }
            out << fmt::format("{}", row.time_us);
            for (const auto& remark : *remarks++) out << ',' << csv_field(remark);
            out << '\n';
        }
    }
}

}  // namespace perfcal
