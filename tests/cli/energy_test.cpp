#include <sstream>
#include <thread>

#include "core/stopwatch.h"
#include "core/text.h"
#include "tests/support/machine.h"
#include "tests/support/program.h"

namespace perfcal::test {
namespace {

class Energies : public ProgramTest {
public:
    Energies() {
        environment["PERFCAL_POWERCAP"] = folder / "powercap";
        write_scale("cpu", {{"v", sound_loop}}, "from = 1000, to = 4000");
    }

    /// As Linux shows one of RAPL's counters.
    void add_zone(const std::string& zone, const std::string& name, const std::string& microjoules) const {
        write("powercap/" + zone + "/name", name + "\n");
        write("powercap/" + zone + "/max_energy_range_uj", "30000000\n");
        set_counter(zone, microjoules);
    }

    /// A reader never meets a file that is half written.
    void set_counter(const std::string& zone, const std::string& microjoules) const {
        rename(write("next", microjoules), folder / "powercap" / zone / "energy_uj");
    }

    json calibrated(int status) const {
        return answer({"calibrate", "scale.toml", "--device", "cpu", "--energy", "--budget", "30s"}, status)
            .at("results")
            .at(0);
    }

    json predicted() const { return answer({"predict", "scale", "n=3000"}).at("predictions").at(0); }

    /// The GPU is the faster, and uses more energy.
    void store_two_devices() const {
        Machine machine = Machine::with_gpu();
        machine.watts = {{"cpu", 10}, {"cuda0", 6000}};
        machine.store(database());
    }
};

TEST_F(Energies, ACounterThatWrapsGivesThePackagesPower) {
    add_zone("intel-rapl:0", "package-0", "0");
    add_zone("intel-rapl:0:0", "core", "0");
    const std::jthread hardware([this](const std::stop_token& stop) {
        for (const Stopwatch watch; !stop.stop_requested(); usleep(2000)) {
            const auto microjoules =
                std::to_string(static_cast<int64_t>(80 * watch.microseconds()) % 30'000'000);
            set_counter("intel-rapl:0", microjoules);
            set_counter("intel-rapl:0:0", microjoules);
        }
    });
    EXPECT_FALSE(calibrated(0).contains("no_energy"));
    const json prediction = predicted();
    const double watts =
        1e6 * prediction.at("energy_j").get<double>() / prediction.at("time_us").get<double>();
    EXPECT_NEAR(watts, 80, 30) << "the cores are part of the package";
    EXPECT_LE(prediction.at("energy_low_j"), prediction.at("energy_j"));
    EXPECT_NE(calibrated(0).value("reason", ""), "it has no energy model");
}

TEST_F(Energies, WithoutAWorkingCounterThereIsAReasonAndNoZero) {
    EXPECT_THAT(calibrated(3).at("no_energy"), HasSubstr("has no RAPL counter"));
    add_zone("intel-rapl:0", "package-0", "");
    EXPECT_THAT(calibrated(3).at("no_energy"), HasSubstr("energy_uj cannot be read"));
    set_counter("intel-rapl:0", "5");
    EXPECT_THAT(calibrated(3).at("no_energy"), HasSubstr("does not advance"));
    EXPECT_TRUE(predicted().value("energy_j", json()).is_null());
    EXPECT_THAT(
        answer({"place", "scale", "n=3000", "--objective", "energy"}, 3).at("missing").at(0).at("command"),
        HasSubstr("--energy"));
}

TEST_F(Energies, PlacementCanPreferTheFrugalDevice) {
    store_two_devices();
    EXPECT_EQ(answer({"place", "stream", "n=500000"}).at("device"), "cuda0");
    const json frugal = answer({"place", "stream", "n=500000", "--objective", "energy"});
    EXPECT_EQ(frugal.at("device"), "cpu");
    EXPECT_NEAR(frugal.at("candidates").at(0).at("energy_j"), 10 * 5e-3, 1e-3);
}

TEST_F(Energies, StarpuGetsAModelInJoules) {
    store_two_devices();
    write("app.toml", "[[task]]\nsymbol = 'copy'\ncodelet = 'stream'\nsizes = { n = 500000 }\n");
    answer({"export", "starpu", "--app", "app.toml", "--dir", "models", "--host", "node", "--device", "cpu"});
    const std::string text = read_file(folder / "models/codelets/45/copy_energy.node");
    std::istringstream entry(text.substr(text.rfind("\n00000000")));
    const std::vector<double> numbers{std::istream_iterator<double>(entry), {}};
    EXPECT_NEAR(numbers.at(3), 10 * 5e-3, 1e-3) << text;
}

}  // namespace
}  // namespace perfcal::test
