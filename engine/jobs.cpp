#include "engine/jobs.h"

#include "core/backend.h"
#include "core/error.h"
#include "core/units.h"
#include "host/includes.h"

namespace perfcal::engine {
namespace {

// A worker keeps its largest blocks for reuse, and they may come from two different cells.
constexpr double share_of_host_memory = 0.4;

struct Footprint {
    double on_host = 0;
    double on_device = 0;
};

Function kernel_of(const Series& series, const Sizes& sizes) {
    return configured_function(*series.variant, series.record().tuning.at(sizes));
}

/// The functions that run on the host, each with its role.
std::vector<std::pair<Function, std::string>> host_functions(const Series& series) {
    if (series.codelet == nullptr) return {};
    std::vector<std::pair<Function, std::string>> functions;
    if (series.variant->backend == host_backend) {
        for (const auto& configuration : series.record().tuning.configurations())
            functions.emplace_back(configured_function(*series.variant, configuration), "");
    }
    functions.emplace_back(series.codelet->reference, "the reference");
    if (series.codelet->init) functions.emplace_back(*series.codelet->init, "the init function");
    if (const auto& check = series.codelet->check; check && check->function)
        functions.emplace_back(*check->function, "the check");
    return functions;
}

Footprint kernel_footprint(const Call& call, int other_busy_cores, bool has_equations) {
    constexpr double vectors_of_an_equation = 5;
    Footprint footprint;
    size_t longest_side = 0;
    for (const auto& argument : call.arguments) {
        if (has_equations) longest_side = std::max({longest_side, argument.rows, argument.columns()});
        // A read-write buffer has a second copy on each side: its starting contents.
        const auto bytes = static_cast<double>(argument.bytes());
        const double copies = argument.access == Access::readwrite ? 2 : 1;
        footprint.on_device += copies * bytes;
        footprint.on_host += (copies + other_busy_cores) * bytes;
    }
    footprint.on_host += vectors_of_an_equation * sizeof(double) * static_cast<double>(longest_side);
    return footprint;
}

}  // namespace

Jobs::Jobs(Executor& executor, const Topology& topology)
    : executor_(executor),
      topology_(topology),
      host_bytes_(share_of_host_memory * static_cast<double>(executor.available_memory())) {}

void Jobs::compile(const std::vector<Series*>& all, double timeout_s, const Tick& tick) {
    std::vector<Function> functions;
    for (const auto* series : all) {
        for (const auto& [function, role] : host_functions(*series)) functions.push_back(function);
    }
    executor_.compile(functions, topology_.threads, timeout_s, tick);
}

std::optional<Failure> Jobs::build_failure(const Series& series) const {
    for (const auto& [function, role] : host_functions(series)) {
        auto result = executor_.build_of(function).result;
        if (auto* failure = std::get_if<Failure>(&result)) {
            if (!role.empty()) failure->cause = fmt::format("in {}: {}", role, failure->cause);
            return *failure;
        }
    }
    return std::nullopt;
}

std::optional<Skipped> Jobs::refusal(const Series& series, const Sizes& sizes) const {
    Footprint needed;
    if (series.probe == ProbeKind::far_offsets) {
        // Nearly all of it is left untouched, which costs the host nothing.
        if (sizes.at(0) + mib <= series.device->memory_bytes) return std::nullopt;
        return Skipped{fmt::format("the device allows no allocation above {}",
                                   format_bytes(static_cast<double>(series.device->memory_bytes)))};
    }
    if (series.probe && series.codelet == nullptr) {
        const double bytes = series.record().codelet.bytes_at(sizes);
        needed = {8 * bytes, 3 * bytes};
    } else if (series.codelet == nullptr) {
        // Each NUMA node keeps one pageable and two pinned buffers.
        const auto bytes = static_cast<double>(sizes.at(0));
        needed = {3 * bytes * static_cast<double>(topology_.numa_nodes.size()), 2 * bytes};
    } else {
        try {
            needed = kernel_footprint(
                resolve_call(*series.codelet, *series.variant, series.record().tuning.at(sizes), sizes),
                series.record().loaded ? topology_.cores - 1 : 0,
                series.codelet->check && !series.codelet->check->equations.empty());
        } catch (const Error& error) {
            return Skipped{error.what()};
        }
    }
    if (runs_on_host(series.device->identity)) needed.on_host += needed.on_device;
    const auto device_bytes = static_cast<double>(series.device->memory_bytes);
    for (const auto& [where, bytes, limit] :
         {std::tuple{"host", needed.on_host, host_bytes_}, {"device", needed.on_device, device_bytes}}) {
        if (bytes > limit) {
            return Skipped{fmt::format("it needs {} of {} memory, and may use {}", format_bytes(bytes), where,
                                       format_bytes(limit))};
        }
    }
    return std::nullopt;
}

Function Jobs::compiled(const Function& function) const {
    return std::get<Function>(executor_.build_of(function).result);
}

Job Jobs::make(const Series& series, const Sizes& sizes, bool with_reference, uint32_t seed) const {
    if (series.probe && !runs_a_kernel(*series.probe)) {
        return ProbeJob{*series.probe, series.record().variant, static_cast<size_t>(sizes.at(0)),
                        series.device->numa_node};
    }
    if (series.codelet == nullptr) return TransferJob{series.path, static_cast<size_t>(sizes.at(0))};
    const Codelet& codelet = *series.codelet;
    KernelJob job;
    job.kernel = series.variant->backend == host_backend ? compiled(kernel_of(series, sizes))
                                                         : kernel_of(series, sizes);
    if (series.probe == ProbeKind::compile_time)
        job.kernel.options.push_back(fmt::format("-DSALT={}u", seed));
    if (codelet.init) job.init = compiled(*codelet.init);
    if (with_reference) {
        job.reference = compiled(codelet.reference);
    } else if (codelet.check) {
        if (codelet.check->function) job.check = compiled(*codelet.check->function);
        job.equations = codelet.check->equations;
    }
    job.call = resolve_call(codelet, *series.variant, series.record().tuning.at(sizes), sizes);
    job.loaded = series.record().loaded;
    job.outputs_have_gaps = series.outputs_have_gaps;
    job.driver_library = value_of(series.device->identity.software, "driver_library");
    return job;
}

Function Jobs::strict_reference(const Codelet& codelet, double timeout_s, const Tick& tick) {
    if (codelet.reference.is_library) return codelet.reference;
    Function strict = codelet.reference;
    strict.options.insert(strict.options.end(), {"-fsanitize=signed-integer-overflow,shift-exponent,integer-"
                                                 "divide-by-zero,bounds,float-cast-overflow",
                                                 "-fsanitize-undefined-trap-on-error"});
    executor_.compile({strict}, 1, timeout_s, tick);
    return compiled(std::holds_alternative<Function>(executor_.build_of(strict).result) ? strict
                                                                                        : codelet.reference);
}

void Jobs::describe_build(Series& series, const std::optional<Loaded>& loaded) {
    SeriesRecord& record = series.results.record;
    const bool has_new_libraries = loaded && loaded->libraries != record.libraries;
    if (series.built_with == record.tuning && !has_new_libraries) return;
    series.built_with = record.tuning;
    Build& build = record.build ? *record.build : record.build.emplace();
    if (loaded) std::tie(record.libraries, build.run_path) = std::tie(loaded->libraries, loaded->run_path);
    for (const auto& [function, role] : host_functions(series))
        std::ranges::copy(executor_.build_of(function).inputs,
                          std::inserter(build.inputs, build.inputs.end()));
    if (series.variant != nullptr && !series.variant->function.is_library) {
        const Function& function = series.variant->function;
        for (const auto& place : scan_includes(function.path, function.options).shadowing_paths)
            build.inputs[place] = "";
        if (series.variant->backend != host_backend) {
            for (const auto& file : with_possible_includes(function.path, function.options))
                build.inputs[file] = environment_.fingerprints.of(file);
        }
    }
    std::erase_if(build.inputs, [&](const auto& input) { return record.sources.contains(input.first); });
    build.environment = environment_.of(record);
}

}  // namespace perfcal::engine
