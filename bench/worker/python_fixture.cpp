#include "bench/worker/python_fixture.h"

#include <fmt/format.h>

#include "bench/worker/fault.h"
#include "bench/worker/interpreter.h"
#include "core/json.h"
#include "core/records.h"
#include "core/stopwatch.h"
#include "core/text.h"
#include "host/fingerprint.h"

namespace perfcal {
namespace {

// The interpreter's calls come with no context.
Interpreter interpreter;
Device* device_in_use = nullptr;
Announce on_compiling;  // is told `compile`, and then `execute`

/// Sends what the interpreter tells of its compilers to `listener`, while it lives.
struct CompilerListener {
    explicit CompilerListener(Announce listener) { on_compiling = std::move(listener); }
    CompilerListener(const CompilerListener&) = delete;
    CompilerListener& operator=(const CompilerListener&) = delete;
    ~CompilerListener() { on_compiling = nullptr; }
};

class LentMemory final : public Memory {
public:
    explicit LentMemory(uintptr_t address) : address_(reinterpret_cast<std::byte*>(address)) {}

    std::byte* on_host() override { return address_; }

private:
    std::byte* address_;
};

/// `whose` starts the cause of a failure.
nlohmann::json ask_python(const char* step, const nlohmann::json& arguments = nlohmann::json::object(),
                          std::string_view whose = "") {
    auto reply = nlohmann::json::parse(interpreter.ask(json_text(nlohmann::json{step, arguments}).c_str()));
    if (reply.contains("skipped")) throw SkipSize(reply["skipped"].get<std::string>());
    if (!reply.contains("outcome")) return reply;
    Fault fault(reply["outcome"].get<Outcome>(),
                fmt::format("{}{}", whose, one_line(reply["cause"].get<std::string>())),
                printable(reply["output"].get<std::string>()));
    // An error that sticks to a GPU's context shows again here.
    fault.is_harmless = fault.outcome != Outcome::wrong_result && perfcal_python_finish() == nullptr;
    throw Fault(fault);
}

/// `configured_program` has made them options.
Configuration configuration_in(const Program& program) {
    Configuration configuration;
    for (const std::string& option : program.options) {
        const size_t equals = option.find('=');
        configuration[option.substr(2, equals - 2)] = option.substr(equals + 1);
    }
    return configuration;
}

/// What it spends on compiling says nothing of another size.
double seconds_without_compiling(const std::function<void()>& work) {
    double seconds = 0;
    Stopwatch working;
    const CompilerListener listener([&](Phase phase) {
        seconds += phase == Phase::compile ? working.seconds() : 0;
        working = {};
    });
    work();
    return seconds + working.seconds();
}

}  // namespace

void perfcal_python_attach(const char* (*ask)(const char*), int (*run)(), int (*empty_run)()) {
    interpreter = {ask, run, empty_run};
}

void perfcal_python_compiling(int is_starting) {
    if (on_compiling) on_compiling(is_starting != 0 ? Phase::compile : Phase::execute);
}

const char* perfcal_python_finish() try {
    if (device_in_use != nullptr) device_in_use->finish();
    return nullptr;
} catch (const std::exception& error) {
    static std::string cause;
    return (cause = error.what()).c_str();
}

PythonFixture::PythonFixture(Device& device, const CellRequest& request, const PythonJob& job,
                             const Announce& announce, Costs& costs)
    : device_(device), job_(job) {
    device_in_use = &device;
    {
        const ActivityTimer timer(Activity::loading_kernels);
        ask_python("load");
    }
    device.cover_all_queues(true);

    // No configuration can help if either of these fails.
    announce(Phase::reference);
    nlohmann::json sizes = nlohmann::json::object();
    for (size_t axis = 0; axis < job.sizes.size(); ++axis) sizes[job.size_names[axis]] = job.sizes[axis];
    nlohmann::json prepared;
    costs.handling += seconds_without_compiling([&] {
        const ActivityTimer timer(Activity::making_inputs);
        prepared = ask_python("prepare",
                              {{"sizes", sizes},
                               {"seed", request.seed},
                               {"configuration", configuration_in(job.program)},
                               {"gpu", device.is_host() ? nlohmann::json() : nlohmann::json(request.ordinal)},
                               {"memory_bytes", request.memory_bytes}},
                              "in inputs: ");
    });
    if (job.with_reference) {
        const ActivityTimer timer(Activity::references);
        costs.reference = seconds_without_compiling(
            [] { ask_python("expect", nlohmann::json::object(), "in what gives the expected outputs: "); });
    }
    for (const auto& buffer : prepared["buffers"])
        device_buffers.push_back(
            {inputs_.emplace_back(std::make_unique<LentMemory>(buffer[0])).get(), 0, buffer[1]});

    launch.run = [] {
        if (interpreter.run() != 0) ask_python("last_error");
    };
    // On a device's clock it would take off what was never counted.
    if (device.is_host()) launch.empty_run = interpreter.empty_run;
    launch.watched_run = [](const Announce& watcher) {
        const CompilerListener listener(watcher);
        ask_python("execute");
    };
    is_timed_singly = true;
}

PythonFixture::~PythonFixture() {
    device_.cover_all_queues(false);
}

void PythonFixture::reset_outputs() {
    ask_python("reset");
}

void PythonFixture::verify(Measured& result) {
    const nlohmann::json found = ask_python("verify", {{"with_reference", job_.with_reference}});
    result.measurement.verification = found["verification"];
    result.measurement.error = std::max(result.measurement.error, found["error"].get<double>());
    if (found["has_outputs"] == false) result.details[has_no_outputs] = "yes";
    if (found["restores"] == true) restore = [] { ask_python("restore"); };
}

Loaded loaded_by_python() {
    static FingerprintCache fingerprints;
    Loaded loaded;
    for (const auto& file : ask_python("libraries").at("files").get<std::vector<std::string>>())
        loaded.libraries[file] = fingerprints.of(file);
    return loaded;
}

void compile_in_python(const CompileRequest& request, const Announce& announce) {
    ask_python("load");
    announce(Phase::compile);
    ask_python("compile",
               {{"configuration", configuration_in(request.program)}, {"ordinal", request.ordinal}});
}

}  // namespace perfcal
