#include "serve/size_order.h"

#include "core/text.h"

namespace perfcal {

const DeviceModel* size_namer(const std::vector<const DeviceModel*>& models) {
    const auto rank = [](const DeviceModel* model) {
        const std::string_view started_at = model->newest_series().started_at;
        return model->is_imported() ? std::tuple(false, std::string_view{}, model->size_count())
                                    : std::tuple(true, started_at, model->size_count());
    };
    return models.empty() ? nullptr : std::ranges::max(models, {}, rank);
}

std::optional<SizeOrder> SizeOrder::between(const std::vector<std::string>& names, const DeviceModel& model) {
    const size_t count = model.size_count();
    if (count != names.size() && (count > names.size() || count == 0 || !model.is_imported()))
        return std::nullopt;
    SizeOrder order;
    for (const auto& size : model.codelet().sizes) {
        const auto place = place_of_name(names, size.name);
        if (!place) return std::nullopt;
        order.places_[order.count_++] = *place;
    }
    return order;
}

}  // namespace perfcal
