#pragma once

#include <map>

#include "core/codelet_info.h"

namespace perfcal {

inline constexpr size_t most_tasks = 10'000'000;

/// The variants that a task can run, one for each of its implementations. On other back ends it runs any.
using VariantsByBackend = std::map<std::string, std::vector<std::string>>;

inline bool is_implemented(const VariantsByBackend& variants, std::string_view backend) {
    const auto own = variants.find(std::string(backend));
    return own == variants.end() || !own->second.empty();
}

/// Tasks, and the data that they share. All data starts on the host, and what is written ends there.
struct TaskGraph {
    /// A codelet at given sizes. Most graphs have few.
    struct Kind {
        std::string codelet;
        std::vector<std::string> size_names;
        Sizes sizes;
        bool has_own_data =
            false;  ///< its tasks name no data, and so have the codelet's buffers to themselves
        VariantsByBackend variants;

        bool operator<(const Kind& other) const;
    };

    struct Use {
        uint32_t data = 0;
        Access access = Access::read;
    };

    struct Task {
        std::string name;
        uint32_t kind = 0;
        uint32_t line = 0;  ///< in its file, or 0
        std::vector<Use> uses;
        std::vector<uint32_t> after;  ///< the tasks that it waits for
    };

    /// Its place in `kinds`, to which it is added if it is new.
    uint32_t intern(const Kind& kind);

    /// "graph.json:12: task 'a'"
    std::string where(const Task& task) const;

    /// Makes each task wait for the earlier ones whose data it depends on, as if they ran in the listed
    /// order. Throws `Error`, naming the tasks, on a cycle.
    void link();

    std::string source;
    std::vector<Kind> kinds;
    std::vector<int64_t> data_bytes;
    std::vector<Task> tasks;
    std::vector<uint32_t> order;  ///< once linked: each task after those that it waits for

private:
    std::map<Kind, uint32_t> place_of_kind_;
};

}  // namespace perfcal
