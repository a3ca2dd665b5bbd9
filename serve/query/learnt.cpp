#include "serve/query/learnt.h"

#include "core/text.h"
#include "host/system.h"

namespace perfcal {
namespace {

/// The value of its one size at which its buffers have that many bytes. The size need not be the tile.
std::optional<int64_t> size_with_bytes(const CodeletInfo& codelet, double bytes) {
    if (codelet.sizes.size() != 1) return std::nullopt;
    int64_t size = 0;  // the largest with fewer
    for (int64_t step = int64_t{1} << 32; step > 0; step /= 2)
        size += codelet.bytes_at({size + step}) < bytes ? step : 0;
    return codelet.bytes_at({size + 1}) == bytes ? std::optional(size + 1) : std::nullopt;
}

/// Gives it the newest that fits, and returns whether there is one.
bool take_learnt_codelet(Application::Task& task, const Application::Task& like, int64_t tile,
                         const std::string& machine, const std::vector<const DeviceModel*>& models) {
    double bytes = 0;
    for (const auto& buffer : like.buffers)
        bytes += static_cast<double>(like.bytes_of(buffer, std::array{static_cast<double>(tile)}));
    std::set<std::string> descriptions;
    for (const auto& symbol : like.symbols) descriptions.insert(learnt_description(symbol, machine));
    int64_t newest = 0;
    for (const auto* model : models) {
        const CodeletInfo& codelet = model->codelet();
        const int64_t id = model->variants.front().pool.series.front()->id;
        if (id < newest || !descriptions.contains(codelet.description)) continue;
        const auto size = size_with_bytes(codelet, bytes);
        if (!size) continue;
        newest = id;
        task.codelet = codelet.name;
        task.size_names = codelet.size_names();
        task.sizes = {Expression(std::to_string(*size), {}, Arithmetic::integer)};
    }
    return newest > 0;
}

}  // namespace

std::string kind_of_machine() {
    std::vector<std::string> parts{processor_model()};
    std::ranges::copy(nvidia_gpu_models(), std::back_inserter(parts));
    return join(parts, " and ");
}

std::string learnt_description(const std::string& symbol, const std::string& machine) {
    return fmt::format("StarPU's symbol {}, on {}", symbol, machine);
}

std::optional<Application> with_learnt_codelets(Application application, int64_t tile,
                                                const Catalogue& catalogue) {
    const std::vector<const DeviceModel*> models = catalogue.models();
    const std::string machine = kind_of_machine();
    for (auto& task : application.tasks) {
        // A mapping that names a learnt codelet means that one.
        const auto is_named = [&](const DeviceModel* model) {
            return model->is_imported() && model->codelet().name == task.codelet;
        };
        if (std::ranges::any_of(models, is_named)) return std::nullopt;
        if (take_learnt_codelet(task, task, tile, machine, models)) continue;
        const auto other = std::ranges::find_if(application.tasks, [&](const Application::Task& each) {
            return std::ranges::count(each.symbols, task.runs_as) != 0;
        });
        if (other == application.tasks.end() || !take_learnt_codelet(task, *other, tile, machine, models))
            return std::nullopt;
    }
    return application;
}

}  // namespace perfcal
