#include "report/repro_folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/error.h"
#include "core/text.h"
#include "core/units.h"
#include "host/fingerprint.h"
#include "host/whole_file.h"
#include "report/wording.h"
#include "spec/manifest.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

constexpr uintmax_t largest_copied_library = 16 * mib;

bool is_within(const fs::path& path, const fs::path& folder) {
    return !path.lexically_relative(folder).string().starts_with("..");
}

/// A library, and those beside it that it names: it may find them by its own path.
void add_with_neighbours(const fs::path& library, std::set<fs::path>& files) {
    if (fs::file_size(library) > largest_copied_library || !files.insert(library).second) return;
    const std::string bytes = read_file(library);
    for (const auto& entry : fs::directory_iterator(library.parent_path())) {
        const std::string name = entry.path().filename();
        if (name.find(".so") != std::string::npos && entry.is_regular_file() &&
            bytes.find('\0' + name + '\0') != std::string::npos) {
            add_with_neighbours(entry.path(), files);
        }
    }
}

class FolderWriter {
public:
    FolderWriter(fs::path folder, const engine::Reproduction& reproduction)
        : folder_(std::move(folder)), reproduction_(reproduction), record_(reproduction.failed.record) {}

    std::vector<std::string> write() {
        fs::create_directories(folder_);
        if (reproduction_.codelet) write_codelet(*reproduction_.codelet);
        if (const std::string& output = reproduction_.failed.failure.value().output; !output.empty()) {
            write_text("output.txt", output + "\n");
        }
        write_text("run.sh", script());
        fs::permissions(folder_ / "run.sh",
                        fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                        fs::perm_options::add);
        write_text("README.md", readme());
        return files_;
    }

private:
    void write_text(const std::string& name, const std::string& text) {
        write_whole_file(folder_ / name, text);
        files_.push_back(folder_ / name);
    }

    /// Files keep their places relative to each other, so that their includes still work.
    void write_codelet(const Codelet& codelet) {
        const auto variant = std::ranges::find_if(codelet.variants, [&](const Variant& each) {
            return each.name == record_.variant && each.backend == record_.device.backend;
        });
        if (variant == codelet.variants.end()) {
            throw Error("{} no longer has the variant '{}'; restore it", codelet.manifest.string(),
                        record_.variant);
        }
        const Configuration configuration =
            adapted_to(*variant, record_.tuning.at(reproduction_.failed.failed_at));
        options_ =
            configured_program(codelet, *variant, configuration, reproduction_.failed.failed_at).options;

        const std::set<fs::path> files = files_to_copy(codelet, *variant);
        fs::path root = codelet.manifest.parent_path();
        while (!std::ranges::all_of(files, [&](const fs::path& file) { return is_within(file, root); }))
            root = root.parent_path();
        const auto relocate = [&](const fs::path& path) -> std::string {
            const fs::path tidy = path.lexically_normal();
            const bool is_copied =
                std::ranges::any_of(files, [&](const fs::path& file) { return is_within(file, tidy); });
            return is_copied && is_within(tidy, root) ? "src" / tidy.lexically_relative(root) : path;
        };
        for (const auto& file : files) {
            const fs::path copy = folder_ / relocate(file);
            fs::create_directories(copy.parent_path());
            fs::copy_file(file, copy);
            files_.push_back(copy);
        }
        write_text(manifest_name(), write_manifest(codelet, *variant, configuration, relocate));
    }

    std::set<fs::path> files_to_copy(const Codelet& codelet, const Variant& variant) {
        std::vector programs{variant.program};
        for (const auto& [function, role] : host_functions(codelet)) programs.push_back(function->program);
        if (!codelet.reference)
            programs.push_back(
                (codelet.reference_variant ? *codelet.reference_variant : codelet.variants.front()).program);
        const std::vector<fs::path> data = data_files_of(codelet);
        std::set<fs::path> files(data.begin(), data.end());
        for (const auto& program : programs) {
            if (!program.is_prebuilt()) {
                for (const auto& file : files_of(program)) files.insert(tidy_path(file));
            } else if (fs::exists(program.library)) {
                library_folders_.insert(fs::path(program.library).parent_path());
                add_with_neighbours(program.library, files);
            }
        }
        return files;
    }

    std::string manifest_name() const { return record_.codelet.name + ".toml"; }

    std::string script() const {
        std::string text =
            "#!/bin/sh\n# Exits with 1 if the fault shows. PERFCAL and DEVICE name another perfcal and "
            "another device.\n"
            "cd \"$(dirname \"$0\")\" || exit 2\n";
        if (!library_folders_.empty()) {
            text += fmt::format(
                "# For libraries that were too large to copy.\n"
                "export LD_LIBRARY_PATH=\"${{LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}}\"{}\n",
                shell_word(join({library_folders_.begin(), library_folders_.end()}, ":")));
        }
        const SeriesResults& failed = reproduction_.failed;
        const std::string device = reproduction_.device.value_or(record_.device.id);
        text += fmt::format(
            "[ -n \"$PERFCAL\" ] || PERFCAL=$(command -v perfcal) || PERFCAL={}\n[ -n \"$DEVICE\" ] || "
            "DEVICE={}\n",
            shell_word(fs::read_symlink("/proc/self/exe").string()), shell_word(device));
        return text + fmt::format(
                          "exec \"$PERFCAL\" qualify {} --device \"$DEVICE\" --seed {} --timeout {:g}s{} "
                          "--processes 2 --soak {} "
                          "--db repro.db --at {} \"$@\"\n",
                          shell_word(reproduction_.codelet ? "./" + manifest_name() : record_.codelet.name),
                          failed.failed_seed, reproduction_.run.record.timeout_s,
                          record_.loaded ? " --loaded" : "",
                          reproduction_.is_confirmed && !reproduction_.is_rare ? "1s" : "1m",
                          record_.codelet.describe(failed.failed_at));
    }

    std::string readme() const {
        const SeriesResults& failed = reproduction_.failed;
        const DeviceIdentity& device = record_.device;
        std::vector<std::string> fault{describe_failure(failed)};
        std::ranges::copy(failure_notes(failed), std::back_inserter(fault));
        fault.push_back(fmt::format("first seen at {}, on {} UTC; seed {}",
                                    record_.codelet.describe(reproduction_.first_seen_at),
                                    short_date(reproduction_.run), failed.failed_seed));
        if (!options_.empty()) fault.push_back("compiler options: " + join(options_, " "));

        std::vector<std::string> stack{"device: " + device.name, "driver: " + device.driver,
                                       "perfcal: " + reproduction_.run.record.version};
        Properties all = reproduction_.run.record.system;
        for (const auto* more : {&device.hardware, &device.software, &device.files, &record_.libraries})
            all.insert(more->begin(), more->end());
        for (const auto& [name, value] : all) {
            if (!value.empty()) stack.push_back(fmt::format("{}: {}", name, value));
        }
        if (const std::string mismatch = driver_mismatch(device); !mismatch.empty())
            stack.push_back(mismatch);

        // Indented, so that nothing in them is read as markup.
        const auto block = [](const std::vector<std::string>& lines) {
            return "    " + replace_all(printable(join(lines, "\n")), "\n", "\n    ");
        };
        return fmt::format(
            "# A fault in {}\n\n{}\n\n{}\n\n## To see it\n\n    ./run.sh\n\n"
            "It needs perfcal, which makes the inputs from the seed, runs the code, and checks every "
            "result.\n\n## The stack\n\n{}\n",
            record_.codelet.name, block(fault),
            reproduction_.is_confirmed ? "This is the smallest failing size that was found."
                                       : "It did not show again when this folder was written.",
            block(stack));
    }

    fs::path folder_;
    const engine::Reproduction& reproduction_;
    const SeriesRecord& record_;
    std::vector<std::string> options_;
    std::set<std::string> library_folders_;
    std::vector<std::string> files_;
};

}  // namespace

std::vector<std::string> write_repro_folder(const fs::path& folder,
                                            const engine::Reproduction& reproduction) {
    return FolderWriter(folder, reproduction).write();
}

}  // namespace perfcal
