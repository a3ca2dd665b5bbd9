#include "engine/pins.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "core/units.h"

namespace perfcal::engine {
namespace {

constexpr size_t most_pins = 500;

/// The first of the codelet's sizes whose value it does not allow; null if there is none.
const SizeRange* disallowed_size(const CodeletInfo& codelet, const Sizes& sizes) {
    for (size_t i = 0; i < sizes.size(); ++i) {
        if (!codelet.sizes[i].allows(sizes[i])) return &codelet.sizes[i];
    }
    return nullptr;
}

}  // namespace

Pins::Pins(const std::vector<std::string>& words, std::string prefix) : prefix_(std::move(prefix)) {
    std::vector<std::pair<std::string, Sizes>> lists;
    for (std::string token : split(replace_all(join(words, " "), ",", " "))) {
        if (const size_t equals = token.find('='); equals != std::string::npos) {
            const std::string name = token.substr(0, equals);
            if (std::ranges::count(lists, name, &std::pair<std::string, Sizes>::first) != 0) {
                add_combinations(std::exchange(lists, {}));
            }
            lists.emplace_back(name, Sizes{});
            token.erase(0, equals + 1);
        }
        if (lists.empty())
            throw Error("{}'{}' has no name; write NAME=VALUES, such as n=960", prefix_, token);
        if (token.starts_with("00")) throw Error("{}commas separate sizes; write 1000, not 1,000", prefix_);
        lists.back().second.push_back(parse_size(token));
    }
    if (!lists.empty()) add_combinations(lists);
}

void Pins::add_combinations(const std::vector<std::pair<std::string, Sizes>>& lists) {
    std::vector<Pin> combinations(1);
    for (const auto& [name, values] : lists) {
        if (pins_.size() + combinations.size() * values.size() > most_pins) {
            throw Error("{}more than {} sizes are named; give fewer, and let the model fill in the rest",
                        prefix_, most_pins);
        }
        for (const Pin& start : std::exchange(combinations, {})) {
            for (const int64_t value : values) {
                Pin& pin = combinations.emplace_back(start);
                pin.names.push_back(name);
                pin.values.push_back(value);
            }
        }
    }
    pins_.insert(pins_.end(), combinations.begin(), combinations.end());
}

std::optional<Sizes> Pins::Pin::for_codelet(const CodeletInfo& codelet) const {
    const bool is_square =
        names.size() == 1 && std::ranges::any_of(codelet.sizes, [&](const SizeRange& size) {
            return same_but_for_case(size.name, names[0]);
        });
    return is_square ? Sizes(codelet.sizes.size(), values[0]) : codelet.in_order(names, values);
}

std::vector<Sizes> Pins::of(const CodeletInfo& codelet) const {
    std::vector<Sizes> all;
    for (const auto& pin : pins_) {
        const auto sizes = pin.for_codelet(codelet);
        if (sizes && disallowed_size(codelet, *sizes) == nullptr && std::ranges::count(all, *sizes) == 0)
            all.push_back(*sizes);
    }
    return all;
}

void Pins::require_use(const std::vector<CodeletInfo>& codelets) const {
    if (codelets.empty()) return;  // a repeated run's manifests may all be gone
    for (const auto& pin : pins_) {
        std::string objection =
            fmt::format("no codelet has exactly the dimensions {}; name all of one codelet's, as {} has {}",
                        join(pin.names, ", "), codelets[0].name, join(codelets[0].size_names(), ", "));
        const bool is_used = std::ranges::any_of(codelets, [&](const CodeletInfo& codelet) {
            const auto sizes = pin.for_codelet(codelet);
            const SizeRange* off = sizes ? disallowed_size(codelet, *sizes) : nullptr;
            if (off != nullptr) {
                objection = fmt::format(
                    "{} cannot run at {}; {} must be {}", codelet.name, codelet.describe(*sizes), off->name,
                    off->values.empty() ? fmt::format("a multiple of {}", off->multiple_of)
                                        : fmt::format("one of {}", fmt::join(off->values, ", ")));
            }
            return sizes && off == nullptr;
        });
        if (!is_used) throw Error("{}{}", prefix_, objection);
    }
}

}  // namespace perfcal::engine
