#include "tests/perf/sample_databases.h"

#include <deque>

#include "core/transfer.h"
#include "db/run_writer.h"
#include "host/fingerprint.h"
#include "host/machine.h"
#include "serve/model_store.h"
#include "tests/perf/dataset.h"
#include "tests/support/records.h"

namespace perfcal::perf {
namespace {

namespace fs = std::filesystem;

constexpr int device_count = 8;

CodeletInfo codelet_of(const Dataset& dataset, const std::string& name) {
    if (const auto kind = from_name<TransferKind>(name)) return transfer_info(*kind);
    CodeletInfo codelet = dataset.codelet;
    codelet.name = name;
    if (codelet.sizes.size() == 1)
        codelet.buffers = {
            {"b", Access::read, "8*n"}, {"c", Access::read, "8*n"}, {"a", Access::write, "8*n"}};
    return codelet;
}

/// Each codelet gets at most `most_sizes_seen` of its dataset's times, on every device.
void fill(const fs::path& path, const std::map<std::string, const Dataset*>& codelets,
          size_t most_sizes_seen) {
    Database database = Database::open_for_writing(path);
    RunWriter writer(database, {.host = host_name()});
    std::deque<SeriesRecord> records;
    const std::string source = fs::read_symlink("/proc/self/exe").parent_path() / "perfcal";
    const Fingerprints sources{{source, fingerprint(source)}};
    for (const auto& [name, dataset] : codelets) {
        for (int device = 0; device < device_count; ++device) {
            SeriesRecord& record =
                records.emplace_back(test::timed_series(fmt::format("cuda{}", device), "v", {}).record);
            record.codelet = codelet_of(*dataset, name);
            record.device.files = sources;
            const size_t stride = (dataset->train.size() - 1) / most_sizes_seen + 1;
            for (size_t i = 0; i < dataset->train.size(); i += stride) {
                const StoredTime& time = dataset->train[i];
                writer.add(record,
                           test::timed_cell(time.sizes, time.summary.median_us * (1 + 0.02 * device)));
            }
        }
    }
    writer.finish(RunStatus::complete);
    fit_run(database, writer.run_id(), usable_threads());
}

}  // namespace

SampleDatabases::SampleDatabases(const fs::path& data) {
    const std::vector<Dataset> datasets = read_datasets(data, 0)["."];
    std::map<std::string, const Dataset*> named;
    for (const char* name : {"triad_f64", "dgemm_mnk", "h2d_pinned", "d2h_pinned"}) {
        const auto found = std::ranges::find(datasets, name, &Dataset::name);
        if (found == datasets.end()) throw Error("{} has no train/{}.csv", data.string(), name);
        named[name] = &*found;
    }
    std::string name = fs::temp_directory_path() / "perfcal-speed-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw Error("cannot make {}", name);
    folder = name;
    fill(eight_devices = folder / "eight.db", named, 1000);

    std::map<std::string, const Dataset*> copies;
    for (int copy = 0; copy < 1000 / device_count; ++copy)
        copies[fmt::format("kernel{}", copy)] = named[copy % 10 == 0 ? "dgemm_mnk" : "triad_f64"];
    fill(thousand_models = folder / "thousand.db", copies, 60);
}

SampleDatabases::~SampleDatabases() {
    fs::remove_all(folder);
}

}  // namespace perfcal::perf
