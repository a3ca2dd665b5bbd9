#include "cli/measuring.h"
#include "core/json.h"
#include "report/repro_folder.h"

namespace perfcal {

ExitStatus run_repro(const CommonOptions& common, const CalibrateOptions& measuring,
                     const ReproOptions& options) {
    namespace fs = std::filesystem;
    Measuring measurer(common, measuring);
    engine::Reproduction reproduction =
        engine::find_failure(options.words, measuring.devices, options.variant, common);
    const SeriesRecord& record = reproduction.failed.record;
    const fs::path folder =
        !options.folder.empty()
            ? options.folder
            : fs::path(fmt::format("repro-{}-{}-{}", record.codelet.name, record.variant, record.device.id));
    if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
        throw Error("{} exists, and was left untouched; remove it, or choose another with --dir",
                    folder.string());
    }
    engine::reproduce(reproduction, measuring.budget_s, measurer.context);
    const auto files = write_repro_folder(folder, reproduction);
    const std::string command =
        shell_word((folder.is_absolute() ? folder / "run.sh" : "." / folder / "run.sh").string());
    if (common.json) {
        Json object = outcome_json(reproduction.failed);
        object.update({{"seed", reproduction.failed.failed_seed},
                       {"run", reproduction.run.id},
                       {"reproduced", reproduction.is_confirmed},
                       {"folder", folder.string()},
                       {"files", files},
                       {"command", command}});
        print_json(object);
    } else {
        print_line(fmt::format("{}\nWrote {}; to see the fault, run {}",
                               describe_failure(reproduction.failed), folder.string(), command));
    }
    if (reproduction.is_confirmed) return ExitStatus::ok;
    warn(reproduction.device ? "the fault did not show again; the folder describes it as it was first seen"
                             : "the device is not here, so the fault was not tried again");
    return ExitStatus::incomplete;
}

}  // namespace perfcal
