#include "formats/starpu/export/export.h"

#include "core/text.h"
#include "formats/starpu/export/steps.h"
#include "formats/starpu/model_folder.h"
#include "host/machine.h"

namespace perfcal::starpu {
namespace {

bool is_for_this_machine(const Options& options) {
    return environment("PERFCAL_HOST").empty() &&
           (options.host.empty() || options.host == host_name() || options.host == short_host_name());
}

}  // namespace

Export export_models(const Invocation& invocation, const QueryOptions& query, const Options& options) {
    const Application application = find_application(options.application);
    ModelFolder folder(options.folder, options.host, invocation);
    RuntimeModels models(invocation, query);
    const std::vector<Worker> workers = workers_of(models, query.devices, is_for_this_machine(options));
    const auto codelets = folder.revised(codelet_models(application, workers, models));
    const auto bus =
        codelets.empty() ? Properties{} : bus_models(folder.root / folder.bus_stem(), workers, models);

    for (const auto& file : codelets) folder.write(file);
    for (const auto& [ending, text] : bus) folder.write(folder.bus_stem() + ending, text);
    return {folder.root, folder.host, folder.written, bus.size(), folder.backup, models.gaps};
}

}  // namespace perfcal::starpu
