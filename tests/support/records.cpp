#include "tests/support/records.h"

#include "host/machine.h"

namespace perfcal::test {

CodeletInfo streaming_codelet() {
    return {"stream",
            "",
            "hash",
            {{"n", 1024, 1 << 26, 1}},
            "2*n",
            "12*n",
            {{"x", Access::read, "4*n"}, {"y", Access::write, "8*n"}}};
}

CellRecord timed_cell(const Sizes& sizes, double time_us, Clock clock, Cache cache) {
    const Timing timing{clock, cache, Method::wall, 1, std::vector(3, time_us), {0, 0, 0}};
    return {sizes, 1, 1, Measurement{Verification::full, 0, {timing}}};
}

SeriesResults timed_series(const std::string& device, const std::string& variant,
                           const std::map<int64_t, double>& times_us) {
    SeriesResults series{.host = host_name()};
    series.record.codelet = streaming_codelet();
    series.record.device = {device, device.starts_with("cpu") ? "cpu" : "cuda", "a device", "1.0"};
    series.record.variant = variant;
    for (const auto& [n, time_us] : times_us) series.add(timed_cell({n}, time_us));
    return series;
}

}  // namespace perfcal::test
