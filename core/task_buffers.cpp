#include "core/task_buffers.h"

#include <algorithm>

namespace perfcal {

TaskBuffers::TaskBuffers(const CodeletInfo& codelet) {
    for (const auto& buffer : codelet.buffers)
        buffers_.emplace_back(Expression(buffer.bytes, codelet.size_names(), Arithmetic::integer),
                              buffer.access);
}

std::vector<TaskBuffers::Buffer> TaskBuffers::at(const Sizes& sizes) const {
    const std::vector<double> values(sizes.begin(), sizes.end());
    std::vector<Buffer> all;
    for (const auto& [bytes, access] : buffers_)
        all.push_back(
            {static_cast<int64_t>(std::min(largest_exact, std::max(1.0, bytes.evaluate(values)))), access});
    return all;
}

}  // namespace perfcal
