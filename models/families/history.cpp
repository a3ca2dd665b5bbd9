#include "models/families/history.h"

#include "core/statistics.h"
#include "core/text.h"

namespace perfcal {

History::History(const Observations& observations) {
    std::vector<std::vector<double>> shapes;  // of each volume
    for (const auto& [at, log_time] : observations.all) {
        if (volumes_.empty() || volume_at(at) != volumes_.back()) {
            volumes_.push_back(volume_at(at));
            shapes.emplace_back();
        }
        shapes.back().push_back(log_time);
    }
    for (const auto& each : shapes) log_times_.push_back(median(each));
}

double History::log_time(const Location& at) const {
    const double here = volume_at(at);
    if (here <= volumes_.front()) return log_times_.front();
    if (here >= volumes_.back()) return log_times_.back();
    const auto above = static_cast<size_t>(std::ranges::upper_bound(volumes_, here) - volumes_.begin());
    const double below = volumes_[above - 1];
    return std::lerp(log_times_[above - 1], log_times_[above],
                     std::log1p((here - below) / below) / std::log1p((volumes_[above] - below) / below));
}

std::string History::formula(const SizeNames& names) const {
    if (volumes_.size() == 1) return "the measured time";
    return "the measured times, joined by power laws in " + join(names, "*");
}

}  // namespace perfcal
