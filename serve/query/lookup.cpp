#include "serve/query/lookup.h"

#include <algorithm>

#include "core/backend.h"
#include "core/error.h"
#include "core/probe.h"
#include "core/text.h"
#include "host/fingerprint.h"
#include "host/installation.h"
#include "models/fleet/node.h"
#include "spec/manifest.h"

namespace perfcal {

namespace fs = std::filesystem;

namespace {

/// Has the record name the files that lie in the same places around another manifest, if all are the same
/// there.
void move_if_same(SeriesRecord& record, const fs::path& manifest, const Fingerprints& sources) {
    if (!have_same_contents(record.sources, sources)) return;
    SeriesRecord moved = record;
    bool is_same = true;
    const auto move = [&](Fingerprints& files) {
        for (const auto& [path, print] : std::exchange(files, {})) {
            const fs::path there = (manifest.parent_path() / fs::path(path).lexically_relative(
                                                                 fs::path(record.manifest).parent_path()))
                                       .lexically_normal();
            const std::string found = there == path ? "" : fingerprint(there);
            is_same &= found.empty() || is_same_fingerprint(found, print);
            files[found.empty() ? path : there.string()] = print;
        }
    };
    move(moved.libraries);
    if (moved.build) move(moved.build->inputs);
    moved.manifest = manifest;
    moved.sources = sources;
    if (is_same) record = std::move(moved);
}

}  // namespace

CodeletFinder::CodeletFinder(Database& database) : built_ins_(built_in_manifests()) {
    for (const auto& [name, manifest] : database.read_manifests()) {
        if (built_ins_.contains(name) || from_name<TransferKind>(name) || from_name<ProbeKind>(name))
            continue;
        if (manifest.empty()) {
            imported_.insert(name);
        } else {
            measured_[name] = manifest;
        }
    }
}

fs::path CodeletFinder::manifest_of(const std::string& word) const {
    if (built_ins_.contains(word)) return built_ins_.at(word);
    const fs::path path = word.ends_with('/') ? fs::path(word).parent_path() : fs::path(word);
    std::error_code unreadable;
    if (fs::path inside = path / (path.filename().string() + ".toml"); fs::exists(inside, unreadable)) {
        return inside;
    }
    if (measured_.contains(word)) return measured_.at(word);
    if (word == all_transfers || word == all_probes)
        throw Error("name one of the {}; `perfcal codelets` lists them", word);
    if (imported_.contains(word) && !fs::is_regular_file(path, unreadable)) {
        throw Error("'{}' was imported, and has no code to run; name a manifest", word);
    }
    if (path.has_parent_path() || path.has_extension() || fs::is_regular_file(path, unreadable)) return word;

    std::vector<std::string> known(imported_.begin(), imported_.end());
    for (const auto* table : {&built_ins_, &measured_}) {
        for (const auto& [name, manifest] : *table) known.push_back(name);
    }
    for (const char* name : names(TransferKind{})) known.emplace_back(name);
    for (const char* name : names(ProbeKind{})) known.emplace_back(name);
    throw Error("there is no codelet '{}'; {}", word, suggest(word, known));
}

bool CodeletFinder::is_name(const std::string& word) const {
    return built_ins_.contains(word) || measured_.contains(word) || imported_.contains(word) ||
           from_name<TransferKind>(word) || from_name<ProbeKind>(word);
}

std::string CodeletFinder::name_of(const std::string& word) const {
    return is_name(word) ? word : read_manifest(manifest_of(word)).info.name;
}

void CodeletFinder::keep_meant(const std::string& word, std::vector<SeriesResults>& all) const {
    const bool is_folder = measured_.contains(word) && manifest_of(word) != measured_.at(word);
    if (word.empty() || (is_name(word) && !is_folder)) return;
    const Codelet codelet = read_manifest(manifest_of(word));
    const auto is_of_another = [&](const SeriesResults& series) {
        return series.record.codelet.name == codelet.info.name && series.run_kind != RunKind::imported &&
               series.record.manifest != codelet.manifest;
    };
    for (const auto& variant : codelet.variants) {
        const Fingerprints sources = sources_of(codelet, variant);
        for (auto& series : all) {
            if (is_of_another(series) && series.record.variant == variant.name)
                move_if_same(series.record, codelet.manifest, sources);
        }
    }
    std::erase_if(all, is_of_another);
}

std::set<std::string> CodeletFinder::names_of(const std::string& word) const {
    const auto all = [](const auto& list) { return std::set<std::string>(list.begin(), list.end()); };
    if (word == all_transfers) return all(names(TransferKind{}));
    if (word == all_probes) return all(names(ProbeKind{}));
    return {name_of(word)};
}

bool means_device(const std::string& word, const DeviceIdentity& device) {
    // The host's back end shares its name with one of its devices, and the device wins.
    return word == device.id || word == plain_id(device.id) ||
           (word == device.backend && !word.empty() && word != host_backend);
}

bool is_wanted(const std::vector<std::string>& words, const DeviceIdentity& device) {
    return words.empty() ||
           std::ranges::any_of(words, [&](const auto& word) { return means_device(word, device); });
}

void check_device_words(const std::vector<std::string>& words, Database& database) {
    for (const auto& word : words) {
        try {
            backend_of(word);
        } catch (const Error&) {
            if (std::ranges::count(database.read_device_ids(), word) == 0) throw;
        }
    }
}

std::vector<SeriesResults> read_asked_series(Database& database, const std::string& codelet,
                                             const std::vector<std::string>& devices) {
    check_device_words(devices, database);
    std::vector<std::string> codelets;
    const CodeletFinder finder(database);
    if (!codelet.empty()) codelets.push_back(finder.name_of(codelet));
    std::vector<SeriesResults> all = database.read_series(codelets);
    finder.keep_meant(codelet, all);
    std::erase_if(all,
                  [&](const SeriesResults& series) { return !is_wanted(devices, series.record.device); });
    return all;
}

std::string backend_of(const std::string& word) {
    if (const std::string_view own = backend_of_id(word); is_device_id(word) || (!own.empty() && word == own))
        return std::string(own);
    std::vector<std::string> known{std::string(all_cores_id)};
    for (const auto& backend : backends) known.emplace_back(backend.name);
    throw Error("there is no device '{}'; {} (`perfcal devices` lists the ids)", word, suggest(word, known));
}

}  // namespace perfcal
