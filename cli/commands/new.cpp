#include <algorithm>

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

std::map<std::string, std::string> example_files(const std::string& name, const fs::path& target) {
    std::map<std::string, std::string> files;
    for (const auto& file : fs::directory_iterator(private_folder() / placeholder))
        files[target / replace_all(file.path().filename(), placeholder, name)] =
            replace_all(read_file(file), placeholder, name);
    return files;
}

std::string next_step(const ManifestDraft& draft, const std::string& manifest) {
    const std::string command = fmt::format("`perfcal calibrate {}`", shell_word(manifest));
    std::string text;
    if (!draft.unknown.empty()) text += fmt::format("Fill in each \"?\": {}.\n", join(draft.unknown, ", "));
    if (std::ranges::any_of(draft.unknown,
                            [](const std::string& each) { return each.starts_with("the type"); }))
        text +=
            "If a header or a macro gives such a type, start again with --option=-IFOLDER or "
            "--option=-DNAME.\n";
    if (!draft.guessed.empty())
        text += fmt::format("Check what is guessed: {}.\n", join(draft.guessed, ", "));
    return text + (text.empty() ? "It works as it is: " : "Then: ") + command;
}

}  // namespace

ExitStatus run_new(const CommonOptions& common, const NewOptions& options) {
    const std::string& name = options.name;
    if (!is_plain_name(name)) {
        throw Error(
            "'{}' is not a valid name; use letters, digits, _, - and ., and --dir to choose the folder",
            name);
    }
    if (built_in_manifests().contains(name) || is_transfer_name(name) || is_probe_name(name)) {
        throw Error("'{}' is the name of a built-in; choose another", name);
    }
    const fs::path target = options.folder.empty() ? fs::path(name) : options.folder;
    const std::string manifest = target / (name + ".toml");
    const ManifestDraft draft = options.source.empty() ? ManifestDraft{} : draft_manifest(options, target);
    const auto files = options.source.empty() ? example_files(name, target)
                                              : std::map<std::string, std::string>{{manifest, draft.text}};
    for (const auto& [path, text] : files) {
        if (fs::exists(fs::symlink_status(path)))
            throw Error("{} already exists, and nothing was written; choose another name or --dir", path);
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

    if (common.json) {
        print_json({{"manifest", manifest},
                    {"files", paths},
                    {"unknown", draft.unknown},
                    {"guessed", draft.guessed}});
    } else {
        print_line(fmt::format("Wrote {}.\n{}", join(paths, ", "), next_step(draft, manifest)));
    }
    return ExitStatus::ok;
}

}  // namespace perfcal
