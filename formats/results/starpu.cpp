// StarPU's model files, of formats 44 and 45.

#include <algorithm>
#include <cmath>
#include <set>

#include "core/text.h"
#include "formats/results/readers.h"
#include "formats/starpu/exported_entries.h"
#include "host/chunks.h"
#include "host/machine.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

/// The lines of a file that are more than comments, as words.
class Records {
public:
    Records(std::string name, std::string_view text) : name_(std::move(name)), rest_(text) {
        if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
    }

    /// Empty at the end.
    std::vector<std::string> next_if_any() {
        std::vector<std::string> words;
        while (words.empty() && !rest_.empty()) {
            const std::string_view line = rest_.substr(0, rest_.find('\n'));
            rest_.remove_prefix(std::min(rest_.size(), line.size() + 1));
            ++line_;
            words = split(line.substr(0, line.find('#')));
        }
        return words;
    }

    std::vector<std::string> next(size_t fewest, size_t most, std::string_view what) {
        std::vector<std::string> words = next_if_any();
        if (words.size() < fewest || words.size() > most) fail(what, words.empty());
        return words;
    }

    int64_t count(std::string_view what) {
        const auto number = whole_number(next(1, 1, what)[0]);
        if (!number || *number < 0) fail(what);
        return *number;
    }

    [[noreturn]] void fail(std::string_view expected, bool is_at_end = false) const {
        throw Error("{}:{}: expected {}{}; mend or remove the file", name_, line_, expected,
                    is_at_end ? ", and the file ends" : " here");
    }

private:
    std::string name_;
    std::string_view rest_;
    size_t line_ = 0;
};

/// One block's device and traits; no device if it has several.
Entry read_combination(Records& records) {
    Entry entry;
    const int64_t devices = records.count("the number of devices");
    for (int64_t i = 0; i < devices; ++i) {
        const int64_t type = records.count("a device's type");
        const int64_t id = records.count("a device's id");
        const int64_t cores = records.count("a number of cores");
        static const std::map<int64_t, std::string> kinds{
            {1, "cuda"}, {2, "opencl"}, {7, "hip"}, {8, "sycl"}};
        entry.device =
            type == 0 ? (cores > 1 ? "cpu-all" : "cpu")
                      : fmt::format("{}{}",
                                    kinds.contains(type) ? kinds.at(type) : fmt::format("type{}-", type), id);
        if (cores > 1) entry.traits = {fmt::format("cores={}", cores)};
    }
    if (devices != 1) entry.device.clear();
    return entry;
}

/// The entries that `export starpu` has listed beside the file, each as `listed_as` gives it.
std::set<std::string> listed_predictions(const fs::path& path, const std::string& text) try {
    const std::string list = read_file(path.parent_path() / "../.." / starpu::lists_folder / path.filename());
    std::set<std::string> listed;
    if (list.empty()) return listed;
    for (const auto& key : starpu::exported_entries(starpu::parse_model(path, text), list))
        listed.insert(starpu::listed_as(key));
    return listed;
} catch (const Error&) {
    return {};  // the reader below names the fault
}

/// `is_prediction` takes a footprint.
void read_implementation(Records& records, int64_t format,
                         const std::function<bool(const std::string&)>& is_prediction, Entry entry,
                         std::vector<Entry>& entries, Results& results) {
    constexpr const char* an_entry = "an entry (footprint, size, flops, mean, deviation, two sums, count)";
    const int64_t count = records.count("the number of entries");
    const std::vector<std::string> power_law = records.next(9, 9, "a power law's nine numbers");
    records.next(3, 3, "the three numbers a, b and c");
    if (format >= 45) records.next(1, SIZE_MAX, "a multiple regression's coefficients");
    constexpr size_t samples_place = 6;
    if (count == 0 && power_law[samples_place] != "0")
        ++results.skipped["it is a regression, with no entries"];
    std::map<std::string, size_t> places;  // of the footprints
    for (int64_t i = 0; i < count; ++i) {
        const std::vector<std::string> words = records.next(7, 8, an_entry);
        const std::string& mean = words[words.size() - 5];
        const auto bytes = whole_number(words[1]);
        const auto samples = whole_number(words.back());
        const auto mean_us = lower_case(mean).ends_with("nan") ? NAN : parse_plain(mean);
        if (!bytes || !samples || !mean_us) records.fail(an_entry);
        entry.numbers = {{"bytes", *bytes}};
        entry.time_us = *mean_us;
        if (entry.device.empty()) {
            ++results.skipped["it is of several devices together"];
        } else if (entry.codelet.ends_with("_energy") || entry.codelet.ends_with("_power")) {
            ++results.skipped["its symbol is an energy model's"];
        } else if (is_prediction(words[0])) {
            ++results.skipped["it is one of perfcal's predictions"];
        } else if (*samples < 1) {
            ++results.skipped["it has no samples"];
        } else if (const auto [place, is_new] = places.try_emplace(words[0], entries.size()); is_new) {
            entries.push_back(entry);
        } else {
            entries[place->second] = entry;  // as StarPU does
            ++results.skipped["a later entry has its footprint"];
        }
    }
}

fs::path unpacked_name(const fs::path& file) {
    return file.extension() == ".gz" ? file.stem() : file;
}

void read_model_file(const fs::path& path, const std::string& device_suffix, std::vector<Entry>& entries,
                     Results& results) {
    require_fair_size(path);
    std::string text;
    read_in_chunks(path, "StarPU", [&](std::string_view chunk) { text += chunk; });
    const std::set<std::string> predictions = listed_predictions(path, text);
    Records records(path.string(), text);
    const int64_t format = records.count("the format's number");
    if (format != 44 && format != 45) records.fail("format 44 or 45");
    for (int64_t combinations = records.count("the number of combinations"); combinations > 0;
         --combinations) {
        Entry combination = read_combination(records);
        const std::string device = combination.device;
        combination.codelet = unpacked_name(path).stem();
        if (!combination.device.empty()) combination.device += device_suffix;
        const int64_t implementations = records.count("the number of implementations");
        for (int64_t i = 0; i < implementations; ++i) {
            Entry entry = combination;
            entry.traits.insert(entry.traits.begin(), fmt::format("impl{}", i));
            const auto is_prediction = [&](const std::string& footprint) {
                return predictions.contains(fmt::format("{} {} {}", device, i, footprint));
            };
            read_implementation(records, format, is_prediction, entry, entries, results);
        }
    }
    // StarPU does not read these either.
    for (auto words = records.next_if_any(); !words.empty(); words = records.next_if_any()) {
        if (words.size() == 7 || words.size() == 8)
            ++results.skipped["it is past the file's last declared entry"];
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
        if (is_starpu_model(start_of(*file))) add(*file);
    }
    if (files.empty())
        throw Error("{} is a folder with no StarPU model files; name a file in it", path.string());
    return files;
}

}  // namespace

bool is_starpu_model(std::string_view start) {
    if (start.find("# Performance Model Version") != std::string_view::npos) return true;
    Records records("", start);
    const std::vector<std::string> first = records.next_if_any();
    const int64_t format = first.size() == 1 ? whole_number(first[0]).value_or(0) : 0;
    return format >= 42 && format < 100 && records.next_if_any().size() == 1;
}

Results read_starpu(const fs::path& path, const ResultOptions& options) {
    Results results{"StarPU"};
    auto files = files_by_host(path);
    const std::string own = host_name().substr(0, host_name().find('.'));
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
