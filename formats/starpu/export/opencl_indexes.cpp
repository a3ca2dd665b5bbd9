#include "bench/supervisor/discovery.h"
#include "core/text.h"
#include "formats/starpu/export/steps.h"
#include "host/installation.h"
#include "models/comparison/devices.h"
#include "sched/placement/platform.h"

namespace perfcal::starpu {
namespace {

/// Each device of a machine, in its loader's order, under the id that the database has it by, if any.
using LoaderOrder = std::vector<DeviceIdentity>;

/// As this environment's loader lists them.
std::vector<DeviceIdentity> present_opencl_devices() {
    const auto executable = worker_executable(private_folder(), "opencl");
    if (!std::filesystem::exists(executable)) return {};
    WorkerProcess lister(executable);
    lister.send(ListRequest{});
    const Answer answer = lister.wait({}, {});
    std::vector<DeviceIdentity> devices;
    if (const auto* inventory = std::get_if<Inventory>(&answer)) {
        for (const auto& device : inventory->devices)
            devices.emplace_back(device.identity).backend = "opencl";
    }
    return devices;
}

/// The database's OpenCL devices, by what is known of them.
struct StoredDevices {
    StoredDevices(const std::vector<Worker>& workers, const Catalogue& catalogue) {
        for (const auto& worker : workers) {
            if (worker.type == WorkerType::opencl) unserved.insert(worker.id);
        }
        for (const auto* model : catalogue.devices()) {
            if (unserved.erase(model->device().id) == 0) continue;
            is_imported(model->device()) ? void(imported.insert(model->device().id))
                                         : measured.push_back(model->device());
        }
    }

    std::vector<DeviceIdentity> measured;
    std::set<std::string> imported;
    std::set<std::string> unserved;  ///< with no model, so that only the id is known
};

/// Nothing if this machine says nothing of the one that the files are for.
std::optional<LoaderOrder> order_here(const StoredDevices& stored, bool is_for_this_machine) {
    LoaderOrder order = present_opencl_devices();
    const auto matches = match_present_devices(order, stored.measured);
    const bool has_all =
        std::ssize(order) - std::ranges::count(matches, nullptr) == std::ssize(stored.measured);
    if (order.empty() || (!is_for_this_machine && !has_all)) return std::nullopt;
    for (size_t i = 0; i < order.size(); ++i) {
        if (matches[i] != nullptr) {
            order[i].id = matches[i]->id;
        } else if (!stored.unserved.contains(order[i].id)) {
            order[i].id.clear();
        }
    }
    // StarPU's own platform offers its workers to other programs.
    std::erase_if(order, [](const DeviceIdentity& each) { return each.driver.starts_with("SOCL Platform"); });
    return order;
}

/// This holds for the devices of one driver.
LoaderOrder order_of_ids(const StoredDevices& stored, const std::vector<Worker>& workers) {
    LoaderOrder order;
    for (const auto& worker : workers) {
        if (worker.type != WorkerType::opencl || stored.imported.contains(worker.id)) continue;
        const auto measured = std::ranges::find(stored.measured, worker.id, &DeviceIdentity::id);
        order.resize(static_cast<size_t>(worker.index));
        order.push_back(measured != stored.measured.end() ? *measured : DeviceIdentity{worker.id});
    }
    return order;
}

bool is_switched_on(const char* variable) {
    return parse_plain(environment(variable)).value_or(0) > 0;
}

/// Removes those that StarPU passes over, and gives why for each. If that is all, they stay for when it is
/// told to see them, and this gives nothing.
std::optional<std::map<std::string, std::string>> remove_unseen(
    LoaderOrder& order, bool has_others, const std::vector<std::string>& device_words) {
    const bool only_processors = is_switched_on("STARPU_OPENCL_ONLY_ON_CPUS");
    const bool sees_processors =
        only_processors || is_switched_on("STARPU_OPENCL_ON_CPUS") ||
        std::ranges::any_of(order, [&](const DeviceIdentity& each) {
            return runs_on_host(each) && std::ranges::count(device_words, each.id) != 0;
        });
    if (!sees_processors && !has_others && std::ranges::all_of(order, runs_on_host)) return std::nullopt;
    std::map<std::string, std::string> reasons;
    std::erase_if(order, [&](const DeviceIdentity& each) {
        if (runs_on_host(each) ? sees_processors : !only_processors) return false;
        reasons[each.id] = only_processors ? "STARPU_OPENCL_ONLY_ON_CPUS is set"
                                           : "it is the processor; to keep it, set STARPU_OPENCL_ON_CPUS=1";
        return true;
    });
    return reasons;
}

bool has_several_drivers(const LoaderOrder& order) {
    std::set<std::string> drivers;
    for (const auto& device : order) drivers.insert(device.driver);
    drivers.erase("");
    return drivers.size() > 1;
}

/// Where a measured device is not at its id's number, entries may lie under an index that is now another's. A
/// device that was never measured then needs a worker too, named by its back end alone.
void mark_moved_indexes(std::vector<Worker>& workers, const LoaderOrder& order, const StoredDevices& stored,
                        const std::vector<std::string>& device_words) {
    const auto is_in_place = [&](const DeviceIdentity& device) {
        const auto found = std::ranges::find(order, device.id, &DeviceIdentity::id);
        return found == order.end() || device.id == fmt::format("opencl{}", found - order.begin());
    };
    if (std::ranges::all_of(stored.measured, is_in_place)) return;
    for (int index = 0; index < std::ssize(order); ++index) {
        const auto is_there = [&](const Worker& each) {
            return each.type == WorkerType::opencl && each.index == index;
        };
        if (std::ranges::none_of(workers, is_there)) {
            workers.push_back({"opencl", WorkerType::opencl, index, workers.back().is_seen,
                               is_wanted(device_words, {"opencl", "opencl"})});
        }
        std::ranges::find_if(workers, is_there)->may_hold_others = true;
    }
}

}  // namespace

void renumber_opencl(std::vector<Worker>& workers, const RuntimeModels& models,
                     const std::vector<std::string>& device_words, bool is_for_this_machine) {
    const StoredDevices stored(workers, models.catalogue());
    if (stored.measured.empty() && stored.unserved.empty()) return;
    const std::optional<LoaderOrder> here = order_here(stored, is_for_this_machine);
    LoaderOrder order = here ? *here : order_of_ids(stored, workers);
    const auto unseen = remove_unseen(order, !stored.imported.empty(), device_words);
    if (!here && has_several_drivers(order)) order.clear();

    // Gives why it has no index, if it has none.
    const auto renumber = [&](Worker& worker) -> std::string {
        if (stored.imported.contains(worker.id)) {
            const bool is_taken = worker.index < std::ssize(order) && !order[worker.index].id.empty();
            return is_taken ? "it is imported, and StarPU gives its number to a measured device" : "";
        }
        if (unseen && unseen->contains(worker.id)) return unseen->at(worker.id);
        const auto found = std::ranges::find(order, worker.id, &DeviceIdentity::id);
        if (found == order.end()) {
            return here ? "OpenCL does not offer that device now; see `perfcal devices`"
                        : "only its own machine knows StarPU's order of several drivers; export there";
        }
        worker.index = static_cast<int>(found - order.begin());
        worker.name = found->name;
        worker.is_seen = unseen.has_value();
        return "";
    };
    std::vector<Worker> kept;
    for (Worker worker : workers) {
        const std::string reason = worker.type == WorkerType::opencl ? renumber(worker) : "";
        if (reason.empty()) {
            kept.push_back(std::move(worker));
        } else if (worker.is_wanted) {
            models.invocation.warn(fmt::format("{} is left out: {}", worker.id, reason));
        }
    }
    workers = std::move(kept);
    mark_moved_indexes(workers, order, stored, device_words);
}

}  // namespace perfcal::starpu
