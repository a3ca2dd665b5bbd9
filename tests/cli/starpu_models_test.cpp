#include "db/run_writer.h"
#include "formats/starpu/bus_files.h"
#include "formats/starpu/footprint.h"
#include "host/machine.h"
#include "tests/support/starpu_export.h"

namespace perfcal::test {
namespace {

namespace fs = std::filesystem;

TEST_F(Starpu, FootprintsAreThoseThatStarpuComputes) {
    const auto footprint = [&](const std::string& keys) {
        const auto path = write("app.toml", "[[task]]\nsymbol = 's'\ncodelet = 'c'\n" + keys);
        return starpu::footprint_of(read_application(path).tasks.at(0), {});
    };
    EXPECT_EQ(footprint(""), 0);
    EXPECT_EQ(footprint("size_base = 1048576"), 0xf8186006);
    EXPECT_EQ(footprint("buffers = [{ type = 'void' }]"), 0xb4059432);
    EXPECT_EQ(footprint("buffers = [{ type = 'block', shape = [16, 32, 64], element_bytes = 4 }]"),
              0x80aa02dd);
    EXPECT_EQ(footprint("buffers = [{ type = 'matrix', shape = [128, 256], element_bytes = 4 },"
                        "{ type = 'vector', shape = [256], element_bytes = 4 }, { type = 'variable', "
                        "element_bytes = 8 }]"),
              0xa3097bf1);
}

TEST_F(Starpu, TimesFarBeyondTheMeasuredSizesAreCalledRough) {
    Machine::with_gpu().store(database());
    const auto warnings = [&](const std::string& text) {
        return perfcal({"export", "starpu", "--app", write("app.toml", text), "--dir", "models"}).err;
    };
    EXPECT_THAT(warnings(mapping), testing::Not(HasSubstr("rough")));
    EXPECT_THAT(warnings(replace_all(mapping, "500000", "2000000000")), HasSubstr("rough"));
}

TEST_F(Starpu, EntriesRegressionsAndTheBusHoldThePredictions) {
    Machine::with_gpu().store(database());
    EXPECT_EQ(exported(mapping).at("files").size(), 7);
    const std::string text = read_file(folder / "models/codelets/45/copy.node");
    const std::string on_gpu = text.substr(text.rfind("# one device"));
    EXPECT_THAT(on_gpu, HasSubstr("\n1\n1\n0\n1\n"));
    const auto near = [](double value) { return testing::DoubleNear(value, 0.02 * value + 1e-3); };
    const auto entry = numbers_after(on_gpu, "a3d3725e");
    EXPECT_THAT(entry,
                testing::ElementsAre(4096, 2048, near(10.1), testing::Gt(0), near(101), testing::Gt(0), 10));
    EXPECT_THAT(numbers_after(on_gpu, "+ c\n"), testing::ElementsAre(near(2.5e-5), near(1), near(10)));
    EXPECT_THAT(numbers_after(on_gpu, "coefficients\n"), testing::ElementsAre(2, near(10), near(1e-4)));
    const auto law = numbers_after(text, "greatest size\n");
    EXPECT_THAT(law.at(4) * std::pow(400'000, law[5]), near(1000));

    const auto bandwidth = starpu::parse_bus_matrix(read_file(folder / "models/bus/node.bandwidth"), 2);
    EXPECT_THAT(bandwidth, testing::ElementsAre(testing::ElementsAre(0, near(10'000)),
                                                testing::ElementsAre(near(5000), 0)));
}

TEST_F(Starpu, KeepsTheEntriesImplementationsAndDevicesThatItDoesNotReplace) {
    Machine::with_gpu().store(database());
    const std::string learnt = "0badf00d\t200            \tnan\t7.616720e+00\t1.5\t76.1672\t602.6\t10";
    const std::string laws = "1 2 3 4 0.5 1.25 40 100 9000\n# a b c\nnan\tnan\t-nan\n";
    for (const std::string format : {"44", "45"}) {
        const std::string start = laws + (format == "45" ? "2\t1.5\t2.5\n" : "");
        const std::string one = "1\n" + start + learnt + "\n\n";
        // A core under another index, a second GPU, four cores together, and a core with a GPU.
        const std::string text = fmt::format(
            "# version\n{0}\n4\n1\n0\n3\n1\n2\n2\n{1}{2}\nA3D3725E 4096 99 0 990 98010 10\n{3}"
            "1\n1\n1\n1\n1\n{3}1\n0\n0\n4\n1\n{3}2\n0\n0\n1\n1\n0\n1\n1\n{3}",
            format, start, learnt, one);
        write("models/codelets/45/copy.node", text);
        const starpu::ModelFile before = starpu::parse_model("", text);
        exported(mapping);
        const starpu::ModelFile after = copy_model();
        ASSERT_EQ(after.size(), 5);
        EXPECT_TRUE(std::equal(before.begin() + 1, before.end(), after.begin() + 1));
        EXPECT_EQ(after[0].implementations.at(1), before[0].implementations.at(1));
        const auto& on_core = after[0].implementations[0].entries;
        EXPECT_EQ(on_core.size(), 4);
        EXPECT_EQ(on_core.at(0x0badf00d).text, learnt);
        EXPECT_NEAR(numbers_after(on_core.at(0xa3d3725e).text, "a3d3725e").at(2), 10.24, 0.2);

        answer({"export", "starpu", "--app", "app.toml", "--device", "cpu"});
        EXPECT_EQ(copy_model(), after);
    }
}

TEST_F(Starpu, AFileThatCannotBeReadIsNamedAndBackedUp) {
    Machine::with_gpu().store(database());
    const std::string start = "45\n1\n1\n0\n0\n1\n1\n2\n0 0 0 0 nan nan 0 0 0\nnan nan nan\n0\n";
    for (const char* entries :
         {"1 4 0 5 0 50 250 10\n", "1 4 0 5,5 0 50 250 10\n", "1 4 0 5 nan 50 250 10\n"}) {
        write("models/codelets/45/copy.node", start + entries);
        const Finished finished =
            perfcal({"export", "starpu", "--app", write("app.toml", mapping), "--json"});
        EXPECT_THAT(finished.err, HasSubstr("copy.node:12: expected an entry"));
        const std::string backup = json::parse(finished.out).at("backup");
        EXPECT_EQ(read_file(backup + "/codelets/45/copy.node"), start + entries);
        EXPECT_EQ(copy_model().size(), 2);
    }
}

TEST_F(Starpu, ARefusedSizeLosesItsExportedEntryAndTheLawsButNotALearntOne) {
    const auto entry = [](int64_t size) { return starpu::Entry{size, 0, 5, 0}; };
    const std::pair cpu(starpu::WorkerType::cpu, 0);
    starpu::ModelFile file;
    starpu::revise(file, {{cpu, {{{{{1, entry(10)}, {2, entry(200)}, {3, entry(300)}, {4, entry(400)}}}}}}},
                   {});
    starpu::Implementation& only = file.at(0).implementations.at(0);
    const std::set<starpu::EntryKey> own{{starpu::Arch{}, 1}, {starpu::Arch{}, 2}, {starpu::Arch{}, 4}};
    ASSERT_NE(only.power_law, starpu::Implementation{}.power_law);
    EXPECT_EQ(starpu::revise(file, {{cpu, {{{{{1, entry(10)}}}, {2, 3}}}}}, own).withdrawn, 1);
    EXPECT_THAT(only.entries, testing::ElementsAre(testing::Key(1), testing::Key(3), testing::Key(4)));
    EXPECT_EQ(only.power_law, starpu::Implementation{}.power_law);
}

TEST_F(Starpu, TheListSaysWhichEntriesMayBeWithdrawn) {
    const Invocation invocation{};
    const auto opened = [&] { return starpu::ModelFolder(folder / "models", "node", invocation); };
    const auto as_starpu_writes = [&](const std::vector<std::pair<int, int>>& footprints_and_samples) {
        std::string text = fmt::format("45\n1\n1\n0\n0\n1\n1\n{}\n0 0 0 0 nan nan 0 0 0\nnan nan nan\n0\n",
                                       footprints_and_samples.size());
        for (const auto& [footprint, samples] : footprints_and_samples)
            text += fmt::format("{} 4 0 5 0 {} {} {}\n", footprint, 5 * samples, 25 * samples, samples);
        write("models/codelets/45/copy.node", text);
    };
    const auto revise_with = [&](const starpu::Revision& revision) {
        starpu::Revisions revisions;
        revisions[{starpu::WorkerType::cpu, 0}].push_back(revision);
        starpu::ModelFolder models = opened();
        models.write(models.revised({{"copy", revisions}}).at(0));
        return entries_on(starpu::WorkerType::cpu, 0);
    };
    using testing::Key;
    // With no list, 1 and 2 may be release 1.0.0's.
    as_starpu_writes({{1, 10}, {2, 10}, {3, 25}});
    starpu::Revision first{.refused = {1, 3}};
    first.predictions.entries[4] = {4, 0, 5, 0};
    EXPECT_THAT(revise_with(first), testing::ElementsAre(Key(2), Key(3), Key(4)));
    EXPECT_EQ(opened().read_history().at("copy").exported, 1);

    // StarPU adds samples to the prediction, and calibrates 5.
    as_starpu_writes({{2, 10}, {3, 25}, {4, 12}, {5, 10}});
    EXPECT_THAT(revise_with({.is_all_refused = true}), testing::ElementsAre(Key(3), Key(5)));
}

TEST_F(Starpu, WhatWasExportedForADeviceThatIsNoLongerServedIsWithdrawn) {
    Machine::with_gpu().store(database());
    exported(mapping);
    const auto on_core = entries_on(starpu::WorkerType::cpu, 0);
    const auto miscompute_on = [&](const std::string& device) {
        Database opened = Database::open_for_writing(database());
        RunWriter writer(opened, {.host = host_name()});
        writer.add(timed_series(device, "v", {}).record,
                   {{1000}, 1, 1, Failure{Outcome::wrong_result, Phase::verify, "y[0] is wrong"}});
        writer.finish(RunStatus::complete);
    };
    fs::remove(database());
    Machine host;
    host.add("cpu", 0, 1e-2);
    host.store(database());
    exported(mapping);
    EXPECT_EQ(entries_on(starpu::WorkerType::cuda, 0).size(), 3);

    miscompute_on("cuda0");
    EXPECT_THAT(perfcal({"export", "starpu", "--app", "app.toml"}).err, HasSubstr("copy.node loses 3 times"));
    EXPECT_EQ(copy_model().size(), 1);
    EXPECT_EQ(entries_on(starpu::WorkerType::cpu, 0), on_core);

    fs::remove(database());
    miscompute_on("cpu");
    exported(mapping, 3);
    EXPECT_THAT(copy_model(), testing::IsEmpty());
}

TEST_F(Starpu, ABadMappingWritesNothingAndAMissingModelNamesItsCommand) {
    Machine::with_gpu().store(database());
    for (const char* symbol : {"../../escape", "/tmp/escape", "..", ""})
        EXPECT_THAT(exported(replaced(mapping, "copy", symbol), 2).at("error"), HasSubstr("app.toml:3"));
    EXPECT_THAT(exported(replaced(mapping, "{ n =", "{ m ="), 2).at("error"), HasSubstr("app.toml:2"));
    EXPECT_THAT(exported(replaced(mapping, "shape = [\"n\"]", "shape = [\"n - 2000\"]"), 2).at("error"),
                HasSubstr("1 or more"));
    EXPECT_THAT(exported(replaced(mapping, "stream", "straem"), 2).at("error"),
                HasSubstr("did you mean 'stream'"));
    EXPECT_THAT(exported(mapping + "\nvariants = { cpu = ['w'] }", 2).at("error"),
                HasSubstr("the variant 'w'"));
    answer({"export", "starpu", "--app", "cholesky", "--host", "../up"}, 2);
    EXPECT_FALSE(fs::exists(folder / "models"));
    EXPECT_EQ(exported(replaced(mapping, "stream", "triad"), 3).at("missing").at(0).at("command"),
              "perfcal calibrate triad");
}

TEST_F(Starpu, NobodyIsToldToCalibrateAnImportedCodelet) {
    Machine::with_gpu().store(database());
    answer({"import", write("times.csv", "codelet,n,time_us\nrowsum,1000,1\nrowsum,100000,100\n"), "--device",
            "cpu"});
    const json on_gpu = exported(replaced(mapping, "stream", "rowsum")).at("missing").at(0);
    EXPECT_EQ(on_gpu.at("command"), "perfcal learn starpu --help");
    const json nowhere = answer({"export", "starpu", "--app", "app.toml", "--device", "cuda0"}, 3);
    EXPECT_EQ(nowhere.at("missing").at(0).at("command"), on_gpu.at("command"));
}

TEST_F(Starpu, EachImplementationGetsTheVariantThatTheMappingNames) {
    Machine machine = Machine::with_gpu();
    machine.add("cpu", 0, 5e-2, "slow");
    machine.store(database());
    const auto core_times_us = [&](const std::string& variants) {
        fs::remove_all(folder / "models");
        exported(mapping + variants);
        std::vector<double> times_us;
        const starpu::ModelFile model = copy_model();
        for (const auto& each : model.at(0).implementations)
            times_us.push_back(std::round(numbers_after(each.entries.at(0xa3d3725e).text, "a3d3725e").at(2)));
        return times_us;
    };
    EXPECT_THAT(core_times_us(""), testing::ElementsAre(10));
    EXPECT_THAT(core_times_us("\nvariants = { cpu = ['slow'] }"), testing::ElementsAre(51));
    EXPECT_THAT(core_times_us("\nvariants = { cpu = ['slow', 'v'] }"), testing::ElementsAre(51, 10));
}

TEST_F(Starpu, ABackEndWithNoImplementationGetsNoModel) {
    Machine::with_gpu().store(database());
    EXPECT_THAT(exported(mapping + "\nvariants = { cuda = [] }").at("missing"), testing::IsEmpty());
    EXPECT_EQ(copy_model().size(), 1);
    exported(mapping);
    EXPECT_EQ(copy_model().size(), 2);
    exported(mapping + "\nvariants = { cpu = [], cuda = [] }", 3);
}

}  // namespace
}  // namespace perfcal::test
