// StarPU's model files, of formats 44 and 45.

#include <algorithm>
#include <set>

#include "core/text.h"
#include "formats/results/readers.h"
#include "formats/starpu/exported_entries.h"
#include "formats/starpu/model_folder.h"
#include "host/chunks.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

fs::path unpacked_name(const fs::path& file) {
    return file.extension() == ".gz" ? file.stem() : file;
}

starpu::ParsedModel parse_for_import(const fs::path& path) {
    require_fair_size(path);
    std::string text;
    read_in_chunks(path, "StarPU", [&](std::string_view chunk) { text += chunk; });
    try {
        return starpu::parse_model(path.string(), text, starpu::Strictness::lenient);
    } catch (const Error& error) {
        throw Error("{}; mend or remove the file", error.what());
    }
}

/// The device and the traits of its entries; no device if it has several.
Entry entry_for(const starpu::Combination& combination, size_t implementation) {
    static const std::map<int64_t, std::string> kinds{{1, "cuda"}, {2, "opencl"}, {7, "hip"}, {8, "sycl"}};
    Entry entry{.traits = {fmt::format("impl{}", implementation)}};
    if (combination.devices.size() != 1) return entry;
    const auto& [type, index, cores] = combination.devices[0];
    const std::string kind = kinds.contains(type) ? kinds.at(type) : fmt::format("type{}-", type);
    entry.device = type != 0 ? kind + std::to_string(index) : cores > 1 ? "cpu-all" : "cpu";
    if (cores > 1) entry.traits.push_back(fmt::format("cores={}", cores));
    return entry;
}

/// Null if it is imported.
const char* reason_to_skip(const Entry& entry, int64_t samples, bool is_prediction) {
    if (entry.device.empty()) return "it is of several devices together";
    if (entry.codelet.ends_with("_energy") || entry.codelet.ends_with("_power"))
        return "its symbol is an energy model's";
    if (is_prediction) return "it is one of perfcal's predictions";
    return samples < 1 ? "it has no samples" : nullptr;
}

void read_model_file(const fs::path& path, const std::string& device_suffix, std::vector<Entry>& entries,
                     Results& results) {
    constexpr size_t samples_place = 6;  // in a power law
    const auto [file, repeated, undeclared] = parse_for_import(path);
    if (repeated > 0) results.skipped["a later entry has its footprint"] += repeated;
    if (undeclared > 0) results.skipped["it is past the file's last declared entry"] += undeclared;
    const std::string list = read_file(path.parent_path() / "../.." / starpu::lists_folder / path.filename());
    const auto predictions = list.empty() ? starpu::ExportedEntries{} : starpu::exported_entries(file, list);
    for (const auto& combination : file) {
        for (size_t i = 0; i < combination.implementations.size(); ++i) {
            const starpu::Implementation& implementation = combination.implementations[i];
            if (implementation.entries.empty() && split(implementation.power_law).at(samples_place) != "0")
                ++results.skipped["it is a regression, with no entries"];
            const auto arch = combination.arch(i);
            Entry entry = entry_for(combination, i);
            entry.codelet = unpacked_name(path).stem();
            if (!entry.device.empty()) entry.device += device_suffix;
            for (const auto& [footprint, line] : implementation.entries) {
                entry.numbers = {{"bytes", line.size}};
                entry.time_us = line.mean_us;
                const bool is_prediction = arch && predictions.contains({*arch, footprint});
                if (const char* reason = reason_to_skip(entry, line.samples, is_prediction)) {
                    ++results.skipped[reason];
                } else {
                    entries.push_back(entry);
                }
            }
        }
    }
}

void skip_other_hosts_file(const fs::path& path, Results& results) {
    std::vector<Entry> entries;
    Results own;
    try {
        read_model_file(path, "", entries, own);
    } catch (const Error&) {
        ++own.skipped["a fault"];  // which must not refuse the files that are wanted
    }
    size_t count = entries.size();
    for (const auto& [reason, rows] : own.skipped) count += rows;
    if (count > 0) results.skipped["it is of another host"] += count;
}

/// Files are named SYMBOL.HOST.
std::map<std::string, std::set<fs::path>> files_by_host(const fs::path& path) {
    std::map<std::string, std::set<fs::path>> files;
    const auto add = [&](const fs::path& file) {
        const std::string ending = unpacked_name(file).extension();
        files[ending.empty() ? "" : ending.substr(1)].insert(file);
    };
    if (!fs::is_directory(path)) {
        add(path);
        return files;
    }
    for (auto file = fs::recursive_directory_iterator(path); file != fs::recursive_directory_iterator();
         ++file) {
        const fs::path name = file->path().filename();
        if (name == "bus" || name == "backup" || name == "tmp") file.disable_recursion_pending();
        if (starpu::is_model_text(start_of(*file))) add(*file);
    }
    if (files.empty())
        throw Error("{} is a folder with no StarPU model files; name a file in it", path.string());
    return files;
}

}  // namespace

Results read_starpu(const fs::path& path, const ResultOptions& options) {
    Results results{"StarPU"};
    auto files = files_by_host(path);
    const std::string own = starpu::short_host_name();
    if (!options.host.empty() && !files.contains(options.host)) {
        std::vector<std::string> hosts;
        for (const auto& [host, paths] : files) hosts.push_back(host);
        throw Error("{} has no files of the host '{}'; {}", path.string(), options.host,
                    suggest(options.host, hosts));
    }
    std::vector<Entry> entries;
    for (const auto& [host, paths] : files) {
        if (!options.host.empty() && host != options.host) {
            for (const auto& file : paths) skip_other_hosts_file(file, results);
            continue;
        }
        const bool needs_suffix = options.host.empty() && files.size() > 1 && host != own && !host.empty();
        for (const auto& file : paths)
            read_model_file(file, needs_suffix ? fmt::format("@{}", lower_case(fair_name(host))) : "",
                            entries, results);
    }
    // A task with no data has no size.
    std::set<std::string> with_data;
    for (const auto& entry : entries) {
        if (entry.numbers[0].second > 0) with_data.insert(entry.codelet);
    }
    const size_t count = entries.size();
    std::erase_if(entries, [&](const Entry& entry) {
        return entry.numbers[0].second < 1 && with_data.contains(entry.codelet);
    });
    if (entries.size() < count) results.skipped["a size is 0"] = count - entries.size();
    for (auto& entry : entries) {
        if (!with_data.contains(entry.codelet)) entry.numbers.clear();
    }
    arrange(std::move(entries), results);
    return results;
}

}  // namespace perfcal
