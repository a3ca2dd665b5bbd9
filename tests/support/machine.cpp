#include "tests/support/machine.h"

#include "db/run_writer.h"
#include "host/machine.h"
#include "serve/model_store.h"

namespace perfcal::test {

SeriesRecord& Machine::add(const std::string& device, double fixed_us, double us_per_element,
                           const std::string& variant) {
    auto& [record, times] =
        series_.emplace_back(timed_series(device, variant, {}).record, std::map<int64_t, double>{});
    for (int64_t n = 1000; n <= 1'024'000; n *= 2)
        times[n] = fixed_us + us_per_element * static_cast<double>(n);
    return record;
}

SeriesRecord& Machine::link(TransferKind kind, const std::string& device, double bytes_per_us,
                            const std::string& variant) {
    auto& [record, times] =
        series_.emplace_back(timed_series(device, variant, {}).record, std::map<int64_t, double>{});
    record.codelet = transfer_info(kind);
    for (int64_t bytes = 1; bytes <= 1 << 26; bytes *= 4)
        times[bytes] = 5 + static_cast<double>(bytes) / bytes_per_us;
    return record;
}

Machine Machine::with_gpu() {
    Machine machine;
    machine.add("cpu", 0, 1e-2);
    machine.add("cuda0", 10, 1e-4);
    machine.link(TransferKind::h2d_pinned, "cuda0", 10'000);
    machine.link(TransferKind::d2h_pinned, "cuda0", 5'000);
    return machine;
}

void Machine::store(const std::filesystem::path& database) const {
    Database opened = Database::open_for_writing(database);
    RunWriter writer(opened, {.host = host_name(), .topology = {.cores = 2, .numa_nodes = {0}}});
    for (const auto& [record, times] : series_) {
        for (const auto& [size, time_us] : times) {
            CellRecord cell = timed_cell({size}, time_us);
            if (watts.contains(record.device.id))
                std::get<Measurement>(cell.result).machine_state.watts = watts.at(record.device.id);
            writer.add(record, cell);
        }
    }
    writer.finish(RunStatus::complete);
    fit_run(opened, writer.run_id(), 1);
}

}  // namespace perfcal::test
