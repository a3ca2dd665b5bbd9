#include "formats/starpu/exported_entries.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"

namespace perfcal::starpu {
namespace {

/// "cuda0 1 24c84a50", with its implementation between
std::string listed_as(const EntryKey& key) {
    return fmt::format("{} {} {:08x}", key.first.device_id(), key.first.implementation, key.second);
}

constexpr char unattributed_mark = '?';  // starts a row

/// Those with the mark, or those without.
std::set<std::string> rows_of_list(const std::string& list, bool are_marked) {
    std::set<std::string> rows;
    for (const auto& row : split(list, "\r\n")) {
        if (row.starts_with(unattributed_mark) == are_marked) rows.insert(row);
    }
    return rows;
}

}  // namespace

std::map<EntryKey, Implementation::Line> lines_of(const ModelFile& file) {
    std::map<EntryKey, Implementation::Line> lines;
    for (const auto& combination : file) {
        for (size_t i = 0; i < combination.implementations.size() && combination.arch(i); ++i) {
            for (const auto& [footprint, line] : combination.implementations[i].entries)
                lines[{*combination.arch(i), footprint}] = line;
        }
    }
    return lines;
}

ExportedEntries exported_entries(const ModelFile& file, const std::string& list) {
    const std::set<std::string> listed = rows_of_list(list, false);
    ExportedEntries untouched;
    ExportedEntries present;
    for (const auto& [key, line] : lines_of(file)) {
        if (line.is_as_exported()) untouched.insert(key);
        if (listed.contains(listed_as(key))) present.insert(key);
    }
    // StarPU drops no entry that it has loaded. If some are gone, it has started the file afresh.
    if (present.size() == listed.size()) untouched.merge(present);
    return untouched;
}

std::set<EntryKey> unattributed_entries(const ModelFile& file, const std::optional<std::string>& list) {
    const std::set<std::string> listed = rows_of_list(list.value_or(""), true);
    std::set<EntryKey> keys;
    for (const auto& [key, line] : lines_of(file)) {
        if (line.samples == trusted_samples && (!list || listed.contains(unattributed_mark + listed_as(key))))
            keys.insert(key);
    }
    return keys;
}

std::string list_of_exported(const ModelFile& file, const ExportedEntries& earlier,
                             const std::set<EntryKey>& unattributed) {
    std::string list;
    for (const auto& [key, line] : lines_of(file)) {
        if (line.is_as_exported() || earlier.contains(key)) {
            list += listed_as(key) + "\n";
        } else if (unattributed.contains(key)) {
            list += unattributed_mark + listed_as(key) + "\n";
        }
    }
    return list;
}

}  // namespace perfcal::starpu
