#include "serve/query/learnt.h"

#include "core/text.h"
#include "host/system.h"

namespace perfcal {
namespace {

constexpr std::string_view description_start = "StarPU's symbol ";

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
        const int64_t id = model->newest_series().id;
        if (id < newest || !descriptions.contains(codelet.description)) continue;
        const auto size = size_with_bytes(codelet, bytes);
        if (!size) continue;
        newest = id;
        task.codelet = codelet.name;
        task.variants.clear();
        task.size_names = codelet.size_names();
        task.sizes = {Expression(std::to_string(*size), {}, Arithmetic::integer)};
    }
    return newest > 0;
}

/// Returns whether every task has one.
bool take_learnt_codelets(Application& application, int64_t tile, const std::string& machine,
                          const std::vector<const DeviceModel*>& models) {
    return std::ranges::all_of(application.tasks, [&](Application::Task& task) {
        const auto other = std::ranges::find_if(application.tasks, [&](const Application::Task& each) {
            return std::ranges::count(each.symbols, task.runs_as) != 0;
        });
        return take_learnt_codelet(task, task, tile, machine, models) ||
               (other != application.tasks.end() && take_learnt_codelet(task, *other, tile, machine, models));
    });
}

}  // namespace

std::string kind_of_machine() {
    std::vector<std::string> parts{processor_model()};
    std::ranges::copy(nvidia_gpu_models(), std::back_inserter(parts));
    return join(parts, " and ");
}

std::string learnt_description(const std::string& symbol, const std::string& machine) {
    return fmt::format("{}{}, on {}", description_start, symbol, machine);
}

std::map<int64_t, Application> with_learnt_codelets(const Application& application,
                                                    const std::vector<int64_t>& tiles,
                                                    const Catalogue& catalogue) {
    const std::vector<const DeviceModel*> models = catalogue.models();
    const std::string machine = kind_of_machine();
    const auto named = std::ranges::count_if(application.tasks, [&](const Application::Task& task) {
        return std::ranges::any_of(models, [&](const DeviceModel* model) {
            return model->codelet().name == task.codelet &&
                   model->codelet().description.starts_with(description_start);
        });
    });
    std::map<int64_t, Application> by_tile;
    for (const int64_t tile : tiles) {
        Application own = application;
        // A mapping that names a learnt codelet means the codelets that it names.
        if (named > 0 ? named == std::ssize(own.tasks) : take_learnt_codelets(own, tile, machine, models))
            by_tile.emplace(tile, std::move(own));
    }
    return by_tile;
}

}  // namespace perfcal
