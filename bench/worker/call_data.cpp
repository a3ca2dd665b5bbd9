#include "bench/worker/call_data.h"

#include <fmt/format.h>

#include <algorithm>

#include "bench/worker/fault.h"
#include "bench/worker/inputs.h"
#include "bench/worker/tolerance.h"

namespace perfcal {
namespace {

// The verifier's vectors are pinned, and one group of its threads sums a whole row.
constexpr size_t longest_side_on_device = 1 << 20;

constexpr std::string_view changed_input = "changed a read-only input: ";

using Filter = std::function<bool(size_t)>;

/// A set of regions from one arena for each filter, with room for the buffers that pass it.
std::vector<std::vector<Region>> partition(Arena& arena, const std::vector<Argument>& arguments,
                                           const std::vector<Filter>& filters) {
    std::vector<size_t> sizes;
    for (const auto& filter : filters) {
        for (size_t i = 0; i < arguments.size(); ++i)
            sizes.push_back(arguments[i].is_buffer() && filter(i) ? arguments[i].bytes() : 0);
    }
    const std::vector<Region> regions = arena.partition(sizes);
    std::vector<std::vector<Region>> sets;
    for (auto first = regions.begin(); first != regions.end(); first += std::ssize(arguments))
        sets.emplace_back(first, first + std::ssize(arguments));
    return sets;
}

bool is_for_host_code(const KernelJob& job, size_t place) {
    return std::ranges::any_of(std::array{&job.init, &job.reference, &job.check}, [&](const auto* function) {
        return *function && std::ranges::count((*function)->arguments, place) != 0;
    });
}

std::string describe_contents(const KernelJob& job, uint64_t seed) {
    std::string text = fmt::format("{} {} {} {}", seed, job.saved ? job.saved->serial : 0,
                                   has_expected_outputs(job), has_check(job));
    for (const auto* function : {&job.init, &job.reference, &job.check}) {
        text += *function ? fmt::format("\n{}\n{}", (*function)->program.library, (*function)->entry) : "\n";
        for (const size_t place : *function ? (*function)->arguments : Places{})
            text += fmt::format(" {}", place);
    }
    for (size_t i = 0; i < job.call.arguments.size(); ++i) {
        const Argument& argument = job.call.arguments[i];
        if (!argument.has_start() && !is_output(argument.access) && !is_for_host_code(job, i)) continue;
        text += fmt::format("\n{} {} {} {} {} {} {}", i, name_of(argument.type), name_of(argument.access),
                            argument.value, argument.count, argument.width.bits, argument.width.is_signed);
        text +=
            fmt::format(" {} {} {}", argument.rows, argument.diagonal, argument.expected_value.value_or(NAN));
        if (argument.range) text += fmt::format(" {} {}", argument.range->first, argument.range->second);
        for (const auto& field : argument.fields)
            text += fmt::format(" {} {}", name_of(field.type), field.value);
        for (const auto& file : {argument.file, argument.expected_file})
            text += file ? file->path + '\n' : "\n";
    }
    return text;
}

/// The arena's own, if they are this job's.
std::shared_ptr<HostContents> contents_for(const KernelJob& job, uint64_t seed, const Arena& arena) {
    std::string description = describe_contents(job, seed);
    if (arena.contents && arena.contents->description == description) return arena.contents;
    return std::make_shared<HostContents>(HostContents{.description = std::move(description)});
}

bool is_from_pattern(const Argument& argument) {
    return !argument.file && argument.fields.empty();
}

}  // namespace

bool has_expected_outputs(const KernelJob& job) {
    return job.reference || job.saved || job.repeats || !job.saves_to.empty() ||
           std::ranges::any_of(job.call.arguments, &Argument::has_expected);
}

void fail_if_wrong(const Comparison& comparison, const Argument& argument, std::string_view before,
                   std::string_view after) {
    if (comparison.wrong_count() == 0) return;
    throw Fault(Outcome::wrong_result,
                fmt::format("{}{}[{}] {} ({} of {} elements wrong){}", before, argument.name,
                            comparison.first_wrong(), comparison.complaint(), comparison.wrong_count(),
                            argument.count, after));
}

CallData::CallData(Workspace& own_workspace, const KernelJob& own_job, uint64_t own_seed)
    : workspace(own_workspace),
      job(own_job),
      arguments(job.call.arguments),
      seed(own_seed),
      is_left_on_device(arguments.size()),
      contents(contents_for(job, seed, workspace.on_host())),
      is_prepared_(workspace.on_host().contents == contents),
      digests_(arguments.size()) {
    const Filter is_written = [&](size_t i) {
        return is_output(arguments[i].access) ||
               (arguments[i].access == Access::scratch && is_for_host_code(job, i));
    };
    const bool has_both = has_expected_outputs(job) && has_check(job);
    const auto on_host = partition(workspace.on_host(), arguments,
                                   {[&](size_t i) { return arguments[i].has_start(); }, is_written,
                                    [&](size_t i) { return has_both && is_written(i); }});
    std::tie(inputs, expected, fetched) = std::tie(on_host[0], on_host[1], on_host[has_both ? 2 : 1]);
    const auto sets =
        partition(workspace.on_device(), arguments,
                  {[&](size_t i) { return arguments[i].is_taken; },
                   [&](size_t i) { return arguments[i].is_taken && arguments[i].is_restored(); }});
    std::tie(on_device, initial_) = std::tie(sets[0], sets[1]);

    if (has_expected_outputs(job) || job.init || job.check) return;
    for (size_t i = 0; i < arguments.size(); ++i) {
        const Argument& argument = arguments[i];
        const DeviceVerifier* verifier = workspace.verifier_for(on_device[i]);
        const bool is_long = std::max(argument.rows, argument.columns()) > longest_side_on_device;
        is_left_on_device[i] = verifier != nullptr && is_from_pattern(argument) &&

                               (job.equations.empty() || (verifier->can_multiply() && !is_long));
    }
}

void CallData::note_prepared() {
    if (std::ranges::count(is_left_on_device, true) == 0) workspace.on_host().contents = contents;
}

std::vector<void*> CallData::host_addresses(const std::vector<Region>& written) const {
    std::vector<void*> addresses;
    for (size_t i = 0; i < arguments.size(); ++i)
        addresses.push_back((arguments[i].access == Access::read ? inputs : written)[i].on_host());
    return addresses;
}

Region CallData::start_of(size_t index) const {
    return (arguments[index].access == Access::read ? on_device : initial_)[index];
}

std::vector<std::byte> CallData::fetch(Region region) const {
    std::vector<std::byte> bytes(region.bytes);
    workspace.inspect(region, [&](std::span<const std::byte> slice, size_t offset) {
        std::ranges::copy(slice, &bytes[offset]);
    });
    return bytes;
}

void CallData::make_inputs() {
    // What an init function writes to an output must not take the place of the expected values.
    std::vector<std::vector<std::byte>> discarded;
    HostBuffers buffers;
    for (size_t i = 0; i < arguments.size(); ++i) {
        if (arguments[i].has_start()) {
            buffers.push_back(bytes_of(is_left_on_device[i] ? Region{} : inputs[i]));
        } else {
            buffers.push_back(has_made_inputs_ && job.init ? discarded.emplace_back(expected[i].bytes)
                                                           : bytes_of(expected[i]));
        }
    }
    has_made_inputs_ = true;
    contents->input_hashes.clear();
    perfcal::make_inputs(job, seed, buffers);
}

void CallData::guard() {
    std::vector<GuardZones::Buffer> guarded;
    for (size_t i = 0; i < arguments.size(); ++i) {
        if (on_device[i].bytes == 0) continue;
        guarded.push_back({on_device[i], arguments[i].type, arguments[i].name});
        if (arguments[i].access == Access::scratch) poison(i);
    }
    guard_zones_.emplace(workspace, std::move(guarded), seed);
}

void CallData::upload_inputs() {
    for (size_t i = 0; i < arguments.size(); ++i) {
        const Argument& argument = arguments[i];
        if (!argument.has_start() || !argument.is_taken) continue;
        const Region start = start_of(i);
        const Pattern pattern = input_pattern(argument, i, seed);
        if (is_left_on_device[i]) {
            workspace.fill(start, pattern);
            if (argument.access == Access::read) digests_[i] = workspace.digest(start);
            continue;
        }
        if (workspace.verifier_for(start) != nullptr) {
            if (!contents->input_hashes.contains(i))
                contents->input_hashes[i] = digest_of(bytes_of(inputs[i]));
            digests_[i] = Digest{contents->input_hashes[i]};
            // An init function may well have left this one as it was.
            const bool may_be_pattern = is_from_pattern(argument) && pattern.can_be_made_on_device();
            if (may_be_pattern) workspace.fill(start, pattern);
            if (may_be_pattern && workspace.digest(start) == digests_[i]) continue;
        }
        workspace.copy_from_host(start, inputs[i].on_host());
    }
}

void CallData::restore() {
    for (size_t i = 0; i < arguments.size(); ++i) {
        if (initial_[i].bytes != 0) workspace.device().copy(on_device[i], initial_[i]);
    }
}

void CallData::poison(size_t index) {
    workspace.fill(on_device[index], {Pattern::Kind::poison, arguments[index].type});
}

/// The inputs end in this thread's caches, as they do when they are repeated. The usual ones are copied, as
/// they would come out otherwise under a rounding mode that the kernel has left.
void CallData::write_draw(uint64_t draw) {
    drawn_.resize(arguments.size());
    const auto current = [&](size_t i) { return draw_ != 0 ? drawn_[i].data() : inputs[i].on_host(); };
    // New inputs would hide what the kernel has done to the last ones.
    for (size_t i = 0; i < arguments.size(); ++i) {
        if (arguments[i].access == Access::read)
            fail_if_wrong(*compare_exactly(i, current(i)), arguments[i], changed_input);
    }
    draw_ = draw;
    HostBuffers buffers;
    for (size_t i = 0; i < arguments.size(); ++i) {
        drawn_[i].resize(std::max(inputs[i].bytes, job.init ? expected[i].bytes : 0));
        buffers.emplace_back(drawn_[i]);
    }
    if (draw != 0) perfcal::make_inputs(job, mix(seed, draw), buffers);
    for (size_t i = 0; i < arguments.size(); ++i) {
        if (start_of(i).bytes != 0) workspace.device().upload(start_of(i), current(i));
    }
    workspace.device().finish();
}

void CallData::perturb_inputs(double error, uint64_t draw) {
    contents->input_hashes.clear();
    for (size_t i = 0; i < arguments.size(); ++i)
        perturb(arguments[i].type, bytes_of(inputs[i]), error, mix(mix(seed, draw), i));
}

bool CallData::bring_to_host() {
    if (std::ranges::count(is_left_on_device, true) == 0) return false;
    is_left_on_device.assign(arguments.size(), false);
    make_inputs();
    return true;
}

void CallData::check_untouched() {
    // Stray writes first: they are often the cause of the wrong outputs that they come with.
    guard_zones_.value().check();
    for (size_t i = 0; i < arguments.size(); ++i) {
        if (arguments[i].access == Access::read) check_unchanged(i);
    }
}

std::unique_ptr<Comparison> CallData::compare_exactly(size_t index, const std::byte* wanted) const {
    auto comparison = std::make_unique<Comparison>(arguments[index].type);
    workspace.inspect(on_device[index], [&](std::span<const std::byte> slice, size_t offset) {
        comparison->exact(slice, offset, wanted + offset);
    });
    return comparison;
}

void CallData::check_unchanged(size_t index) {
    if (digests_[index] && workspace.digest(on_device[index]) == digests_[index]) return;
    if (is_left_on_device[index]) bring_to_host();
    const auto with_host_copy = compare_exactly(index, inputs[index].on_host());
    if (with_host_copy->wrong_count() == 0) return;
    // Either copy may be the one that changed; new inputs tell which.
    make_inputs();
    if (compare_exactly(index, inputs[index].on_host())->wrong_count() == 0)
        throw Fault(
            Outcome::wrong_result,
            fmt::format("the reference or the check changed the read-only input {}", arguments[index].name));
    fail_if_wrong(*with_host_copy, arguments[index], changed_input);
}

}  // namespace perfcal
