#include "engine/jobs.h"

#include "core/backend.h"
#include "core/error.h"
#include "core/text.h"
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

/// A program that has host code.
struct HostProgram {
    Program program;
    std::string role;  ///< empty for the variant's own
    bool goes_by_sizes = false;
};

std::vector<HostProgram> host_programs(const Series& series, const Sizes& sizes) {
    if (series.codelet == nullptr) return {};
    const Codelet& codelet = *series.codelet;
    std::vector<HostProgram> all;
    const Variant& variant = *series.variant;
    const Tuning& tuning = series.record().tuning;
    const bool goes_by_sizes = !variant.definitions.empty();
    if (variant.program.has_host_code()) {
        for (const auto& configuration :
             goes_by_sizes ? std::vector{tuning.at(sizes)} : tuning.configurations())
            all.push_back(
                {program_for(codelet, variant, configuration, sizes, *series.device), "", goes_by_sizes});
    }
    for (const auto& [function, role] : host_functions(codelet))
        all.push_back(
            {configured_function(codelet, *function, sizes).program, role, !function->definitions.empty()});
    return all;
}

void compile_those(Executor& executor, const std::vector<HostProgram>& all,
                   bool (*is_wanted)(const HostProgram&), size_t jobs, double timeout_s, const Tick& tick) {
    std::vector<Program> programs;
    for (const auto& each : all) {
        if (is_wanted(each)) programs.push_back(each.program);
    }
    if (!programs.empty()) executor.compile(programs, jobs, timeout_s, tick);
}

Footprint kernel_footprint(const Call& call, int other_busy_cores, bool has_equations, int oracle_copies) {
    constexpr double vectors_of_an_equation = 5;
    Footprint footprint;
    size_t longest_side = 0;
    for (const auto& argument : call.arguments) {
        if (!argument.is_buffer()) continue;
        if (has_equations) longest_side = std::max({longest_side, argument.rows, argument.columns()});
        // One that is restored has a second copy on each side: its starting contents.
        const auto bytes = static_cast<double>(argument.bytes());
        const double copies = argument.is_restored() ? 2 : 1;
        footprint.on_device += argument.is_taken ? (copies + (argument.texture ? 1 : 0)) * bytes : 0;
        footprint.on_host +=
            (copies + other_busy_cores + (is_output(argument.access) ? oracle_copies : 0)) * bytes;
    }
    footprint.on_host += vectors_of_an_equation * sizeof(double) * static_cast<double>(longest_side);
    return footprint;
}

}  // namespace

Program program_for(const Codelet& codelet, const Variant& variant, const Configuration& configuration,
                    const Sizes& sizes, const DeviceInfo& device) {
    Program program = configured_program(codelet, variant, configuration, sizes);
    const bool has_architecture = std::ranges::any_of(program.options, [](const std::string& option) {
        return option.starts_with("-arch") || option.starts_with("-gencode") ||
               option.starts_with("--gpu-architecture");
    });
    if (program.toolchain == Toolchain::nvcc && !has_architecture)
        program.options.push_back("-arch=sm_" +
                                  replace_all(value_of(device.identity.hardware, "capability"), ".", ""));
    return program;
}

Jobs::Jobs(Executor& executor, const Topology& topology)
    : executor_(executor),
      topology_(topology),
      host_bytes_(share_of_host_memory * static_cast<double>(executor.available_memory())) {}

void Jobs::compile(const std::vector<Series*>& all, double timeout_s, const Tick& tick) {
    std::vector<HostProgram> programs;
    for (const auto* series : all)
        std::ranges::move(host_programs(*series, series->record().codelet.largest_sizes()),
                          std::back_inserter(programs));
    compile_those(
        executor_, programs, [](const HostProgram& each) { return !each.goes_by_sizes; }, topology_.threads,
        timeout_s, tick);
}

void Jobs::compile_checking_code(const Series& series, double timeout_s, const Tick& tick) {
    compile_those(
        executor_, host_programs(series, series.record().codelet.largest_sizes()),
        [](const HostProgram& each) { return !each.role.empty() && !each.goes_by_sizes; }, topology_.threads,
        timeout_s, tick);
}

void Jobs::compile_at(const Series& series, const Sizes& sizes, double timeout_s, const Tick& tick) {
    compile_those(
        executor_, host_programs(series, sizes), [](const HostProgram& each) { return each.goes_by_sizes; },
        topology_.threads, timeout_s, tick);
}

std::optional<Failure> Jobs::build_failure(const Series& series, const Sizes& sizes) const {
    if (const std::string lack = value_of(series.record().details, device_lacks); !lack.empty())
        return Failure{Outcome::unsupported, Phase::compile,
                       fmt::format("it needs {}, and the device has {:.1f}", lack,
                                   capability_of(series.device->identity))};
    for (const auto& each : host_programs(series, sizes)) {
        if (const auto* found = std::get_if<Failure>(&executor_.build_of(each.program).result)) {
            Failure failure = *found;
            if (!each.role.empty()) failure.cause = fmt::format("in {}: {}", each.role, failure.cause);
            return failure;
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
                series.codelet->check && !series.codelet->check->equations.empty(),
                series.oracles.empty() ? 0 : 2);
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

Program Jobs::compiled(const Program& program) const {
    return program.has_host_code() ? std::get<Program>(executor_.build_of(program).result) : program;
}

HostFunction Jobs::compiled(const Codelet& codelet, const HostFunction& function, const Sizes& sizes) const {
    HostFunction result = configured_function(codelet, function, sizes);
    result.program = compiled(result.program);
    return result;
}

Job Jobs::make(const Series& series, const Sizes& sizes, bool with_reference, uint32_t seed) const {
    if (series.probe && !runs_a_kernel(*series.probe)) {
        return ProbeJob{*series.probe, series.record().variant, static_cast<size_t>(sizes.at(0)),
                        series.device->numa_node};
    }
    if (series.codelet == nullptr) return TransferJob{series.path, static_cast<size_t>(sizes.at(0))};
    const Codelet& codelet = *series.codelet;
    const Configuration& configuration = series.record().tuning.at(sizes);
    const Program program = program_for(codelet, *series.variant, configuration, sizes, *series.device);
    if (program.is_python()) return PythonJob{program, codelet.info.size_names(), sizes, with_reference};
    KernelJob job{compiled(program)};
    if (codelet.init) job.init = compiled(codelet, *codelet.init, sizes);
    job.call = resolve_call(codelet, *series.variant, configuration, sizes);
    job.driver_library = value_of(series.device->identity.software, "driver_library");
    if (series.probe == ProbeKind::compile_time)
        job.program.options.push_back(fmt::format("-DSALT={}u", seed));
    if (with_reference && codelet.reference) {
        job.reference = compiled(codelet, *codelet.reference, sizes);
    } else if (codelet.check) {
        if (codelet.check->function) job.check = compiled(codelet, *codelet.check->function, sizes);
        job.equations = codelet.check->equations;
    }
    job.loaded = series.record().loaded;
    job.outputs_have_gaps = series.outputs_have_gaps;
    job.probes_outputs = !series.has_passed && !series.probe;
    return job;
}

HostFunction Jobs::strict_reference(const HostFunction& reference, double timeout_s, const Tick& tick) {
    if (reference.program.is_prebuilt()) return reference;
    HostFunction strict = reference;
    strict.program.library.clear();
    strict.program.options.insert(strict.program.options.end(),
                                  {"-fsanitize=signed-integer-overflow,shift-exponent,integer-divide-by-zero,"
                                   "bounds,float-cast-overflow",
                                   "-fsanitize-undefined-trap-on-error"});
    executor_.compile({strict.program}, 1, timeout_s, tick);
    if (!std::holds_alternative<Program>(executor_.build_of(strict.program).result)) return reference;
    strict.program = compiled(strict.program);
    return strict;
}

void Jobs::describe_build(Series& series, const Sizes& sizes, const std::optional<Loaded>& loaded) {
    SeriesRecord& record = series.results.record;
    const bool has_new_libraries = loaded && loaded->libraries != record.libraries;
    if (series.built_with == record.tuning && !has_new_libraries) return;
    series.built_with = record.tuning;
    Build& build = record.build ? *record.build : record.build.emplace();
    if (loaded) std::tie(record.libraries, build.run_path) = std::tie(loaded->libraries, loaded->run_path);
    for (const auto& each : host_programs(series, sizes))
        std::ranges::copy(executor_.build_of(each.program).inputs,
                          std::inserter(build.inputs, build.inputs.end()));
    if (series.variant != nullptr) {
        const Program& program = series.variant->program;
        for (const auto& place : scan_includes(program).shadowing_paths) build.inputs[place] = "";
        for (const auto& file :
             program.has_host_code() ? std::vector<std::filesystem::path>{} : with_possible_includes(program))
            build.inputs[file] = environment_.fingerprints.of(file);
    }
    std::erase_if(build.inputs, [&](const auto& input) { return record.sources.contains(input.first); });
    build.environment = environment_.of(record);
}

}  // namespace perfcal::engine
