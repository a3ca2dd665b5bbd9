#include "sched/size_order.h"

#include <functional>

#include "core/text.h"

namespace perfcal {

std::optional<SizeOrder> SizeOrder::between(const std::vector<std::string>& names, const DeviceModel& model) {
    const size_t count = model.size_count();
    if (count != names.size() && (count > names.size() || count == 0 || !model.is_imported()))
        return std::nullopt;
    SizeOrder order;
    for (const auto& size : model.codelet().sizes) {
        auto found = std::ranges::find(names, size.name);
        if (found == names.end())
            found = std::ranges::find_if(names, std::bind_front(same_but_for_case, size.name));
        if (found == names.end()) return std::nullopt;
        order.places_[order.count_++] = static_cast<size_t>(found - names.begin());
    }
    return order;
}

}  // namespace perfcal
