#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <unordered_map>

#include "core/task_graph.h"

namespace perfcal {

/// The data that has room in one device's memory, in the order of its last use.
class Residents {
public:
    struct Resident {
        uint32_t data = 0;
        int64_t bytes = 0;
        double used_until_us = 0;
    };

    /// 0 bytes is no limit, and then nothing is tracked.
    explicit Residents(int64_t capacity_bytes = 0) : capacity_(capacity_bytes) {}

    /// When there would be room for the task's data, if nothing had to be copied out first.
    double room_from_us(const TaskGraph& graph, const TaskGraph::Task& task) const;

    /// Makes room for the task's data. `evict` is given what must leave, and returns when its room is free.
    /// Returns when all the room is.
    double admit(const TaskGraph& graph, const TaskGraph::Task& task,
                 const std::function<double(const Resident&)>& evict);

    /// A task or a copy reads or writes it there until then.
    void use(uint32_t data, double until_us);

private:
    using Order = std::list<Resident>;

    /// The least recently used that are in the task's way.
    std::vector<Order::const_iterator> victims_of(const TaskGraph& graph, const TaskGraph::Task& task) const;

    int64_t capacity_;
    int64_t taken_ = 0;
    double last_freed_us_ = 0;  ///< room that an eviction has left over is free only from then
    Order order_;
    std::unordered_map<uint32_t, Order::iterator> places_;
};

}  // namespace perfcal
