#include "bench/worker/kernel_fixture.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <utility>

#include "bench/worker/core_load.h"
#include "bench/worker/fault.h"
#include "bench/worker/host_function.h"
#include "bench/worker/inputs.h"
#include "bench/worker/process_state.h"
#include "bench/worker/tolerance.h"
#include "core/stopwatch.h"

namespace perfcal {
namespace {

using Slice = std::span<const std::byte>;

// However sensitive an output is to its inputs, it may not be off by this share of its scale.
constexpr double gross_error = 0.25;

// A processor remembers some 10^5 branches at most, and so no more elements than these hold.
constexpr size_t most_memorised_bytes = 1 * mib;

// The verifier's vectors are pinned, and one group of its threads sums a whole row.
constexpr size_t longest_side_on_device = 1 << 20;

constexpr std::string_view changed_input = "changed a read-only input: ";

constexpr int most_perturbations = 4;
constexpr double perturbing_s = 1;

std::span<std::byte> bytes_of(Region region) {
    return {region.on_host(), region.bytes};
}

bool is_read_only(Access access) {
    return access == Access::read;
}

bool has_check(const KernelJob& job) {
    return job.check || !job.equations.empty();
}

/// Two sets of regions from one arena: for the arguments that pass `first`, and those that pass `second`.
std::pair<std::vector<Region>, std::vector<Region>> partition_two(Arena& arena,
                                                                  const std::vector<Argument>& arguments,
                                                                  bool (*first)(Access),
                                                                  bool (*second)(Access)) {
    std::vector<size_t> sizes;
    for (const auto filter : {first, second}) {
        for (const auto& argument : arguments) {
            sizes.push_back(filter(argument.access) ? argument.bytes() : 0);
        }
    }
    const auto regions = arena.partition(sizes);
    const auto middle = regions.begin() + std::ssize(arguments);
    return {{regions.begin(), middle}, {middle, regions.end()}};
}

bool is_unwritten(const Argument& argument, const std::byte* data) {
    // A few bytes of a narrow integer type may equal the poison by chance.
    if (argument.bytes() < 4) return false;
    for (size_t at = 0; at < argument.bytes(); at += size_of(argument.type)) {
        if (!is_poison(argument.type, data + at)) return false;
    }
    return true;
}

/// All that the inputs and the reference's outputs depend on.
std::string host_contents(const KernelJob& job, uint64_t seed) {
    std::string text = std::to_string(seed);
    for (const auto& function : {job.init, job.reference}) {
        text += function ? fmt::format("\n{}\n{}", function->path, function->entry) : "\n";
    }
    for (const auto& argument : job.call.arguments) {
        text += fmt::format("\n{} {} {} {} {} {}", name_of(argument.type), name_of(argument.access),
                            argument.value, argument.count, argument.width.bits, argument.width.is_signed);
        text += fmt::format(" {} {}", argument.rows, argument.diagonal);
        if (argument.range) text += fmt::format(" {} {}", argument.range->first, argument.range->second);
    }
    return text;
}

void fail_if_wrong(const Comparison& comparison, const Argument& argument, std::string_view prefix = "") {
    if (comparison.wrong_count() == 0) return;
    throw Fault(
        Outcome::wrong_result,
        fmt::format("{}{}[{}] {} ({} of {} elements wrong)", prefix, argument.name, comparison.first_wrong(),
                    comparison.complaint(), comparison.wrong_count(), argument.count));
}

}  // namespace

KernelFixture::KernelFixture(const MachineMap& machine, Workspace& workspace, Kernel& kernel,
                             const KernelJob& job, uint64_t seed, const Announce& announce, Costs& costs)
    : workspace_(workspace),
      job_(job),
      arguments_(job.call.arguments),
      seed_(seed),
      is_left_on_device_(arguments_.size()),
      digests_(arguments_.size()),
      slacks_(arguments_.size()) {
    const ActivityTimer timer(Activity::making_inputs);
    announce(Phase::prepare);
    // A search runs many kernels in a row on the same data, and the reference may cost more than all of them.
    const std::string contents = host_contents(job, seed);
    const bool is_prepared = workspace.on_host().contents == contents;
    allocate();
    const Stopwatch preparing;
    for (size_t i = 0; i < arguments_.size() && !job.reference && !job.init && !job.check; ++i) {
        const DeviceVerifier* verifier = workspace.verifier_for(device_buffers[i]);
        const bool is_long = std::max(arguments_[i].rows, arguments_[i].columns()) > longest_side_on_device;
        is_left_on_device_[i] =
            verifier != nullptr && (job.equations.empty() || (verifier->can_multiply() && !is_long));
    }
    if (!is_prepared) make_inputs();
    upload_inputs();
    costs.handling += preparing.seconds();
    if (job.reference && !is_prepared) {
        announce(Phase::reference);
        const ActivityTimer referring_timer(Activity::references);
        load_function(*job.reference);  // not part of what the next size will cost
        const Stopwatch referring;
        run_reference();
        costs.reference = referring.seconds();
        if (job.kernel.is_library) reset_floating_point();
    }
    if (std::ranges::count(is_left_on_device_, true) == 0) workspace.on_host().contents = contents;

    announce(Phase::prepare);
    launch = kernel.bind(job.call, device_buffers);
    if (std::ranges::count(arguments_, Access::readwrite, &Argument::access) != 0) {
        restore = [this] { restore_in_place_buffers(); };
    }
    size_t input_bytes = 0;
    for (const Region input : inputs_) input_bytes += input.bytes;
    if (workspace.device().is_host() && input_bytes > 0 && input_bytes <= most_memorised_bytes)
        draw_inputs = [this](uint64_t draw) { write_draw(draw); };
    if (job.loaded) {
        start_load = [this, &machine, &kernel] {
            return std::make_shared<CoreLoad>(machine, kernel, job_.call, inputs_);
        };
    }
}

void KernelFixture::allocate() {
    std::tie(inputs_, outputs_) = partition_two(workspace_.on_host(), arguments_, is_input, is_output);
    std::tie(device_buffers, initial_) = partition_two(
        workspace_.on_device(), arguments_, [](Access /*any*/) { return true; },
        [](Access access) { return access == Access::readwrite; });
}

std::vector<void*> KernelFixture::host_addresses(bool (*is_from_inputs)(Access)) const {
    std::vector<void*> addresses;
    for (size_t i = 0; i < arguments_.size(); ++i) {
        addresses.push_back((is_from_inputs(arguments_[i].access) ? inputs_ : outputs_)[i].on_host());
    }
    return addresses;
}

Region KernelFixture::start_of(size_t index) const {
    return (is_read_only(arguments_[index].access) ? device_buffers : initial_)[index];
}

void KernelFixture::make_inputs() {
    HostBuffers buffers;
    for (size_t i = 0; i < arguments_.size(); ++i) {
        const Region region = (is_input(arguments_[i].access) ? inputs_ : outputs_)[i];
        buffers.push_back(bytes_of(is_left_on_device_[i] ? Region{} : region));
    }
    perfcal::make_inputs(job_, seed_, buffers);
}

void KernelFixture::upload_inputs() {
    std::vector<GuardZones::Buffer> guarded;
    for (size_t i = 0; i < arguments_.size(); ++i) {
        const Argument& argument = arguments_[i];
        if (argument.is_buffer()) guarded.push_back({device_buffers[i], argument.type, argument.name});
        if (!is_input(argument.access)) continue;
        const Region start = start_of(i);
        const Pattern pattern = input_pattern(argument, i, seed_);
        if (is_left_on_device_[i]) {
            workspace_.fill(start, pattern);
            if (is_read_only(argument.access)) digests_[i] = workspace_.digest(start);
            continue;
        }
        if (workspace_.verifier_for(start) != nullptr) {
            const Digest digest{digest_of({inputs_[i].on_host(), start.bytes})};
            if (is_read_only(argument.access)) digests_[i] = digest;
            // An init function may well have left this one as it was.
            workspace_.fill(start, pattern);
            if (workspace_.digest(start) == digest) continue;
        }
        workspace_.copy_from_host(start, inputs_[i].on_host());
    }
    guard_zones_.emplace(workspace_, std::move(guarded), seed_);
}

/// The inputs end in this thread's caches, as they do when they are repeated. The usual ones are copied, as
/// they would come out otherwise under a rounding mode that the kernel has left.
void KernelFixture::write_draw(uint64_t draw) {
    drawn_.resize(arguments_.size());
    const auto contents = [&](size_t i) { return draw_ != 0 ? drawn_[i].data() : inputs_[i].on_host(); };
    // New inputs would hide what the kernel has done to the last ones.
    for (size_t i = 0; i < arguments_.size(); ++i) {
        if (is_read_only(arguments_[i].access))
            fail_if_wrong(*compare_exactly(i, contents(i)), arguments_[i], changed_input);
    }
    draw_ = draw;
    HostBuffers buffers;
    for (size_t i = 0; i < arguments_.size(); ++i) {
        if (job_.init || is_input(arguments_[i].access)) drawn_[i].resize(arguments_[i].bytes());
        buffers.emplace_back(drawn_[i]);
    }
    if (draw != 0) perfcal::make_inputs(job_, mix(seed_, draw), buffers);
    for (size_t i = 0; i < arguments_.size(); ++i) {
        if (is_input(arguments_[i].access)) workspace_.device().upload(start_of(i), contents(i));
    }
    workspace_.device().finish();
}

bool KernelFixture::bring_to_host() {
    if (std::ranges::count(is_left_on_device_, true) == 0) return false;
    is_left_on_device_.assign(arguments_.size(), false);
    has_passed_check_ = false;
    make_inputs();
    for (size_t i = 0; i < arguments_.size(); ++i) {
        if (is_output(arguments_[i].access)) fetch_output(i);
    }
    return true;
}

void KernelFixture::run_reference() {
    for (size_t i = 0; i < arguments_.size(); ++i) {
        if (is_input(arguments_[i].access)) {
            workspace_.copy_from_host(outputs_[i], inputs_[i].on_host());
        } else {
            workspace_.fill(outputs_[i], {Pattern::Kind::poison, arguments_[i].type});
        }
    }
    HostCall(load_function(*job_.reference), job_.call, host_addresses(is_read_only))();
}

void KernelFixture::restore_in_place_buffers() {
    for (size_t i = 0; i < arguments_.size(); ++i) {
        if (initial_[i].bytes != 0) workspace_.device().copy(device_buffers[i], initial_[i]);
    }
}

void KernelFixture::reset_outputs() {
    for (size_t i = 0; i < arguments_.size(); ++i) {
        if (arguments_[i].access != Access::write) continue;
        workspace_.fill(device_buffers[i], {Pattern::Kind::poison, arguments_[i].type});
    }
    restore_in_place_buffers();
}

void KernelFixture::verify(Measured& result) {
    // Stray writes first: they are often the cause of the wrong outputs that they come with.
    guard_zones_.value().check();
    for (size_t i = 0; i < arguments_.size(); ++i) {
        if (is_read_only(arguments_[i].access)) check_unchanged(i);
    }
    bool is_new_output = !has_passed_check_;
    for (size_t i = 0; i < arguments_.size(); ++i) {
        if (!is_output(arguments_[i].access)) continue;
        const auto digest = workspace_.digest(device_buffers[i], arguments_[i].type);
        if (std::exchange(digests_[i], digest) == digest && digest) continue;
        if (job_.reference) {
            compare_with_reference(i, result);
        } else if (is_left_on_device_[i]) {
            if (!digest || digest->has_nan) bring_to_host();
            is_new_output = true;
        } else {
            is_new_output |= fetch_output(i);
        }
    }
    Measurement& measurement = result.measurement;
    if (has_check(job_) && is_new_output) measurement.error = std::max(measurement.error, run_cheap_check());
    measurement.verification = job_.reference    ? Verification::full
                               : has_check(job_) ? Verification::residual
                                                 : Verification::guards;
}

std::unique_ptr<Comparison> KernelFixture::compare_exactly(size_t index, const std::byte* expected) {
    auto comparison = std::make_unique<Comparison>(arguments_[index].type);
    workspace_.inspect(device_buffers[index], [&](Slice slice, size_t offset) {
        comparison->exact(slice, offset, expected + offset);
    });
    return comparison;
}

void KernelFixture::check_unchanged(size_t index) {
    if (digests_[index] && workspace_.digest(device_buffers[index]) == digests_[index]) return;
    if (is_left_on_device_[index]) bring_to_host();
    const auto with_host_copy = compare_exactly(index, inputs_[index].on_host());
    if (with_host_copy->wrong_count() == 0) return;
    // Either copy may be the one that changed; new inputs tell which.
    make_inputs();
    if (compare_exactly(index, inputs_[index].on_host())->wrong_count() == 0) {
        throw Fault(
            Outcome::wrong_result,
            fmt::format("the reference or the check changed the read-only input {}", arguments_[index].name));
    }
    fail_if_wrong(*with_host_copy, arguments_[index], changed_input);
}

/// The typical one of the largest real input; 1 if there is none.
double KernelFixture::input_magnitude() const {
    double largest = 0;
    for (size_t i = 0; i < arguments_.size(); ++i) {
        if (is_real(arguments_[i].type))
            largest = std::max(largest, magnitudes_of(arguments_[i].type, bytes_of(inputs_[i])).typical);
    }
    return largest > 0 ? largest : 1;
}

/// How far each of the reference's outputs moves when its real inputs are off by that share.
std::vector<double> KernelFixture::sensitivity_of(size_t index, double input_error) {
    reset_floating_point();
    std::vector<std::vector<std::byte>> expected;
    for (const Region region : outputs_)
        expected.emplace_back(region.on_host(), region.on_host() + region.bytes);
    std::vector<double> distances(arguments_[index].count);
    const Stopwatch spent;
    for (int run = 0; run < most_perturbations && spent.seconds() < perturbing_s; ++run) {
        for (size_t i = 0; i < arguments_.size(); ++i)
            perturb(arguments_[i].type, bytes_of(inputs_[i]), input_error, mix(mix(seed_, run), i));
        run_reference();
        note_distances(arguments_[index].type, expected[index].data(), outputs_[index].on_host(), distances);
        make_inputs();
    }
    for (size_t i = 0; i < outputs_.size(); ++i) std::ranges::copy(expected[i], outputs_[i].on_host());
    return distances;
}

std::unique_ptr<Comparison> KernelFixture::compare(size_t index, double rtol, double atol,
                                                   const std::vector<double>& slack) {
    const ElementType type = arguments_[index].type;
    auto comparison = std::make_unique<Comparison>(type);
    workspace_.inspect(device_buffers[index], [&](Slice slice, size_t offset) {
        comparison->close(slice, offset, outputs_[index].on_host() + offset, rtol, atol,
                          slack.empty() ? nullptr : &slack[offset / size_of(type)]);
    });
    return comparison;
}

std::unique_ptr<Comparison> KernelFixture::compare_by_scale(size_t index) {
    const Argument& argument = arguments_[index];
    const auto [typical, small] = magnitudes_of(argument.type, bytes_of(outputs_[index]));
    // Outputs that are all zero have no scale of their own.
    const double magnitude = typical > 0 ? typical : input_magnitude();
    Summation summation{argument.type, 1, static_cast<double>(argument.count), magnitude / input_magnitude()};
    for (const auto& each : arguments_)
        summation.input_count += is_input(each.access) ? static_cast<double>(each.count) : 0;
    const double atol = argument.atol + summation.rounding() * magnitude;
    std::vector<double>& slack = slacks_[index];

    auto compared = compare(index, argument.rtol, atol, slack);
    // Where terms cancel, an output is small beside its own rounding errors, and only the reference can tell.
    if (compared->wrong_count() != 0 && slack.empty() &&
        compare(index, argument.rtol + gross_error, atol + gross_error * magnitude)->wrong_count() == 0) {
        slack = sensitivity_of(index, summation.input_error());
        compared = compare(index, argument.rtol, atol, slack);
    }
    // Many outputs may be so much smaller than the typical one that its tolerance would pass anything there.
    if (compared->wrong_count() != 0 || typical == 0 || gross_error * small > atol || argument.atol > 0 ||
        compare(index, gross_error, 0)->wrong_count() == 0)
        return compared;
    if (slack.empty()) slack = sensitivity_of(index, summation.input_error());
    auto of_small = compare(index, argument.rtol + gross_error, 0,
                            exempting_noise(argument.type, outputs_[index].on_host(), slack));
    return std::move(of_small->wrong_count() != 0 ? of_small : compared);
}

void KernelFixture::compare_with_reference(size_t index, Measured& result) {
    const Argument& argument = arguments_[index];
    const std::byte* expected = outputs_[index].on_host();
    const auto compared = argument.follows_scale && is_real(argument.type)
                              ? compare_by_scale(index)
                              : compare(index, argument.rtol, argument.atol);
    const Comparison& comparison = *compared;
    fail_if_wrong(
        comparison, argument,
        comparison.expects_nan() ? "the reference gives NaN too, so check 'access' or add an 'init': " : "");
    if (argument.access == Access::write && is_unwritten(argument, expected)) {
        throw Fault(Outcome::wrong_result,
                    fmt::format("neither it nor the reference writes anything to {}", argument.name));
    }
    result.outputs_have_gaps |= comparison.gap_count() != 0;
    result.measurement.error = std::max(result.measurement.error, comparison.largest_error());
}

/// Returns whether the output differs from the one fetched before.
bool KernelFixture::fetch_output(size_t index) {
    Comparison comparison(arguments_[index].type);
    std::byte* fetched = outputs_[index].on_host();
    std::atomic<bool> differs = false;
    workspace_.inspect(device_buffers[index], [&](Slice slice, size_t offset) {
        if (has_passed_check_ && std::memcmp(fetched + offset, slice.data(), slice.size()) == 0) return;
        differs = true;
        comparison.plausible(slice, offset, job_.outputs_have_gaps);
        if (has_check(job_)) std::memcpy(fetched + offset, slice.data(), slice.size());
    });
    fail_if_wrong(comparison, arguments_[index]);
    return differs;
}

double KernelFixture::call_check() {
    std::vector<void*> addresses = host_addresses(is_read_only);
    for (size_t i = 0; i < arguments_.size(); ++i) {
        if (arguments_[i].access == Access::readwrite) addresses.push_back(inputs_[i].on_host());
    }
    return HostCall(load_function(job_.check.value()), job_.call, addresses, HostCall::Returns::real)();
}

double KernelFixture::residual_of_equations() {
    const auto multiply = [&](const Factor& factor, const Band& band, const std::vector<double>& x) {
        const size_t i = factor.argument;
        const bool is_start = factor.is_old || is_read_only(arguments_[i].access);
        if (!is_left_on_device_[i])
            return multiply_on_host((is_start ? inputs_ : outputs_)[i].on_host(), band, x);
        const Region matrix = is_start ? start_of(i) : device_buffers[i];
        DeviceVerifier* verifier = workspace_.verifier_for(matrix);
        return verifier != nullptr ? verifier->multiply(matrix, band, x)
                                   : std::vector<double>(band.product_length(), NAN);
    };
    double largest = 0;
    for (const auto& equation : job_.equations)
        largest =
            std::max(largest, residual_of(equation, arguments_, mix(seed_, arguments_.size()), multiply));
    return largest;
}

/// Returns the residual as a share of its tolerance.
double KernelFixture::run_cheap_check() {
    if (job_.kernel.is_library) reset_floating_point();
    const double tolerance = job_.call.check_tolerance;
    double residual = job_.check ? call_check() : residual_of_equations();
    if (residual > tolerance && bring_to_host()) residual = residual_of_equations();
    if (!(std::abs(residual) <= tolerance)) {
        throw Fault(Outcome::wrong_result,
                    fmt::format("the check's residual is {:.3g}, above its tolerance of {:.3g}", residual,
                                tolerance));
    }
    has_passed_check_ = true;
    return residual == 0 ? 0 : std::abs(residual) / tolerance;
}

}  // namespace perfcal
