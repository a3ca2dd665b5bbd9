#include "cli/measuring/wide_integers.h"

#include <fmt/core.h>

#include <algorithm>

#include "bench/supervisor/discovery.h"
#include "cli/installation.h"
#include "core/backend.h"
#include "core/text.h"

namespace perfcal {
namespace {

// A reference that takes this much longer than usual has taken the values for counts.
constexpr double least_patience_s = 0.3;
constexpr double greatest_slowdown = 20;

/// From the whole type down, with room for a sum of two, a long sum and a product.
std::vector<IntegerWidth> widths_of(ElementType type) {
    const bool is_signed = with_type(type, [](auto zero) { return std::is_signed_v<decltype(zero)>; });
    std::vector<IntegerWidth> widths;
    for (const int bits : {64, 62, 48, 32, 30, 24, 16, 12, 8}) {
        if (bits > 8 * static_cast<int>(size_of(type))) continue;
        if (is_signed) widths.push_back({bits, true});
        widths.push_back({is_signed ? bits - 1 : bits, false});
    }
    return widths;
}

/// None if all have been refused.
IntegerWidth width_after(ElementType type, size_t refused) {
    const std::vector<IntegerWidth> widths = widths_of(type);
    return refused < widths.size() ? widths[refused] : IntegerWidth{};
}

bool is_wide(const Argument& argument) {
    return argument.width.bits > 0;
}

}  // namespace

bool is_free_integer(const Argument& argument) {
    return is_input(argument.access) && !is_real(argument.type) && !argument.range;
}

WideIntegers::WideIntegers(Tick tick)
    : tick_(std::move(tick)), worker_(worker_executable(private_folder(), host_backend)) {}

bool WideIntegers::takes(KernelJob job, const Function& reference, uint32_t seed, double usual_s) {
    job.reference = reference;
    job.tries_reference_alone = true;
    worker_.send(CellRequest{.seed = seed, .job = std::move(job)});
    try {
        return std::holds_alternative<Measured>(
            worker_.wait({.reference = least_patience_s + greatest_slowdown * usual_s}, tick_));
    } catch (...) {
        worker_.stop();  // or its answer would be taken for the next request's
        throw;
    }
}

std::optional<KernelJob> WideIntegers::widen(KernelJob job, const Function& strict_reference, uint32_t seed,
                                             double usual_s) {
    std::vector<Argument>& arguments = job.call.arguments;
    std::string key = job.reference.value().path + job.reference->entry;
    for (const auto& argument : arguments)
        key += fmt::format(" {} {}", argument.name, name_of(argument.type));
    auto& [judge, refused] = of_reference_[key];
    for (const auto& reference : {strict_reference, *job.reference}) {
        if (!judge && takes(job, reference, seed, usual_s)) judge = reference;
    }
    if (!judge) return std::nullopt;

    refused.resize(arguments.size());
    const auto set_width = [&, &counts = refused](size_t i) {
        if (is_free_integer(arguments[i])) arguments[i].width = width_after(arguments[i].type, counts[i]);
        return is_wide(arguments[i]);
    };
    for (size_t i = 0; i < arguments.size(); ++i) set_width(i);
    if (std::ranges::any_of(arguments, is_wide) && !takes(job, *judge, seed, usual_s)) {
        // One at a time, so that an index does not hold the data back.
        for (auto& argument : arguments) argument.width = {};
        for (size_t i = 0; i < arguments.size(); ++i) {
            while (set_width(i) && !takes(job, *judge, seed, usual_s)) ++refused[i];
        }
    }
    if (std::ranges::none_of(arguments, is_wide)) return std::nullopt;
    // A tolerance in the manifest was chosen for the usual values.
    for (auto& argument : arguments) argument.follows_scale |= argument.atol > 0;
    return job;
}

std::string WideIntegers::describe(const KernelJob& job) {
    std::vector<std::string> parts;
    for (const auto& argument : job.call.arguments) {
        const auto [bits, is_signed] = argument.width;
        if (bits == 0) continue;
        parts.push_back(is_signed ? fmt::format("{1} from -2^{0} to 2^{0} - 1", bits - 1, argument.name)
                                  : fmt::format("{} from 0 to 2^{} - 1", argument.name, bits));
    }
    return join(parts, ", ");
}

}  // namespace perfcal
