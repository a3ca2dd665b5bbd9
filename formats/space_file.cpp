#include "formats/space_file.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/statistics.h"
#include "core/text.h"
#include "formats/results/results.h"

namespace perfcal {
namespace {

using Label = MeasurementTable::Label;

/// The distinct values of one column.
class Values {
public:
    /// In the order in which they were first seen.
    int number_of(const std::string& value) {
        return numbers_.try_emplace(value, std::ssize(numbers_)).first->second;
    }

    size_t count() const { return numbers_.size(); }

    /// Numbers from the least, then words. `places` gets the place among them for each `number_of`.
    std::vector<std::string> sorted(std::vector<int>& places) const {
        std::vector<std::string> values;
        for (const auto& [value, number] : numbers_) values.push_back(value);
        std::ranges::stable_sort(values, {}, [](const std::string& value) {
            const double number = numeric_value(value);
            return std::isnan(number) ? INFINITY : number;
        });
        places.resize(values.size());
        for (size_t i = 0; i < values.size(); ++i) places[numbers_.at(values[i])] = static_cast<int>(i);
        return values;
    }

private:
    std::map<std::string, int> numbers_;
};

struct SpaceRows {
    std::vector<std::string> names;
    std::vector<Values> columns;                               ///< one for each name, and perhaps one more
    std::map<std::vector<int>, std::vector<double>> times_us;  ///< a failure is infinite
};

SpaceRows read_cache(const std::filesystem::path& path) {
    SpaceRows rows;
    for (const auto& evaluation : read_results(path, {}).evaluations) {
        rows.names.clear();
        rows.columns.resize(evaluation.configuration.size());
        std::vector<int> numbers;
        for (const auto& [name, value] : evaluation.configuration) {
            rows.names.push_back(name);
            numbers.push_back(rows.columns[numbers.size()].number_of(value));
        }
        rows.times_us[numbers].push_back(evaluation.time_us.value_or(INFINITY));
    }
    if (rows.times_us.empty())
        throw Error("{} is not a tuner's record; name a Kernel Tuner cache, a T4 file or a CSV file",
                    path.string());
    return rows;
}

SpaceRows read_csv(const std::filesystem::path& path, const CsvOptions& options) {
    MeasurementTable table(path, options, MeasurementTable::Columns::tunables);
    const size_t tunables = table.size_names().size();
    SpaceRows rows{table.size_names(), std::vector<Values>(tunables + 1)};
    Values origins;
    while (table.next_row()) {
        if (origins.number_of(table.label(Label::codelet) + '\n' + table.label(Label::device)) != 0) {
            throw table.text().error(
                "this row is of another codelet or device than the first; give each a file");
        }
        std::vector<int> numbers;
        for (size_t i = 0; i < tunables; ++i)
            numbers.push_back(rows.columns[i].number_of(table.tunable_value(i)));
        numbers.push_back(rows.columns.back().number_of(table.label(Label::variant)));
        rows.times_us[numbers].push_back(table.time_or_failure_us().value_or(INFINITY));
    }
    if (rows.columns.back().count() > 1) rows.names.push_back(table.heading(Label::variant));
    table.report_skipped();
    return rows;
}

}  // namespace

RecordedSpace read_space(const std::filesystem::path& path, const CsvOptions& options) {
    const SpaceRows rows = is_json_file(path) ? read_cache(path) : read_csv(path, options);
    if (rows.times_us.empty())
        throw Error("{} has no rows below its header; add some, or name another file", path.string());
    const std::vector<std::string>& names = rows.names;
    if (names.empty())
        throw Error("{} has no tunables; give it a column for each, beside the time", path.string());

    std::vector<size_t> columns(names.size());
    std::iota(columns.begin(), columns.end(), 0);
    std::ranges::stable_sort(columns, {}, [&](size_t i) { return lower_case(names[i]); });
    RecordedSpace space;
    std::vector<std::vector<int>> places(names.size());
    for (const size_t i : columns) space.tunables.push_back({names[i], rows.columns[i].sorted(places[i])});
    for (const auto& [numbers, times] : rows.times_us) {
        std::vector<int> candidate;
        candidate.reserve(columns.size());
        for (const size_t i : columns) candidate.push_back(places[i][numbers[i]]);
        space.times_us[candidate] =
            std::isinf(std::ranges::max(times)) ? std::nullopt : std::optional(median(times));
    }
    return space;
}

}  // namespace perfcal
