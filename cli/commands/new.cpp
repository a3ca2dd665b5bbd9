#include "cli/output.h"
#include "core/error.h"
#include "core/json.h"
#include "core/probe.h"
#include "core/text.h"
#include "core/transfer.h"
#include "host/installation.h"
#include "host/whole_file.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view placeholder = "my_codelet";

}  // namespace

ExitStatus run_new(const CommonOptions& common, const std::string& name, const fs::path& folder) {
    if (!is_plain_name(name)) {
        throw Error(
            "'{}' is not a valid name; use letters, digits, _, - and ., and --dir to choose the folder",
            name);
    }
    if (built_in_manifests().contains(name) || is_transfer_name(name) || is_probe_name(name)) {
        throw Error("'{}' is the name of a built-in; choose another", name);
    }
    const fs::path target = folder.empty() ? fs::path(name) : folder;
    std::map<std::string, std::string> files;
    for (const auto& file : fs::directory_iterator(private_folder() / placeholder)) {
        const fs::path path = target / replace_all(file.path().filename(), placeholder, name);
        if (fs::exists(fs::symlink_status(path))) {
            throw Error("{} already exists, and nothing was written; choose another name or --dir",
                        path.string());
        }
        files[path] = replace_all(read_file(file), placeholder, name);
    }
    std::error_code reported_below;
    fs::create_directories(target, reported_below);
    std::vector<std::string> paths;
    try {
        for (const auto& [path, text] : files) {
            write_whole_file(path, text);
            paths.push_back(path);
        }
    } catch (const Error&) {
        for (const auto& path : paths) fs::remove(path, reported_below);  // or a second try would be refused
        throw;
    }

    const std::string manifest = target / (name + ".toml");
    if (common.json) {
        print_json({{"manifest", manifest}, {"files", paths}});
    } else {
        print_line(fmt::format("Wrote {}.\nIt works as it is: `perfcal calibrate {}`", join(paths, ", "),
                               shell_word(manifest)));
    }
    return ExitStatus::ok;
}

}  // namespace perfcal
