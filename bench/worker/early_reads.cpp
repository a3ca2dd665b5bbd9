#include "bench/worker/early_reads.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bench/worker/tolerance.h"

namespace perfcal {
namespace {

using Snapshot = std::vector<std::vector<std::byte>>;

constexpr size_t most_probed_bytes = 256 * mib;
constexpr double telling_difference = 0.1;  // far more than another order of atomic sums gives

/// An integer may be a struct, and so be written in part.
bool differs(ElementType type, const std::vector<std::byte>& marked, const std::vector<std::byte>& cleared,
             bool may_be_unwritten) {
    if (marked == cleared) return false;
    const ElementType unit = is_integer(type) ? ElementType::u8 : type;
    const double scale = is_integer(type) ? 0 : magnitudes_of(type, cleared).typical;
    return with_type(unit, [&]<class T>(T /*zero*/) {
        for (size_t i = 0; i < marked.size() / sizeof(T); ++i) {
            const auto one = static_cast<double>(element<T>(marked.data(), i));
            const auto other = static_cast<double>(element<T>(cleared.data(), i));
            const double limit = is_integer(type) ? 0 : telling_difference * (scale + std::abs(other));
            if (!(may_be_unwritten && is_poison(unit, &marked[i * sizeof(T)])) &&
                (std::isnan(one) != std::isnan(other) || std::abs(one - other) > limit))
                return true;
        }
        return false;
    });
}

class EarlyReadProbe {
public:
    EarlyReadProbe(CallData& data, const std::function<void()>& execute) : data_(data), execute_(execute) {
        for (size_t i = 0; i < data.arguments.size(); ++i) {
            const Argument& argument = data.arguments[i];
            // A setup may have filled a workspace.
            const bool is_blank =
                argument.access == Access::scratch && !argument.has_start() && !data.job.call.setup;
            if (argument.is_taken && (argument.access == Access::write || is_blank)) blank_.push_back(i);
        }
    }

    /// Each finding is seen twice, so that a kernel that is merely erratic is not blamed for this.
    std::optional<size_t> find() {
        size_t bytes = 0;
        for (const Region region : data_.expected) bytes += region.bytes;
        if (blank_.empty() || bytes > most_probed_bytes) return std::nullopt;
        const Snapshot first = snapshot();
        const Snapshot cleared = run_with_poison_in(std::nullopt);
        // A workspace's poison may have been copied to an output, where it looks like an element left
        // unwritten.
        const bool has_workspace = std::ranges::any_of(
            blank_, [&](size_t i) { return data_.arguments[i].access == Access::scratch; });
        if (!any_differs(first, cleared, has_workspace ? Places{} : blank_) ||
            any_differs(run_with_poison_in(std::nullopt), cleared, {}))
            return std::nullopt;
        const auto found = std::ranges::find_if(blank_, [&](size_t place) {
            return any_differs(run_with_poison_in(place), cleared, {place}) &&
                   any_differs(run_with_poison_in(place), cleared, {place});
        });
        return found != blank_.end() ? std::optional(*found) : std::nullopt;
    }

private:
    Snapshot snapshot() const {
        Snapshot outputs;
        for (size_t i = 0; i < data_.arguments.size(); ++i)
            outputs.push_back(
                data_.fetch(is_output(data_.arguments[i].access) ? data_.result_of(i) : Region{}));
        return outputs;
    }

    /// What is unwritten in the `poisoned` buffers does not count.
    bool any_differs(const Snapshot& marked, const Snapshot& cleared, const Places& poisoned) const {
        for (size_t i = 0; i < marked.size(); ++i) {
            if (differs(data_.arguments[i].type, marked[i], cleared[i],
                        std::ranges::count(poisoned, data_.job.call.ends_in[i]) != 0))
                return true;
        }
        return false;
    }

    /// The other blank buffers start as zeros.
    Snapshot run_with_poison_in(std::optional<size_t> place) {
        for (const size_t i : blank_) {
            i == place ? data_.poison(i)
                       : data_.workspace.write(data_.on_device[i],
                                               [](std::span<std::byte> slice, size_t /*offset*/) {
                                                   std::ranges::fill(slice, std::byte{0});
                                               });
        }
        execute_();
        return snapshot();
    }

    CallData& data_;
    const std::function<void()>& execute_;
    Places blank_;  ///< the buffers that have no starting contents
};

}  // namespace

std::optional<std::string> find_early_read(CallData& data, const std::function<void()>& execute) {
    const auto place = EarlyReadProbe(data, execute).find();
    if (!place) return std::nullopt;
    const Argument& argument = data.arguments[*place];
    return fmt::format("it reads {} before it writes it; give that {}fill = 0 if it must start as zeros",
                       argument.name, argument.access == Access::write ? "access = \"readwrite\", and " : "");
}

}  // namespace perfcal
