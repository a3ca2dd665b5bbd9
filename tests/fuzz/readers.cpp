// A libFuzzer target for the reader that $READER names. scripts/fuzz builds and runs it.

#include <unistd.h>

#include <fstream>
#include <functional>

#include "bench/protocol/messages.h"
#include "core/node_list.h"
#include "core/text.h"
#include "engine/learning/words.h"
#include "engine/pins.h"
#include "formats/results/results.h"
#include "formats/space_file.h"
#include "formats/starpu/exported_entries.h"
#include "host/signatures.h"
#include "host/source_text.h"
#include "spec/application.h"
#include "spec/data_file.h"
#include "spec/manifest.h"

namespace perfcal {
namespace {

/// Beside the sources that a manifest may name.
std::filesystem::path as_file(std::string_view bytes, const char* ending = "host") {
    const std::filesystem::path path = fmt::format("input{}.{}", getpid(), ending);
    std::ofstream(path, std::ios::binary) << bytes;
    return std::filesystem::absolute(path);
}

void read(std::string_view bytes) {
    static const std::map<std::string, std::function<void(std::string_view)>> readers{
        {"manifest", [](auto text) { read_manifest(as_file(text)); }},
        {"t1", [](auto text) { read_manifest(as_file(text, "json")); }},
        {"array", [](auto text) { read_array_header(as_file(text), ElementType::f32); }},
        {"source",
         [](auto text) {
             c_functions_in(std::string(text));
             fortran_functions_in(as_file(text, "f90"));
             unwrapped_text(as_file(text));
         }},
        {"results", [](auto text) { read_results(as_file(text), {}); }},
        {"space", [](auto text) { read_space(as_file(text), {}); }},
        {"mapping", [](auto text) { read_application(as_file(text)); }},
        {"graph", [](auto text) { read_task_graph(as_file(text, "json")); }},
        {"starpu",  // a model file, and after an @ the list of its exported entries
         [](auto text) {
             const size_t end = std::min(text.find('@'), text.size());
             const auto file = starpu::parse_model("input", std::string(text.substr(0, end)));
             starpu::list_of_exported(file, starpu::exported_entries(file, std::string(text.substr(end))));
             starpu::model_text(file);
         }},
        {"learn",  // a line for each --size, and after an @ one for each word of the command
         [](auto text) {
             const size_t end = std::min(text.find('@'), text.size());
             const Application application{.sizes =
                                               engine::read_size_words(split(text.substr(0, end), "\n"))};
             engine::CommandTemplate(split(text.substr(end), "\n"), application);
         }},
        {"pins",
         [](auto text) {
             const CodeletInfo codelet{.sizes = {{"m", 16, 1024, 16}, {"n", 8, 64, 1, {8, 64}}}};
             const engine::Pins pins({std::string(text)});
             pins.of(codelet);
             pins.require_use({codelet});
         }},
        {"request", [](auto text) { decode_request(text); }},
        {"reply", [](auto text) { decode_reply(text); }},
        {"nodes", [](auto text) { fold_node_list(expand_node_list(text)); }},
    };
    static const auto& reader = readers.at(environment("READER"));
    try {
        reader(bytes);
    } catch (const Error&) {
        // A refusal is right. Any other exception is a finding.
    }
}

}  // namespace
}  // namespace perfcal

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
    using namespace perfcal;
    std::ofstream("request/cell") << encode(CellRequest{.job = KernelJob{.call = {{Argument{}}}}});
    std::ofstream("reply/cell") << encode(
        Reply{CellResult{Measured{{.timings = {Timing{.samples_us = {1}, .tags = {0}}}}}}});
    std::ofstream("reply/inventory") << encode(Reply{Inventory{.devices = {DeviceInfo{}}}});
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
    perfcal::read({data, size});
    return 0;
}
// NOLINTEND(readability-identifier-naming)
