#include <fmt/chrono.h>

#include "cli/output_file.h"
#include "cli/starpu/bus_models.h"
#include "cli/starpu/codelet_models.h"
#include "core/json.h"
#include "core/machine.h"
#include "core/text.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

constexpr size_t longest_path = 255;  // StarPU cuts longer ones

/// Where StarPU 1.3 and 1.4 look.
fs::path default_folder() {
    const fs::path home =
        environment("XDG_CACHE_HOME", environment("STARPU_HOME", environment("HOME", "/tmp")));
    return environment("STARPU_PERF_MODEL_DIR", (home / ".starpu" / "sampling").string());
}

std::string host_of(const StarpuOptions& options) {
    const std::string own = host_name();
    std::string host =
        options.host.empty() ? environment("STARPU_HOSTNAME", own.substr(0, own.find('.'))) : options.host;
    if (!is_plain_name(host)) throw Error("'{}' cannot be a host's name; give another with --host", host);
    return host;
}

bool is_for_this_machine(const StarpuOptions& options) {
    const std::string own = host_name();
    return environment("PERFCAL_HOST").empty() &&
           (options.host.empty() || options.host == own || options.host == own.substr(0, own.find('.')));
}

/// The new text of each codelet file that has something to gain or to lose, by its path under the root.
std::map<fs::path, std::string> codelet_files(const fs::path& root, const std::string& host,
                                              const std::map<std::string, starpu::Revisions>& by_symbol) {
    const fs::path codelet_folder = fs::path("codelets") / std::to_string(starpu::format_version);
    std::map<fs::path, std::string> files;
    for (const auto& [symbol, revisions] : by_symbol) {
        // StarPU takes a symbol with a dot to name its host already.
        const bool has_dot = symbol.find('.') != std::string::npos;
        const fs::path name = codelet_folder / (has_dot ? symbol : symbol + "." + host);
        const fs::path path = root / name;
        starpu::ModelFile file;
        std::string damage;
        try {
            if (std::error_code absent; fs::is_regular_file(path, absent))
                file = starpu::parse_model(path.string(), read_file(path));
        } catch (const Error& error) {
            damage = error.what();
        }
        const auto [added, withdrawn] = starpu::revise(file, revisions);
        if (added + withdrawn == 0) continue;
        // StarPU would abort on it, so it cannot stay in place.
        if (!damage.empty()) warn(damage + "; the file goes to the backup folder, and a new one is written");
        if (withdrawn > 0) {
            warn(
                fmt::format("{} loses {} at sizes or on devices that are not served; StarPU will calibrate "
                            "those itself, unless it is kept from them",
                            path.string(), counted(withdrawn, "time")));
        }
        files[name] = starpu::model_text(file);
    }
    return files;
}

/// StarPU's folder of models. What is replaced in it is first copied to a new folder under backup/.
class ModelFolder {
public:
    explicit ModelFolder(fs::path root) : root_(std::move(root)) {}

    void write(const fs::path& name, const std::string& text) try {
        const fs::path path = root_ / name;
        written.push_back(path);
        if (fs::absolute(path).string().size() > longest_path)
            warn(fmt::format("{} is too long a path for StarPU; move the folder", path.string()));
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
};

}  // namespace

ExitStatus run_export_starpu(const CommonOptions& common, const QueryOptions& query,
                             const StarpuOptions& options) {
    const Application application = find_application(options.application);
    const fs::path root = options.folder.empty() ? default_folder() : options.folder;
    const std::string host = host_of(options);
    RuntimeModels models(common, query);
    const std::vector<starpu::Worker> workers =
        starpu::workers_of(models, query.devices, is_for_this_machine(options));
    const auto codelets = codelet_files(root, host, starpu::codelet_models(application, workers, models));
    const fs::path bus_stem = fs::path("bus") / host;
    const auto bus = codelets.empty() ? std::map<std::string, std::string>{}
                                      : starpu::bus_models(root / bus_stem, workers, models);

    ModelFolder folder(root);
    for (const auto& [name, text] : codelets) folder.write(name, text);
    for (const auto& [ending, text] : bus) folder.write(bus_stem.string() + ending, text);

    if (!common.json && !folder.written.empty()) {
        print_line(fmt::format("Wrote {} codelet files and {} bus files for the host {}.", codelets.size(),
                               bus.size(), host));
        if (!folder.backup.empty())
            print_line(fmt::format("The files as they were are in {}.", folder.backup.string()));
        print_line(fmt::format("Run the application with STARPU_SCHED=dmdas STARPU_PERF_MODEL_DIR={}",
                               shell_word(fs::absolute(root).string())));
    }
    return models.gaps.finish({{"files", folder.written},
                               {"backup", folder.backup.empty() ? Json() : Json(folder.backup.string())}});
}

}  // namespace perfcal
