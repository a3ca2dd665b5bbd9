#include "core/text.h"
#include "core/units.h"
#include "formats/starpu/bus_files.h"
#include "formats/starpu/export/steps.h"
#include "sched/placement/platform.h"

namespace perfcal::starpu {
namespace {

constexpr int64_t bandwidth_bytes = 32 * mib;  // as StarPU measures it

bool has_models(const Links& links, const Worker& worker, const Catalogue& catalogue) {
    return std::ranges::all_of(
        links.names(), [&](const auto& name) { return catalogue.for_runtime(name, worker.id) != nullptr; });
}

/// StarPU pins memory for CUDA alone.
const Links& true_links(const Worker& worker) {
    return worker.type == WorkerType::cuda ? pinned_links : pageable_links;
}

/// Calibrating a named codelet measures only the pinned ones, which are better than none.
const Links& links_of(const Worker& worker, const Catalogue& catalogue) {
    return has_models(true_links(worker), worker, catalogue) ? true_links(worker) : pinned_links;
}

int count_of(const std::vector<Worker>& workers, WorkerType type, bool seen_only) {
    int count = 0;
    for (const auto& worker : workers) {
        if (worker.type == type && (worker.is_seen || !seen_only)) count = std::max(count, worker.index + 1);
    }
    return count;
}

/// The variant of a link that stands for each of StarPU's NUMA rows, which are in hwloc's logical order, as
/// the topology's nodes are. If StarPU has one row, it is the best variant. If it counts other nodes, such as
/// a GPU's memory or those outside the job that measured, no row is known.
std::vector<std::optional<std::string>> numa_variants(const BusConfig& config, const RuntimeModels& models) {
    const Topology topology = models.catalogue().topology();
    if (config.numa_nodes == 1) return {""};
    std::vector<std::optional<std::string>> variants;
    if (std::cmp_equal(config.numa_nodes, topology.numa_nodes.size())) {
        for (const int node : topology.numa_nodes) variants.emplace_back(fmt::format("numa{}", node));
    } else {
        models.invocation.warn(fmt::format(
            "StarPU counts {} NUMA nodes and the models {}, so it keeps its own links to the host",
            config.numa_nodes, topology.numa_nodes.size()));
    }
    variants.resize(static_cast<size_t>(config.numa_nodes));
    return variants;
}

/// StarPU's memory nodes, and the time of a copy between two.
class Bus {
public:
    Bus(const BusConfig& config, const std::vector<Worker>& workers, RuntimeModels& models)
        : models_(models), numa_variants_(numa_variants(config, models)) {
        // Rows past those that the counts call for do no harm, unless they are another kind of device's.
        const int opencl_devices =
            std::max(config.opencl_devices,
                     config.has_other_devices ? 0 : count_of(workers, WorkerType::opencl, false));
        owners_.resize(numa_variants_.size() + static_cast<size_t>(config.cuda_devices + opencl_devices));
        for (const auto& worker : workers) {
            const bool is_cuda = worker.type == WorkerType::cuda;
            if (worker.type == WorkerType::cpu ||
                worker.index >= (is_cuda ? config.cuda_devices : opencl_devices))
                continue;
            const int place = worker.index + (is_cuda ? 0 : config.cuda_devices);
            owners_[numa_variants_.size() + static_cast<size_t>(place)] = &worker;
        }
    }

    size_t size() const { return owners_.size(); }

    /// Whether a device at either end was asked for.
    bool is_wanted(size_t from, size_t to) const {
        return std::ranges::any_of(std::array{owners_[from], owners_[to]},
                                   [](const Worker* each) { return each != nullptr && each->is_wanted; });
    }

    /// NaN if there is no model.
    double time_us(size_t from, size_t to, int64_t bytes) {
        const Worker* source = owners_[from];
        const Worker* target = owners_[to];
        if (from < numa_variants_.size() && target != nullptr)
            return host_leg_us(links_of(*target, models_.catalogue()).to_device, *target, from, bytes);
        if (to < numa_variants_.size() && source != nullptr)
            return host_leg_us(links_of(*source, models_.catalogue()).to_host, *source, to, bytes);
        if (source == nullptr || target == nullptr) return NAN;
        const double direct_us =
            source->type == WorkerType::cuda ? leg_us(TransferKind::peer, *source, target->id, bytes) : NAN;
        return std::isnan(direct_us) ? time_us(from, 0, bytes) + time_us(0, to, bytes) : direct_us;
    }

private:
    double host_leg_us(TransferKind kind, const Worker& worker, size_t node, int64_t bytes) {
        return numa_variants_[node] ? leg_us(kind, worker, *numa_variants_[node], bytes) : NAN;
    }

    double leg_us(TransferKind kind, const Worker& worker, const std::string& variant, int64_t bytes) {
        const auto answer =
            predict_on(worker, models_, {std::string(name_of(kind)), {"bytes"}, {bytes}}, variant);
        return answer ? answer->estimate.time_us : NAN;
    }

    RuntimeModels& models_;
    std::vector<std::optional<std::string>> numa_variants_;
    std::vector<const Worker*>
        owners_;  ///< null for the host's nodes, and for devices that were never measured
};

/// Notes a gap for each device that was asked for and lacks them.
bool has_any_links(const std::vector<Worker>& workers, RuntimeModels& models) {
    bool has_any = false;
    for (const auto& worker : workers) {
        if (worker.type == WorkerType::cpu) continue;
        const bool is_linked = has_models(links_of(worker, models.catalogue()), worker, models.catalogue());
        has_any |= is_linked;
        if (!worker.is_wanted || has_models(true_links(worker), worker, models.catalogue())) continue;
        models.gaps.note(
            true_links(worker).names(), {worker.id},
            is_linked ? "no model, so pinned copies stand in" : "no model, so StarPU will measure the link");
    }
    return has_any;
}

}  // namespace

std::map<std::string, std::string> bus_models(const std::string& stem, const std::vector<Worker>& workers,
                                              RuntimeModels& models) {
    if (!has_any_links(workers, models)) return {};
    const auto give_up = [&](std::string_view reason) {
        models.invocation.warn(fmt::format(
            "no bus files are written, because {}; run `starpu_calibrate_bus`, then export again", reason));
        return std::map<std::string, std::string>{};
    };
    const Topology topology = models.catalogue().topology();
    const std::optional<BusConfig> known = parse_bus_config(read_file(stem + ".config"));
    if (!known && topology.numa_nodes.size() > 1)
        return give_up("StarPU's versions count NUMA nodes differently");
    const BusConfig config =
        known.value_or(BusConfig{topology.cores, 1, count_of(workers, WorkerType::cuda, true),
                                 count_of(workers, WorkerType::opencl, true)});
    Bus bus(config, workers, models);
    BusMatrix latency = parse_bus_matrix(read_file(stem + ".latency"), bus.size());
    BusMatrix bandwidth = parse_bus_matrix(read_file(stem + ".bandwidth"), bus.size());
    for (size_t from = 0; from < bus.size(); ++from) {
        for (size_t to = 0; to < bus.size(); ++to) {
            if (from == to) {
                latency[from][to] = bandwidth[from][to] = 0;
            } else if (bus.is_wanted(from, to) || std::isnan(latency[from][to] + bandwidth[from][to])) {
                const std::pair link(bus.time_us(from, to, 1),
                                     bandwidth_bytes / bus.time_us(from, to, bandwidth_bytes));
                if (!std::isnan(link.first + link.second))
                    std::tie(latency[from][to], bandwidth[from][to]) = link;
            }
            const bool is_counted = std::cmp_less(
                std::max(from, to), config.numa_nodes + config.cuda_devices + config.opencl_devices);
            if (is_counted && std::isnan(latency[from][to] + bandwidth[from][to]))
                return give_up("some links have no model");
        }
    }
    std::map<std::string, std::string> files{{".latency", bus_matrix_text(latency)},
                                             {".bandwidth", bus_matrix_text(bandwidth)}};
    if (!known) files[".config"] = bus_config_text(config);
    // For want of any of these, StarPU would measure every link. Its own are kept.
    for (const auto& [ending, text] : Properties{{".affinity", bus_affinity_text(config, bandwidth)},
                                                 {".platform.xml", bus_platform_text},
                                                 {".platform.v4.xml", bus_platform_text}}) {
        if (std::error_code absent; !known || !std::filesystem::exists(stem + ending, absent))
            files[ending] = text;
    }
    return files;
}

}  // namespace perfcal::starpu
