#include "bench/protocol/messages.h"

#include "core/json.h"

/// A variant travels as [index, value].
template <class... Types>
struct nlohmann::adl_serializer<std::variant<Types...>> {
    static void to_json(json& out, const std::variant<Types...>& value) {
        std::visit([&](const auto& held) { out = json::array({value.index(), held}); }, value);
    }
    static void from_json(const json& in, std::variant<Types...>& value) {
        const auto wanted = in.at(0).get<size_t>();
        if (wanted >= sizeof...(Types)) throw perfcal::Error("unknown message {}", wanted);
        size_t index = 0;
        ((index++ == wanted ? void(value = in.at(1).get<Types>()) : void()), ...);
    }
};

namespace perfcal {

using nlohmann::json;

#define PERFCAL_FIELDS NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE
PERFCAL_FIELDS(Program, sources, library, toolchain, options, entries, interpreter, compiles_ahead)
PERFCAL_FIELDS(HostFunction, program, entry, arguments)
PERFCAL_FIELDS(IntegerWidth, bits, is_signed)
PERFCAL_FIELDS(Field, name, type, value)
PERFCAL_FIELDS(DataFile, path, offset)
PERFCAL_FIELDS(TextureFormat, channels, is_filtered, addressing, is_normalized, is_unorm)
PERFCAL_FIELDS(Texture, format, extents)
PERFCAL_FIELDS(Argument, name, type, access, value, count, rtol, atol, follows_scale, range, width, rows,
               diagonal, is_taken, fields, symbol, texture, file, expected_file, expected_value)
PERFCAL_FIELDS(EntryCall, entry, arguments, groups, group_size, is_cooperative, counted_values)
PERFCAL_FIELDS(Repetition, first, end, flag, most_passes)
PERFCAL_FIELDS(Call, arguments, launches, repetitions, setup, teardown, ends_in, check_tolerance)
PERFCAL_FIELDS(SavedOutputs, path, serial, origin, verification, has_sensitivity)
PERFCAL_FIELDS(Factor, argument, part, is_old, is_transposed)
PERFCAL_FIELDS(Product, sign, factors)
PERFCAL_FIELDS(Equation, text, products)
PERFCAL_FIELDS(KernelJob, program, init, reference, saved, repeats, saves_to, saves_sensitivity,
               probes_outputs, check, equations, call, loaded, outputs_have_gaps, driver_library,
               tries_reference_alone)
PERFCAL_FIELDS(TransferPath, kind, variant, numa_node, peer)
PERFCAL_FIELDS(TransferJob, path, bytes)
PERFCAL_FIELDS(ProbeJob, kind, variant, size, numa_node)
PERFCAL_FIELDS(UseRequest, resource)
PERFCAL_FIELDS(Use, by_others)
PERFCAL_FIELDS(MemoryJob, most_bytes, seconds)
PERFCAL_FIELDS(PythonJob, program, size_names, sizes, with_reference)
PERFCAL_FIELDS(SensorRequest, resource)
PERFCAL_FIELDS(PcieLink, generation, width)
PERFCAL_FIELDS(NvLink, peer, gb_per_s)
PERFCAL_FIELDS(Sensors, clock_mhz, celsius, watts, power_cap_w, default_power_cap_w, is_at_power_cap, is_hot,
               is_braked, link, nvlinks, uncorrected_errors, remapped_rows, is_remapping_pending,
               has_remapping_failed)
PERFCAL_FIELDS(Rating, multiprocessors, clock_mhz, fp32_per_fp64, vector_bits, memory_gb_per_s,
               memory_bus_bits, link, is_path_hidden, shares_host_memory)
PERFCAL_FIELDS(Sampling, caches, seconds, precision, checks, checking_s, watches_host, on_device_clock,
               give_up_us, measures_power, tries_fresh_data, slow_start, one_suffices_s, is_first_the_sample,
               counts_cycles, must_repeat)
PERFCAL_FIELDS(CompileRequest, ordinal, hardware, program)
PERFCAL_FIELDS(CellRequest, ordinal, memory_bytes, seed, sampling, job, outlives_wrong_result,
               may_verify_on_device)
PERFCAL_FIELDS(DeviceIdentity, id, backend, name, driver, resource, hardware, software, files)
PERFCAL_FIELDS(Capacity, total, largest_buffer)
PERFCAL_FIELDS(DeviceInfo, identity, ordinal, memory_bytes, has_lazy_loading, is_one_core, numa_node,
               compiles_in_context, is_exclusive, largest_group, capacity, rating)
PERFCAL_FIELDS(Unavailable, backend, reason, remedy, is_broken)
PERFCAL_FIELDS(Topology, packages, cores, threads, numa_nodes, caches)
PERFCAL_FIELDS(Inventory, topology, devices, unavailable)
PERFCAL_FIELDS(Timing, clock, cache, method, batch, samples_us, tags)
PERFCAL_FIELDS(MachineState, clock_mhz, core_us, memory_us, load, watts)
PERFCAL_FIELDS(Measurement, verification, error, timings, machine_state)
PERFCAL_FIELDS(Costs, execution, reference, handling, first_use)
PERFCAL_FIELDS(Loaded, libraries, run_path)
PERFCAL_FIELDS(Measured, measurement, costs, details, outputs_have_gaps, no_power, activity_times,
               needs_sensitivity, has_fresh_data, slow_start, tested_bytes, free_bytes)
PERFCAL_FIELDS(Skipped, reason, is_busy, largest_group)
PERFCAL_FIELDS(Failure, outcome, phase, cause, output, is_misfit, is_harmless)

void to_json(json& /*out*/, const Compiled& /*reply*/) {}
void from_json(const json& /*in*/, Compiled& /*reply*/) {}
void to_json(json& /*out*/, const ListRequest& /*request*/) {}
void from_json(const json& /*in*/, ListRequest& /*request*/) {}

namespace {

// CBOR, unlike JSON text, carries paths and logs that are not UTF-8.
std::string to_bytes(const json& message) {
    std::string bytes;
    json::to_cbor(message, bytes);
    return bytes;
}

/// The library's reader recurses, so a message of nothing but openings would overflow the stack.
struct DepthCheck {
    bool start_object(size_t /*count*/) { return ++depth < 32; }
    bool start_array(size_t /*count*/) { return ++depth < 32; }
    bool end_object() { return depth-- > 0; }
    bool end_array() { return depth-- > 0; }
    static bool null() { return true; }
    static bool boolean(bool /*value*/) { return true; }
    static bool number_integer(int64_t /*value*/) { return true; }
    static bool number_unsigned(uint64_t /*value*/) { return true; }
    static bool number_float(double /*value*/, const std::string& /*text*/) { return true; }
    static bool string(std::string& /*value*/) { return true; }
    static bool key(std::string& /*name*/) { return true; }
    static bool binary(json::binary_t& /*bytes*/) { return true; }
    static bool parse_error(size_t /*place*/, const std::string& /*token*/,
                            const json::exception& /*error*/) {
        return false;
    }

    int depth = 0;
};

template <class Message>
Message from_bytes(std::string_view bytes) {
    if (DepthCheck check; bytes.size() > 4096 && !json::sax_parse(bytes, &check, json::input_format_t::cbor))
        throw Error("it is not a message");
    try {
        return json::from_cbor(bytes).get<Message>();
    } catch (const json::exception& error) {
        throw Error("{}", error.what());
    }
}

}  // namespace

std::string encode(const WorkerRequest& request) {
    return to_bytes(request);
}

std::string encode(const Reply& reply) {
    return to_bytes(reply);
}

WorkerRequest decode_request(std::string_view bytes) {
    return from_bytes<WorkerRequest>(bytes);
}

Reply decode_reply(std::string_view bytes) {
    return from_bytes<Reply>(bytes);
}

}  // namespace perfcal
