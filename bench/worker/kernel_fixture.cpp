#include "bench/worker/kernel_fixture.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <utility>

#include "bench/worker/core_load.h"
#include "bench/worker/early_reads.h"
#include "bench/worker/fault.h"
#include "bench/worker/host_function.h"
#include "bench/worker/inputs.h"
#include "bench/worker/process_state.h"
#include "core/records.h"
#include "core/stopwatch.h"

namespace perfcal {
namespace {

// A processor remembers some 10^5 branches at most, and so no more elements than these hold.
constexpr size_t most_memorised_bytes = 1 * mib;

const KernelJob& announced(const KernelJob& job, const Announce& announce) {
    announce(Phase::prepare);
    return job;
}

}  // namespace

KernelFixture::KernelFixture(const MachineMap& machine, Workspace& workspace, Kernel& kernel,
                             const KernelJob& job, uint64_t seed, const Announce& announce, Costs& costs)
    : job_(announced(job, announce)),
      announce_(announce),
      data_(workspace, job, seed),
      task_(kernel, job.call, data_.on_device, workspace.device()),
      expected_(data_,
                [this] {
                    reset_outputs();
                    execute();
                }),
      digests_(data_.arguments.size()) {
    const ActivityTimer timer(Activity::making_inputs);
    if (job.loaded && job.call.setup)
        throw Fault(Outcome::unsupported,
                    "every core would share what its setup makes; measure it without --loaded");
    const Stopwatch preparing;
    if (!data_.is_prepared()) data_.make_inputs();
    data_.guard();
    set_up();
    costs.handling += preparing.seconds();
    if (!data_.is_prepared()) prepare_expected(costs);
    data_.note_prepared();

    launch = task_.launch;
    device_buffers = data_.on_device;
    if (std::ranges::any_of(data_.arguments,
                            [](const Argument& each) { return each.is_taken && each.is_restored(); }))
        restore = [this] { restore_inputs(); };
    size_t input_bytes = 0;
    for (const Region input : data_.inputs) input_bytes += input.bytes;
    // A setup may have analysed the inputs.
    if (workspace.device().is_host() && input_bytes > 0 && input_bytes <= most_memorised_bytes &&
        !job.call.setup) {
        draw_inputs = [this](uint64_t draw) {
            data_.write_draw(draw);
            task_.copy_in();
        };
    }
    if (job.loaded) {
        start_load = [this, &machine, &kernel] { return std::make_shared<CoreLoad>(machine, kernel, data_); };
    }
}

void KernelFixture::prepare_expected(Costs& costs) {
    if (job_.reference) {
        announce_(Phase::reference);
        load_entry(job_.reference->program,
                   job_.reference->entry);  // not part of what the next size will cost
    }
    const ActivityTimer timer(Activity::references);
    const Stopwatch referring;
    expected_.prepare();
    if (job_.reference || job_.saved) costs.reference = referring.seconds();
    if (job_.reference && job_.program.has_host_code()) reset_floating_point();
    announce_(Phase::prepare);
}

void KernelFixture::set_up() {
    if (job_.init && job_.init->program.sources == job_.program.sources &&
        std::ranges::count(job_.program.entries, job_.init->entry) != 0 && !job_.program.is_prebuilt()) {
        // The variant has statics of its own, which see the same init.
        KernelJob own = job_;
        own.init->program = job_.program;
        HostBuffers buffers;
        std::list<std::vector<std::byte>> untaken;
        for (size_t i = 0; i < data_.arguments.size(); ++i) {
            const Argument& argument = data_.arguments[i];
            buffers.push_back(argument.is_taken ? bytes_of(data_.on_device[i])
                                                : untaken.emplace_back(argument.bytes()));
        }
        make_inputs(own, data_.seed, buffers);
    }
    data_.upload_inputs();
    if (!job_.call.setup) return;
    reset_outputs();
    task_.setup();
    data_.workspace.device().finish();
    data_.upload_inputs();  // a planner may use them for its trials
}

void KernelFixture::tear_down() {
    announce_(Phase::prepare);
    task_.teardown();
    data_.workspace.device().finish();
}

void KernelFixture::restore_inputs() {
    data_.restore();
    task_.copy_in();
}

void KernelFixture::reset_outputs() {
    for (size_t i = 0; i < data_.arguments.size(); ++i) {
        if (data_.arguments[i].access == Access::write) data_.poison(i);
    }
    restore_inputs();
}

void KernelFixture::execute() {
    announce_(Phase::execute);
    restore_inputs();
    launch.run();
    task_.copy_out();
    data_.workspace.device().finish();
}

void KernelFixture::verify(Measured& result) {
    task_.copy_out();
    data_.check_untouched();
    std::optional<Fault> fault;
    try {
        judge_outputs(result);
    } catch (const Fault& found) {
        if (found.outcome != Outcome::wrong_result) throw;
        fault = found;
    }
    const bool is_first = executions_judged_++ == 0;
    const auto early_read =
        is_first && job_.probes_outputs ? find_early_read(data_, [this] { execute(); }) : std::nullopt;
    if (fault || early_read) {
        announce_(Phase::verify);
        throw Fault(Outcome::wrong_result, !early_read ? fault->what()
                                           : !fault    ? *early_read
                                                       : fmt::format("{}: {}", *early_read, fault->what()));
    }
    result.measurement.verification = verification();
    if (!job_.saves_to.empty()) expected_.save();
}

void KernelFixture::judge_outputs(Measured& result) {
    bool is_new_output = !has_passed_check_;
    bool needs_host = false;
    for (size_t i = 0; i < data_.arguments.size(); ++i) {
        const Argument& argument = data_.arguments[i];
        if (!is_output(argument.access)) continue;
        const auto digest = data_.workspace.digest(data_.result_of(i), argument.type);
        const auto earlier = std::exchange(digests_[i], digest);
        if (digest && earlier == digest) continue;
        if (digest && earlier && must_repeat)
            throw Fault(Outcome::wrong_result,
                        fmt::format("{} differs in execution {} from earlier ones with the same inputs",
                                    argument.name, executions_judged_ + 1));
        const bool is_known = job_.reference || job_.saved || argument.has_expected() ||
                              (job_.repeats && executions_judged_ > 0);
        if (is_known) {
            expected_.compare_output(i, digest, result);
        } else if (job_.repeats || !job_.saves_to.empty()) {
            keep_as_expected(i, result);
        }
        if (data_.is_left_on_device[i]) {
            needs_host |= !digest || digest->has_nan;
            is_new_output = true;
        } else if (has_check(job_) || !(is_known || job_.repeats || !job_.saves_to.empty())) {
            is_new_output |= fetch_output(i);
        }
    }
    if (needs_host && data_.bring_to_host()) fetch_all_outputs();
    if (has_check(job_) && is_new_output)
        result.measurement.error = std::max(result.measurement.error, run_cheap_check());
}

Verification KernelFixture::verification() const {
    const bool is_given = std::ranges::all_of(
        data_.arguments, [](const Argument& each) { return !is_output(each.access) || each.has_expected(); });
    if (job_.reference || is_given) return Verification::full;
    const Verification by_values = job_.saved                               ? job_.saved->verification
                                   : job_.repeats && executions_judged_ > 1 ? Verification::repeat
                                                                            : Verification::guards;
    return has_check(job_) ? std::max(by_values, Verification::residual) : by_values;
}

/// Nothing says which elements it should write, so it may leave some.
void KernelFixture::keep_as_expected(size_t index, Measured& result) {
    const Argument& argument = data_.arguments[index];
    std::byte* kept = data_.expected[index].on_host();
    Comparison comparison(argument.type);
    data_.workspace.inspect(data_.result_of(index), [&](std::span<const std::byte> slice, size_t offset) {
        comparison.plausible(slice, offset, true);
        std::ranges::copy(slice, kept + offset);
    });
    fail_if_wrong(comparison, argument, "",
                  "; if its inputs must be positive or the like, give them a 'range' or an 'init'");
    if (argument.access == Access::write && is_unwritten(argument, kept))
        throw Fault(Outcome::wrong_result,
                    fmt::format("it writes nothing to {}; check the 'access' and the order of the 'args'",
                                argument.name));
    if (comparison.gap_count() == 0) return;
    result.outputs_have_gaps = true;
    result.details[partly_unwritten] = argument.name;
}

bool KernelFixture::fetch_output(size_t index) {
    Comparison comparison(data_.arguments[index].type);
    std::byte* fetched = data_.fetched[index].on_host();
    std::atomic<bool> differs = false;
    data_.workspace.inspect(data_.result_of(index), [&](std::span<const std::byte> slice, size_t offset) {
        if (has_passed_check_ && std::memcmp(fetched + offset, slice.data(), slice.size()) == 0) return;
        differs = true;
        comparison.plausible(slice, offset, job_.outputs_have_gaps || has_expected_outputs(job_));
        if (has_check(job_)) std::memcpy(fetched + offset, slice.data(), slice.size());
    });
    fail_if_wrong(comparison, data_.arguments[index]);
    return differs;
}

void KernelFixture::fetch_all_outputs() {
    has_passed_check_ = false;
    for (size_t i = 0; i < data_.arguments.size(); ++i) {
        if (is_output(data_.arguments[i].access)) fetch_output(i);
    }
}

double KernelFixture::call_check() {
    HostCall::Extra extra{.returns_real = true};
    for (const size_t place : job_.check.value().arguments) {
        if (data_.arguments[place].access == Access::readwrite)
            extra.pointers.push_back(data_.inputs[place].on_host());
    }
    return call_function(*job_.check, job_.call, data_.host_addresses(data_.fetched), extra);
}

double KernelFixture::residual_of_equations() {
    const auto multiply = [&](const Factor& factor, const Band& band, const std::vector<double>& x) {
        const size_t i = factor.argument;
        const bool is_start = factor.is_old || data_.arguments[i].access == Access::read;
        if (!data_.is_left_on_device[i])
            return multiply_on_host((is_start ? data_.inputs : data_.fetched)[i].on_host(), band, x);
        const Region matrix = is_start ? data_.start_of(i) : data_.result_of(i);
        // A verifier that has been dropped gives a residual that fails, and then the host judges.
        DeviceVerifier* verifier = data_.workspace.verifier_for(matrix);
        return verifier != nullptr ? verifier->multiply(matrix, band, x)
                                   : std::vector<double>(band.product_length(), NAN);
    };
    double largest = 0;
    for (const auto& equation : job_.equations)
        largest = std::max(largest, residual_of(equation, data_.arguments,
                                                mix(data_.seed, data_.arguments.size()), multiply));
    return largest;
}

double KernelFixture::run_cheap_check() {
    if (job_.program.has_host_code()) reset_floating_point();
    const double tolerance = job_.call.check_tolerance;
    double residual = job_.check ? call_check() : residual_of_equations();
    if (residual > tolerance && data_.bring_to_host()) {
        fetch_all_outputs();
        residual = residual_of_equations();
    }
    if (!(std::abs(residual) <= tolerance))
        throw Fault(Outcome::wrong_result,
                    fmt::format("the check's residual is {:.3g}, above its tolerance of {:.3g}", residual,
                                tolerance));
    has_passed_check_ = true;
    return residual == 0 ? 0 : std::abs(residual) / tolerance;
}

}  // namespace perfcal
