#include "formats/starpu/model_folder.h"

#include <fmt/chrono.h>

#include "formats/starpu/exported_entries.h"
#include "host/machine.h"
#include "host/whole_file.h"

namespace perfcal::starpu {
namespace {

namespace fs = std::filesystem;

constexpr size_t longest_path = 255;  // StarPU cuts longer ones

const fs::path codelet_folder = fs::path("codelets") / std::to_string(format_version);

/// Where StarPU 1.3 and 1.4 look.
fs::path default_folder() {
    const fs::path home =
        environment("XDG_CACHE_HOME", environment("STARPU_HOME", environment("HOME", "/tmp")));
    return environment("STARPU_PERF_MODEL_DIR", (home / ".starpu" / "sampling").string());
}

std::string host_or_default(const std::string& named) {
    std::string host = named.empty() ? environment("STARPU_HOSTNAME", short_host_name()) : named;
    if (!is_plain_name(host)) throw Error("'{}' cannot be a host's name; give another with --host", host);
    return host;
}

/// None if the folder is missing.
std::set<std::string> files_in(const fs::path& folder) {
    std::set<std::string> names;
    std::error_code absent;
    for (const auto& file : fs::directory_iterator(folder, absent)) {
        if (file.is_regular_file(absent)) names.insert(file.path().filename());
    }
    return names;
}

SymbolHistory history_of(const ModelFile& file, const ExportedEntries& exported) {
    SymbolHistory history;
    for (const auto& combination : file) {
        if (const auto arch = combination.arch(0)) history.devices.insert(*arch);
        history.has_other_workers |= !combination.arch(0);
        for (const auto& each : combination.implementations)
            history.is_multiple_regression |= each.coefficients != Implementation{}.coefficients;
    }
    for (const auto& [key, line] : lines_of(file)) {
        if (exported.contains(key)) {
            ++history.exported;
        } else {
            history.entries.push_back({key.first, key.second, line.size, line.mean_us, line.samples});
        }
    }
    return history;
}

void keep_calibrated(Revisions& revisions, const ModelFile& file, const ExportedEntries& exported) {
    for (const auto& [key, line] : lines_of(file)) {
        const auto& [arch, footprint] = key;
        const auto found = revisions.find({arch.type, arch.index});
        if (line.samples >= trusted_samples && !exported.contains(key) && found != revisions.end() &&
            arch.implementation < found->second.size()) {
            found->second[arch.implementation].predictions.unwritten.insert(footprint);
        }
    }
}

}  // namespace

std::string short_host_name() {
    const std::string name = host_name();
    return name.substr(0, name.find('.'));
}

ModelFolder::ModelFolder(const fs::path& own_root, const std::string& own_host, const Invocation& invocation)
    : root(own_root.empty() ? default_folder() : own_root),
      host(host_or_default(own_host)),
      invocation_(invocation) {}

fs::path ModelFolder::file_of(const std::string& symbol) const {
    // StarPU takes a symbol with a dot to name its host already.
    return codelet_folder / (symbol.find('.') != std::string::npos ? symbol : symbol + "." + host);
}

Properties ModelFolder::read_bus() const {
    Properties files;
    for (const auto& name : files_in(root / "bus")) {
        if (name.starts_with(host + ".")) files[name.substr(host.size())] = read_file(root / "bus" / name);
    }
    return files;
}

std::set<std::string> ModelFolder::hosts() const {
    std::set<std::string> found;
    for (const auto& name : files_in(root / codelet_folder)) found.insert(name.substr(name.rfind('.') + 1));
    return found;
}

std::map<std::string, SymbolHistory> ModelFolder::read_history() const {
    const std::set<std::string> names = files_in(root / codelet_folder);
    const std::set<std::string> bus_names = files_in(root / "bus");
    // "k.v2" is a symbol with a dot, or the symbol k of the host v2.
    const bool is_known_here = bus_names.contains(host + ".config") || hosts().contains(host);
    std::map<std::string, SymbolHistory> all;
    for (const auto& name : names) {
        const std::string stem = fs::path(name).stem();
        const std::string ending = name.substr(std::min(name.size(), stem.size() + 1));
        const bool is_dotted = is_known_here && !ending.empty() && !bus_names.contains(ending + ".config") &&
                               !names.contains(fmt::format("{}.{}", stem, host));
        const std::string symbol = file_of(stem).filename() == name ? stem : is_dotted ? name : "";
        if (symbol.empty()) continue;
        const fs::path path = root / codelet_folder / name;
        try {
            const ModelFile file = parse_model(path.string(), read_file(path));
            all[symbol] = history_of(file, exported_entries(file, read_file(root / lists_folder / name)));
        } catch (const Error& error) {
            throw Error("{}; mend or remove the file", error.what());
        }
    }
    return all;
}

std::vector<ModelFolder::RevisedFile> ModelFolder::revised(const std::map<std::string, Revisions>& by_symbol,
                                                           Calibrated calibrated) const {
    std::vector<RevisedFile> files;
    for (auto [symbol, revisions] : by_symbol) {
        const fs::path path = root / file_of(symbol);
        ModelFile file;
        std::string damage;
        try {
            if (std::error_code absent; fs::is_regular_file(path, absent))
                file = parse_model(path.string(), read_file(path));
        } catch (const Error& error) {
            damage = error.what();
        }
        std::optional<std::string> list;
        if (std::error_code absent; fs::exists(root / lists_folder / path.filename(), absent))
            list = read_file(root / lists_folder / path.filename());
        const ExportedEntries earlier = exported_entries(file, list.value_or(""));
        const std::set<EntryKey> unattributed = unattributed_entries(file, list);
        // StarPU can calibrate a lost entry again, but would trust a prediction that stayed.
        std::set<EntryKey> withdrawable = earlier;
        withdrawable.insert(unattributed.begin(), unattributed.end());
        if (calibrated == Calibrated::kept) keep_calibrated(revisions, file, earlier);
        const auto [added, withdrawn] = revise(file, revisions, withdrawable);
        if (added + withdrawn == 0) continue;
        // StarPU would abort on it, so it cannot stay in place.
        if (!damage.empty())
            invocation_.warn(damage + "; the file goes to the backup folder, and a new one is written");
        if (withdrawn > 0) {
            invocation_.warn(
                fmt::format("{} loses {} at sizes or on devices that are not served; StarPU will calibrate "
                            "those itself, unless it is kept from them",
                            path.string(), counted(withdrawn, "time")));
        }
        files.push_back({path.filename(), model_text(file), list_of_exported(file, earlier, unattributed)});
    }
    return files;
}

void ModelFolder::write(const RevisedFile& file) {
    write(codelet_folder / file.name, file.text);
    write(lists_folder / file.name, file.exported);
    written.pop_back();  // it is not for StarPU
}

void ModelFolder::write(const fs::path& name, const std::string& text) try {
    const fs::path path = root / name;
    written.push_back(path);
    if (fs::absolute(path).string().size() > longest_path)
        invocation_.warn(fmt::format("{} is too long a path for StarPU; move the folder", path.string()));
    fs::create_directories(path.parent_path());
    if (fs::exists(path)) {
        if (!fs::is_regular_file(path)) throw Error("{} is not a plain file; move it away", path.string());
        if (read_file(path) == text) return;
        back_up(name);
    }
    // A link may lead out of the folder, or to another host's file.
    if (fs::is_symlink(path)) fs::remove(path);
    write_whole_file(path, text);
} catch (const fs::filesystem_error& error) {
    throw Error("{} cannot be written: {}; check --dir", (root / name).string(), error.code().message());
}

void ModelFolder::back_up(const fs::path& name) {
    const std::string now = fmt::format("{:%Y-%m-%dT%H%M%SZ}", fmt::gmtime(std::time(nullptr)));
    for (int attempt = 1; backup.empty(); ++attempt) {
        const fs::path folder = root / "backup" / (attempt == 1 ? now : fmt::format("{}-{}", now, attempt));
        if (fs::create_directories(folder)) backup = folder;
    }
    fs::create_directories((backup / name).parent_path());
    fs::copy_file(root / name, backup / name);
}

}  // namespace perfcal::starpu
