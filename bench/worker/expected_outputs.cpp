#include "bench/worker/expected_outputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "bench/worker/fault.h"
#include "bench/worker/host_function.h"
#include "bench/worker/inputs.h"
#include "bench/worker/process_state.h"
#include "core/stopwatch.h"

namespace perfcal {
namespace {

constexpr int most_perturbations = 4;
constexpr double perturbing_s = 1;

size_t components_of(const Argument& argument) {
    return argument.bytes() / size_of(component_of(argument.type));
}

bool has_sensitivity(const Argument& argument) {
    return is_output(argument.access) && !is_integer(argument.type) && argument.follows_scale;
}

std::string origin_of_expected(const KernelJob& job, const Argument& argument) {
    if (argument.has_expected()) return "; the manifest gives the expected values, and may give an 'atol'";
    if (job.saved) return "; the expected values are those of " + job.saved->origin;
    return job.repeats
               ? "; the expected values are those of its own first execution, so it does not repeat itself"
               : "";
}

}  // namespace

bool is_unwritten(const Argument& argument, const std::byte* data) {
    // A few bytes of a narrow integer type may equal the poison by chance.
    if (is_integer(argument.type) && argument.bytes() < 4) return false;
    for (size_t at = 0; at < argument.bytes(); at += size_of(argument.type)) {
        if (!is_poison(argument.type, data + at)) return false;
    }
    return true;
}

void ExpectedOutputs::prepare() {
    const KernelJob& job = data_.job;
    if (job.reference) run_reference();
    size_t offset = 0;
    for (size_t i = 0; i < data_.arguments.size(); ++i) {
        const Argument& argument = data_.arguments[i];
        const Region region = data_.expected[i];
        if (!is_output(argument.access)) continue;
        if (argument.expected_file) {
            read_data(*argument.expected_file, bytes_of(region));
        } else if (const auto value = argument.expected_value) {
            data_.workspace.fill(
                region, {.kind = Pattern::Kind::in_range, .type = argument.type, .range = {*value, *value}});
        } else if (job.saved) {
            read_data({job.saved->path, offset}, bytes_of(region));
        }
        offset += region.bytes;
    }
}

void ExpectedOutputs::run_reference() {
    for (size_t i = 0; i < data_.arguments.size(); ++i) {
        if (data_.arguments[i].has_start()) {
            data_.workspace.copy_from_host(data_.expected[i], data_.inputs[i].on_host());
        } else {
            data_.workspace.fill(data_.expected[i], {Pattern::Kind::poison, data_.arguments[i].type});
        }
    }
    call_function(data_.job.reference.value(), data_.job.call, data_.host_addresses(data_.expected));
}

/// The typical one of the largest real input; 1 if there is none.
double ExpectedOutputs::input_magnitude() const {
    double largest = 0;
    for (size_t i = 0; i < data_.arguments.size(); ++i) {
        if (const ElementType type = data_.arguments[i].type; !is_integer(type))
            largest = std::max(largest, magnitudes_of(type, bytes_of(data_.inputs[i])).typical);
    }
    return largest > 0 ? largest : 1;
}

std::vector<std::byte> ExpectedOutputs::evaluate(size_t index) {
    if (data_.job.reference) {
        run_reference();
        return data_.fetch(data_.expected[index]);
    }
    data_.upload_inputs();
    execute_();
    return data_.fetch(data_.result_of(index));
}

RealOutput ExpectedOutputs::as_real(size_t index) const {
    const Argument& argument = data_.arguments[index];
    double input_count = 0;
    for (const auto& each : data_.arguments)
        input_count += is_input(each.access) ? static_cast<double>(each.count) : 0;
    return {argument.type, argument.type,    bytes_of(data_.expected[index]), argument.rtol, argument.atol,
            input_count,   input_magnitude()};
}

/// How far each of the expected outputs moves when the real inputs are off by what rounding could explain.
std::vector<double> ExpectedOutputs::measure_sensitivity(size_t index) {
    reset_floating_point();
    const double input_error = as_real(index).input_error();
    std::vector<std::vector<std::byte>> before;
    for (const Region region : data_.expected) before.push_back(data_.fetch(region));
    std::vector<double> distances(components_of(data_.arguments[index]));
    const Stopwatch spent;
    for (int run = 0; run < most_perturbations && spent.seconds() < perturbing_s; ++run) {
        data_.perturb_inputs(input_error, run);
        note_distances(data_.arguments[index].type, before[index].data(), evaluate(index).data(), distances);
        data_.make_inputs();
    }
    for (size_t i = 0; i < before.size(); ++i)
        data_.workspace.copy_from_host(data_.expected[i], before[i].data());
    return distances;
}

std::vector<double> ExpectedOutputs::sensitivity_of(size_t index) {
    const KernelJob& job = data_.job;
    if (job.reference) return measure_sensitivity(index);
    if (!job.saved) return {};
    if (!job.saved->has_sensitivity) throw NeedsSensitivity{};
    size_t offset = 0;
    for (size_t i = 0; i < data_.arguments.size(); ++i) {
        const Argument& argument = data_.arguments[i];
        offset += (is_output(argument.access) ? argument.bytes() : 0) +
                  (i < index && has_sensitivity(argument) ? components_of(argument) * sizeof(double) : 0);
    }
    std::vector<double> distances(components_of(data_.arguments[index]));
    read_data({job.saved->path, offset}, std::as_writable_bytes(std::span(distances)));
    return distances;
}

void ExpectedOutputs::save() {
    std::ofstream file(data_.job.saves_to, std::ios::binary);
    const auto write = [&](std::span<const std::byte> bytes) {
        file.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
    };
    for (size_t i = 0; i < data_.arguments.size(); ++i) {
        if (is_output(data_.arguments[i].access)) write(bytes_of(data_.expected[i]));
    }
    for (size_t i = 0; i < data_.arguments.size() && data_.job.saves_sensitivity; ++i) {
        const std::vector<double> distances =
            has_sensitivity(data_.arguments[i]) ? measure_sensitivity(i) : std::vector<double>{};
        write(std::as_bytes(std::span(distances)));
    }
    if (!file.flush()) throw SkipSize("there is no memory for the expected outputs");
}

std::unique_ptr<Comparison> ExpectedOutputs::compare(size_t index, double rtol, double atol,
                                                     const std::vector<double>& slack) const {
    const ElementType type = data_.arguments[index].type;
    auto comparison = std::make_unique<Comparison>(type);
    data_.workspace.inspect(data_.result_of(index), [&](std::span<const std::byte> slice, size_t offset) {
        comparison->close(slice, offset, data_.expected[index].on_host() + offset, rtol, atol,
                          slack.empty() ? nullptr : &slack[offset / size_of(component_of(type))]);
    });
    return comparison;
}

HostContents::Match ExpectedOutputs::match(size_t index) {
    const Argument& argument = data_.arguments[index];
    const auto compared = argument.follows_scale && !is_integer(argument.type)
                              ? as_real(index).judge(
                                    std::bind_front(&ExpectedOutputs::compare, this, index),
                                    [&] { return sensitivity_of(index); }, slacks_[index])
                              : compare(index, argument.rtol, argument.atol);
    fail_if_wrong(*compared, argument,
                  compared->expects_nan() && data_.job.reference
                      ? "the reference gives NaN too, so check 'access' or add an 'init': "
                      : "",
                  origin_of_expected(data_.job, argument));
    if (argument.access == Access::write && is_unwritten(argument, data_.expected[index].on_host()))
        throw Fault(Outcome::wrong_result,
                    fmt::format("neither it nor the reference writes anything to {}", argument.name));
    return {compared->largest_error(), compared->gap_count() != 0};
}

void ExpectedOutputs::compare_output(size_t index, const std::optional<Digest>& digest, Measured& result) {
    const Argument& argument = data_.arguments[index];
    const HostContents::Output output{index, digest.value_or(Digest{}).hash, argument.rtol, argument.atol,
                                      argument.follows_scale};
    // Most configurations of a search give the same bits. A kernel's own first outputs are not the next
    // one's.
    const bool is_shared = digest && (data_.job.reference || data_.job.saved);
    auto& matches = data_.contents->matches;
    const auto found = is_shared && matches.contains(output) ? matches.at(output) : match(index);
    if (is_shared) matches[output] = found;
    result.outputs_have_gaps |= found.has_gaps;
    result.measurement.error = std::max(result.measurement.error, found.error);
}

}  // namespace perfcal
