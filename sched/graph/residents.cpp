#include "sched/graph/residents.h"

#include <algorithm>

namespace perfcal {

std::vector<Residents::Order::const_iterator> Residents::victims_of(const TaskGraph& graph,
                                                                    const TaskGraph::Task& task) const {
    int64_t excess = taken_ - capacity_;
    for (auto use = task.uses.begin(); use != task.uses.end(); ++use) {
        const bool is_repeat = std::ranges::find(task.uses, use->data, &TaskGraph::Use::data) != use;
        if (!is_repeat && !places_.contains(use->data)) excess += graph.data_bytes[use->data];
    }
    std::vector<Order::const_iterator> victims;
    for (auto each = order_.begin(); excess > 0 && each != order_.end(); ++each) {
        if (std::ranges::count(task.uses, each->data, &TaskGraph::Use::data) != 0) continue;
        victims.push_back(each);
        excess -= each->bytes;
    }
    return victims;
}

double Residents::room_from_us(const TaskGraph& graph, const TaskGraph::Task& task) const {
    const auto is_in = [&](const TaskGraph::Use& use) { return places_.contains(use.data); };
    if (capacity_ == 0 || std::ranges::all_of(task.uses, is_in)) return 0;
    double from_us = last_freed_us_;
    for (const auto& victim : victims_of(graph, task)) from_us = std::max(from_us, victim->used_until_us);
    return from_us;
}

double Residents::admit(const TaskGraph& graph, const TaskGraph::Task& task,
                        const std::function<double(const Resident&)>& evict) {
    if (capacity_ == 0) return 0;
    for (const auto& victim : victims_of(graph, task)) {
        last_freed_us_ = std::max(last_freed_us_, evict(*victim));
        taken_ -= victim->bytes;
        places_.erase(victim->data);
        order_.erase(victim);
    }
    double from_us = 0;
    for (const auto& use : task.uses) {
        if (const auto place = places_.find(use.data); place != places_.end()) {
            order_.splice(order_.end(), order_, place->second);
            continue;
        }
        places_[use.data] = order_.insert(order_.end(), {use.data, graph.data_bytes[use.data]});
        taken_ += graph.data_bytes[use.data];
        from_us = last_freed_us_;
    }
    return from_us;
}

void Residents::use(uint32_t data, double until_us) {
    if (const auto place = places_.find(data); place != places_.end())
        place->second->used_until_us = std::max(place->second->used_until_us, until_us);
}

}  // namespace perfcal
