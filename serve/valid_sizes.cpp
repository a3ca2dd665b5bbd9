#include "serve/valid_sizes.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/transfer.h"
#include "core/units.h"
#include "host/machine.h"

namespace perfcal {
namespace {

ValidSizes::Terms terms_for(const Configuration& configuration, const ServedPool& pool) {
    const SeriesRecord& record = pool.record();
    ValidSizes::Terms terms{pool.wrong_configurations.contains(configuration),
                            !pool.is_imported() && configuration != record.constraints.defaults};
    std::vector<std::string> variables = record.codelet.size_names();
    std::vector<double> tunables;
    for (const auto& [name, value] : configuration) {
        variables.push_back(name);
        tunables.push_back(numeric_value(value));
    }
    for (const auto& text : record.constraints.require) {
        Expression condition = Expression(text, variables, Arithmetic::integer).with_last_fixed(tunables);
        if (!condition.used_variables().empty() || condition.evaluate({}) == 0)
            terms.requirements.push_back({std::move(condition), "it requires " + text});
    }
    return terms;
}

ValidSizes::Verified verified_sizes(const Pool& pool) {
    const size_t count = pool.record().codelet.sizes.size();
    ValidSizes::Verified verified{Sizes(count, INT64_MAX), Sizes(count, 0)};
    for (const auto* member : pool.series) {
        for (const auto* time : pool.times_of(*member)) {
            if (time->verification <= Verification::guards) continue;
            for (size_t axis = 0; axis < count; ++axis) {
                verified.least[axis] = std::min(verified.least[axis], time->sizes[axis]);
                verified.greatest[axis] = std::max(verified.greatest[axis], time->sizes[axis]);
            }
            verified.greatest_volume = std::max(verified.greatest_volume, volume(time->sizes));
        }
    }
    return verified;
}

}  // namespace

bool ValidSizes::Verified::contains(std::span<const int64_t> sizes) const {
    double product = 1;
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
        if (sizes[axis] < least[axis] || sizes[axis] > greatest[axis]) return false;
        product *= static_cast<double>(sizes[axis]);
    }
    return product <= greatest_volume;
}

ValidSizes::ValidSizes(const ServedPool& pool)
    : tuning_(pool.record().tuning), capacity_(pool.record().constraints.capacity) {
    const SeriesRecord& record = pool.record();
    const CodeletInfo& codelet = record.codelet;
    const auto add_terms = [&](const auto& entry) {
        terms_[entry.configuration] = terms_by_place_.emplace_back(terms_for(entry.configuration, pool));
    };
    std::ranges::for_each(tuning_.ranges, add_terms);
    std::ranges::for_each(tuning_.exceptions, add_terms);
    if (pool.series.front()->is_tuned()) {
        terms_.try_emplace(record.constraints.defaults, terms_for(record.constraints.defaults, pool));
        verified_ = verified_sizes(pool);
        unverified_ =
            verified_.greatest_volume == 0
                ? "its tuned configuration has not been verified"
                : fmt::format("its tuned configuration was verified only from {} to {}",
                              codelet.describe(verified_.least), codelet.describe(verified_.greatest));
    }

    if (capacity_.total == 0 && record.device.resource == host_resource) capacity_.total = physical_memory();
    for (const auto& buffer : codelet.buffers)
        buffer_bytes_.emplace_back(buffer.bytes, codelet.size_names(), Arithmetic::integer);
    if (is_transfer_name(codelet.name) && !codelet.bytes.empty())
        buffer_bytes_.emplace_back(codelet.sizes.at(0).name, codelet.size_names(), Arithmetic::integer);
    too_large_ = fmt::format("its buffers do not fit the device's {}",
                             format_bytes(static_cast<double>(capacity_.total)));
    if (capacity_.largest_buffer != 0)
        too_large_ +=
            fmt::format(", at most {} each", format_bytes(static_cast<double>(capacity_.largest_buffer)));

    surely_fitting_ = largest_fitting_size(codelet.sizes.size());
    const bool has_terms = std::ranges::any_of(terms_by_place_, [](const Terms& each) {
        return each.is_wrong || each.is_tuned || !each.requirements.empty();
    });
    surely_allowed_ = has_terms ? 0 : surely_fitting_;
}

bool ValidSizes::fits(std::span<const double> sizes) const {
    double total = 0;
    double largest = 0;
    for (const auto& buffer : buffer_bytes_) {
        const double bytes = buffer.evaluate(sizes);
        total += bytes;
        largest = std::max(largest, bytes);
    }
    return capacity_.holds(total, largest);
}

/// With all the sizes equal, to within a factor of two. Buffers grow with their sizes.
int64_t ValidSizes::largest_fitting_size(size_t count) const {
    int64_t size = 1;
    while (size <= static_cast<int64_t>(largest_exact) && fits(std::vector(count, static_cast<double>(size))))
        size *= 2;
    return size / 2;
}

std::string_view ValidSizes::objection(std::span<const int64_t> sizes) const {
    const Terms& terms = terms_by_place_[tuning_.place_of(sizes)];
    if (terms.is_wrong) return "its configuration has given a wrong result there";
    std::array<double, most_sizes> values{};
    std::ranges::transform(sizes, values.begin(), [](int64_t size) { return static_cast<double>(size); });
    for (const auto& requirement : terms.requirements) {
        if (requirement.condition.evaluate(values) == 0) return requirement.objection;
    }
    if (std::ranges::any_of(sizes, [&](int64_t size) { return size > surely_fitting_; }) && !fits(values))
        return too_large_;
    return terms.is_tuned && !verified_.contains(sizes) ? unverified_ : std::string_view{};
}

}  // namespace perfcal
