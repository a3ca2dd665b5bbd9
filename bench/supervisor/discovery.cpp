#include "bench/supervisor/discovery.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "bench/supervisor/host_compiler.h"
#include "bench/supervisor/worker.h"
#include "core/backend.h"
#include "host/machine.h"

namespace perfcal {
namespace {

void add_answer(Inventory& all, const std::string& backend, Answer answer) {
    if (const auto* failure = std::get_if<Failure>(&answer)) {
        const bool is_loader = failure->output.find("loading shared libraries") != std::string::npos;
        all.unavailable.push_back(
            {backend,
             (is_loader ? "a library that it needs is missing: "
                        : "its worker failed while listing devices: ") +
                 failure->cause,
             is_loader ? "install that library or add its folder to LD_LIBRARY_PATH"
                       : "the driver is at fault: check it with the vendor's tools, and reinstall it",
             !is_loader});
        return;
    }
    auto& found = std::get<Inventory>(answer);
    if (backend == host_backend) all.topology = found.topology;
    std::ranges::sort(found.devices, {}, &DeviceInfo::ordinal);
    for (auto& device : found.devices) {
        device.identity.backend = backend;
        device.identity.software["os_kernel"] = os_kernel();
        if (backend == host_backend) {
            record_host_compiler(device.identity);
            device.capacity.total = physical_memory();
        }
        all.devices.push_back(std::move(device));
    }
    all.unavailable.insert(all.unavailable.end(), found.unavailable.begin(), found.unavailable.end());
}

}  // namespace

std::filesystem::path worker_executable(const std::filesystem::path& folder, std::string_view backend) {
    return folder / fmt::format("perfcal-worker-{}", backend);
}

Inventory discover(const std::filesystem::path& folder, const std::set<std::string>& only, const Tick& tick,
                   SpareWorkers* spares) {
    const ActivityTimer timer(Activity::finding_devices);
    Inventory all;
    std::list<std::pair<std::string, std::unique_ptr<Worker>>> asked;
    for (const auto& backend : backends) {
        const std::string name(backend.name);
        if (!only.empty() && !only.contains(name) && name != host_backend) continue;
        if (const auto executable = worker_executable(folder, name); std::filesystem::exists(executable)) {
            asked.emplace_back(name, std::make_unique<WorkerProcess>(executable)).second->send(ListRequest{});
        } else {
            all.unavailable.push_back({name, "this build of perfcal does not include it",
                                       fmt::format("install {}, then build again", backend.built_with)});
        }
    }
    for (auto& [name, worker] : asked) {
        add_answer(all, name, worker->wait({}, tick));
        if (spares != nullptr) spares->emplace(name, std::move(worker));
    }
    return all;
}

}  // namespace perfcal
