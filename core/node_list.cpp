#include "core/node_list.h"

#include <map>
#include <sstream>
#include <utility>

#include "core/error.h"
#include "core/text.h"

namespace perfcal {
namespace {

constexpr size_t most_nodes = 1'000'000;
constexpr size_t most_digits = 9;
constexpr const char* digits = "0123456789";

[[noreturn]] void refuse(std::string_view entry) {
    throw Error("'{}' is not a list of up to a million nodes; write one such as gpu[01-16,20],login", entry);
}

int number_in(const std::string& text, std::string_view entry) {
    if (text.empty() || text.size() > most_digits || text.find_first_not_of(digits) != std::string::npos)
        refuse(entry);
    return std::stoi(text);
}

/// What may stand for one pair of brackets.
std::vector<std::string> choices_in(const std::string& ranges, std::string_view entry) {
    std::vector<std::string> choices;
    std::istringstream list(ranges + ',');
    for (std::string range; std::getline(list, range, ',');) {
        const std::string first = trim(range.substr(0, range.find('-')));
        const int from = number_in(first, entry);
        const int to = number_in(trim(range.substr(range.find('-') + 1)), entry);
        if (to < from || choices.size() + static_cast<size_t>(to - from) >= most_nodes) refuse(entry);
        for (int number = from; number <= to; ++number)
            choices.push_back(fmt::format("{:0{}}", number, first.size()));
    }
    return choices;
}

std::vector<std::string> expand_entry(const std::string& entry) {
    std::vector<std::string> names{""};
    for (size_t at = 0; at < entry.size();) {
        const bool is_range = entry[at] == '[';
        const size_t end = is_range ? entry.find(']', at) : std::min(entry.find('[', at), entry.size());
        if (end == std::string::npos) refuse(entry);
        const auto choices = is_range ? choices_in(entry.substr(at + 1, end - at - 1), entry)
                                      : std::vector{entry.substr(at, end - at)};
        if (names.size() * choices.size() > most_nodes) refuse(entry);
        for (const auto& name : std::exchange(names, {})) {
            for (const auto& choice : choices) names.push_back(name + choice);
        }
        at = end + (is_range ? 1 : 0);
    }
    return names;
}

/// Each has its leading zeros, and they rise.
std::string fold_numbers(const std::vector<std::string>& numbers) {
    std::vector<std::string> ranges;
    for (size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
        while (last + 1 < numbers.size() &&
               numbers[last + 1] ==
                   fmt::format("{:0{}}", std::stoi(numbers[last]) + 1, numbers[first].size())) {
            ++last;
        }
        ranges.push_back(numbers[first] + (last > first ? "-" + numbers[last] : ""));
    }
    return numbers.size() == 1 ? numbers[0] : fmt::format("[{}]", join(ranges, ","));
}

}  // namespace

std::set<std::string> expand_node_list(std::string_view text) {
    std::set<std::string> hosts;
    std::string entry;
    bool is_in_brackets = false;
    const auto end_entry = [&] {
        if (entry.empty()) return;
        for (auto& name : expand_entry(entry)) hosts.insert(std::move(name));
        if (hosts.size() > most_nodes) refuse(entry);
        entry.clear();
    };
    for (const char c : text) {
        is_in_brackets = c == '[' || (is_in_brackets && c != ']');
        const bool is_separator = std::string_view(", \t\r\n").find(c) != std::string_view::npos;
        if (is_separator && !is_in_brackets) {
            end_entry();
        } else {
            entry += c;
        }
    }
    end_entry();
    return hosts;
}

std::string fold_node_list(const std::set<std::string>& hosts) {
    using Pattern =
        std::pair<std::string, std::string>;  // before and after the last number of the short name
    std::map<Pattern, std::set<std::pair<size_t, std::string>>> numbers;
    std::vector<std::string> entries;
    for (const auto& host : hosts) {
        const size_t end = host.find_last_of(digits, host.find('.')) + 1;
        const size_t start = end == 0 ? 0 : host.find_last_not_of(digits, end - 1) + 1;
        if (end == 0 || end - start > most_digits) {
            entries.push_back(host);
        } else {
            numbers[{host.substr(0, start), host.substr(end)}].emplace(end - start,
                                                                       host.substr(start, end - start));
        }
    }
    for (const auto& [pattern, own] : numbers) {
        std::vector<std::string> rising;
        for (const auto& [width, number] : own) rising.push_back(number);
        entries.push_back(pattern.first + fold_numbers(rising) + pattern.second);
    }
    return join(entries, ",");
}

}  // namespace perfcal
