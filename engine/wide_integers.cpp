#include "engine/wide_integers.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"

namespace perfcal::engine {
namespace {

// A reference that takes this much longer than usual has taken the values for counts.
constexpr double least_reference_timeout_s = 0.3;
constexpr double greatest_slowdown = 20;

// They leave room for a product, a long sum and a sum of two.
constexpr std::array rising_bits{8, 12, 16, 24, 30, 32, 48, 62, 64};

/// So many of the type's bits; without negative values, a signed type has one fewer.
IntegerWidth width_of(ElementType type, int bits, bool may_be_negative) {
    const bool is_signed = with_type(type, [](auto zero) { return std::is_signed_v<decltype(zero)>; });
    return {is_signed && !may_be_negative ? bits - 1 : bits, is_signed && may_be_negative};
}

int bits_in(ElementType type) {
    return 8 * static_cast<int>(size_of(type));
}

bool is_wide(const Argument& argument) {
    return argument.width.bits > 0;
}

}  // namespace

bool is_free_integer(const Argument& argument) {
    return is_input(argument.access) && is_integer(argument.type) && !argument.range && !argument.file &&
           argument.fields.empty() && !(argument.texture && argument.texture->format.is_unorm);
}

bool WideIntegers::takes(KernelJob job, const HostFunction& reference, uint32_t seed, double usual_s) {
    job.reference = reference;
    job.tries_reference_alone = true;
    worker_->send(CellRequest{.seed = seed, .job = std::move(job)});
    return std::holds_alternative<Measured>(
        worker_->wait({.reference = least_reference_timeout_s + greatest_slowdown * usual_s}, tick_));
}

/// All grow together, so that one factor of a product does not take all the room; and each stops by itself,
/// so that an index does not hold the data back.
void WideIntegers::search_widths(KernelJob& job, const HostFunction& reference, uint32_t seed,
                                 double usual_s) {
    std::vector<Argument*> growing;
    for (auto& argument : job.call.arguments) {
        argument.width = {};
        if (is_free_integer(argument)) growing.push_back(&argument);
    }
    for (const int bits : rising_bits) {
        const auto grows = [&](Argument& argument, bool may_be_negative) {
            const IntegerWidth before =
                std::exchange(argument.width, width_of(argument.type, bits, may_be_negative));
            if (takes(job, reference, seed, usual_s)) return true;
            argument.width = before;
            return false;
        };
        std::erase_if(growing, [&](Argument* each) {
            if (bits > bits_in(each->type)) return true;
            return is_wide(*each) ? !grows(*each, each->width.is_signed)
                                  : !grows(*each, true) && !grows(*each, false);
        });
    }
}

std::optional<KernelJob> WideIntegers::widen(KernelJob job, const HostFunction& strict_reference,
                                             uint32_t seed, double usual_s, Tick tick) {
    tick_ = std::move(tick);
    job.probes_outputs = false;
    std::vector<Argument>& arguments = job.call.arguments;
    std::string key = job.reference.value().program.library + job.reference->entry;
    for (const auto& argument : arguments)
        key += fmt::format(" {} {}", argument.name, name_of(argument.type));
    auto& [build, widths] = of_reference_[key];
    for (const auto& reference : {strict_reference, *job.reference}) {
        if (!build && takes(job, reference, seed, usual_s)) build = reference;
    }
    if (!build) return std::nullopt;

    for (size_t i = 0; i < arguments.size(); ++i) {
        Argument& argument = arguments[i];
        if (is_free_integer(argument))
            argument.width =
                widths.empty() ? width_of(argument.type, bits_in(argument.type), true) : widths[i];
    }
    if (std::ranges::any_of(arguments, is_wide) && !takes(job, *build, seed, usual_s))
        search_widths(job, *build, seed, usual_s);
    widths.clear();
    for (const auto& argument : arguments) widths.push_back(argument.width);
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

}  // namespace perfcal::engine
