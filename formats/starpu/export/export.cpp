#include "formats/starpu/export/export.h"

#include <fmt/chrono.h>

#include "core/text.h"
#include "formats/starpu/export/steps.h"
#include "host/machine.h"
#include "host/whole_file.h"

namespace perfcal::starpu {
namespace {

namespace fs = std::filesystem;

constexpr size_t longest_path = 255;  // StarPU cuts longer ones

/// Where StarPU 1.3 and 1.4 look.
fs::path default_folder() {
    const fs::path home =
        environment("XDG_CACHE_HOME", environment("STARPU_HOME", environment("HOME", "/tmp")));
    return environment("STARPU_PERF_MODEL_DIR", (home / ".starpu" / "sampling").string());
}

std::string host_of(const Options& options) {
    const std::string own = host_name();
    std::string host =
        options.host.empty() ? environment("STARPU_HOSTNAME", own.substr(0, own.find('.'))) : options.host;
    if (!is_plain_name(host)) throw Error("'{}' cannot be a host's name; give another with --host", host);
    return host;
}

bool is_for_this_machine(const Options& options) {
    const std::string own = host_name();
    return environment("PERFCAL_HOST").empty() &&
           (options.host.empty() || options.host == own || options.host == own.substr(0, own.find('.')));
}

/// The new text of each codelet file that has something to gain or to lose, by its path under the root.
std::map<fs::path, std::string> codelet_files(const fs::path& root, const std::string& host,
                                              const std::map<std::string, Revisions>& by_symbol,
                                              const Invocation& invocation) {
    const fs::path codelet_folder = fs::path("codelets") / std::to_string(format_version);
    std::map<fs::path, std::string> files;
    for (const auto& [symbol, revisions] : by_symbol) {
        // StarPU takes a symbol with a dot to name its host already.
        const bool has_dot = symbol.find('.') != std::string::npos;
        const fs::path name = codelet_folder / (has_dot ? symbol : symbol + "." + host);
        const fs::path path = root / name;
        ModelFile file;
        std::string damage;
        try {
            if (std::error_code absent; fs::is_regular_file(path, absent))
                file = parse_model(path.string(), read_file(path));
        } catch (const Error& error) {
            damage = error.what();
        }
        const auto [added, withdrawn] = revise(file, revisions);
        if (added + withdrawn == 0) continue;
        // StarPU would abort on it, so it cannot stay in place.
        if (!damage.empty())
            invocation.warn(damage + "; the file goes to the backup folder, and a new one is written");
        if (withdrawn > 0) {
            invocation.warn(
                fmt::format("{} loses {} at sizes or on devices that are not served; StarPU will calibrate "
                            "those itself, unless it is kept from them",
                            path.string(), counted(withdrawn, "time")));
        }
        files[name] = model_text(file);
    }
    return files;
}

/// StarPU's folder of models. What is replaced in it is first copied to a new folder under backup/.
class ModelFolder {
public:
    ModelFolder(fs::path root, const Invocation& invocation)
        : root_(std::move(root)), invocation_(invocation) {}

    void write(const fs::path& name, const std::string& text) try {
        const fs::path path = root_ / name;
        written.push_back(path);
        if (fs::absolute(path).string().size() > longest_path)
            invocation_.warn(fmt::format("{} is too long a path for StarPU; move the folder", path.string()));
        fs::create_directories(path.parent_path());
        if (fs::exists(path)) {
            if (!fs::is_regular_file(path))
                throw Error("{} is not a plain file; move it away", path.string());
            if (read_file(path) == text) return;
            back_up(name);
        }
        // A link may lead out of the folder, or to another host's file.
        if (fs::is_symlink(path)) fs::remove(path);
        write_whole_file(path, text);
    } catch (const fs::filesystem_error& error) {
        throw Error("{} cannot be written: {}; check --dir", (root_ / name).string(), error.code().message());
    }

    std::vector<std::string> written;
    fs::path backup;  ///< empty until something is replaced

private:
    void back_up(const fs::path& name) {
        const std::string now = fmt::format("{:%Y-%m-%dT%H%M%SZ}", fmt::gmtime(std::time(nullptr)));
        for (int attempt = 1; backup.empty(); ++attempt) {
            const fs::path folder =
                root_ / "backup" / (attempt == 1 ? now : fmt::format("{}-{}", now, attempt));
            if (fs::create_directories(folder)) backup = folder;
        }
        fs::create_directories((backup / name).parent_path());
        fs::copy_file(root_ / name, backup / name);
    }

    fs::path root_;
    const Invocation& invocation_;
};

}  // namespace

Export export_models(const Invocation& invocation, const QueryOptions& query, const Options& options) {
    const Application application = find_application(options.application);
    const fs::path root = options.folder.empty() ? default_folder() : options.folder;
    const std::string host = host_of(options);
    RuntimeModels models(invocation, query);
    const std::vector<Worker> workers = workers_of(models, query.devices, is_for_this_machine(options));
    const auto codelets = codelet_files(root, host, codelet_models(application, workers, models), invocation);
    const fs::path bus_stem = fs::path("bus") / host;
    const auto bus = codelets.empty() ? std::map<std::string, std::string>{}
                                      : bus_models(root / bus_stem, workers, models);

    ModelFolder folder(root, invocation);
    for (const auto& [name, text] : codelets) folder.write(name, text);
    for (const auto& [ending, text] : bus) folder.write(bus_stem.string() + ending, text);
    return {root, host, folder.written, bus.size(), folder.backup, models.gaps};
}

}  // namespace perfcal::starpu
