#pragma once

#include <sstream>

#include "core/text.h"
#include "formats/starpu/model_folder.h"
#include "tests/support/machine.h"
#include "tests/support/program.h"

namespace perfcal::test {

/// Exports to a folder of StarPU's models, and reads them back.
class Starpu : public ProgramTest {
public:
    Starpu() {
        environment.insert({{"STARPU_HOSTNAME", "node"},
                            {"STARPU_PERF_MODEL_DIR", folder / "models"},
                            {"OPENBLAS_NUM_THREADS", "1"}});
    }

    json exported(const std::string& mapping_text, int status = 0) const {
        return answer({"export", "starpu", "--app", write("app.toml", mapping_text), "--dir", "models"},
                      status);
    }

    Finished run(const std::filesystem::path& other, const Words& arguments = {}) {
        const std::filesystem::path own = std::exchange(program, other);
        Finished finished = perfcal(arguments);
        program = own;
        return finished;
    }

    /// Up to the end of the line.
    static std::vector<double> numbers_after(const std::string& text, const std::string& start) {
        const size_t first = text.find(start) + start.size();
        std::istringstream line(text.substr(first, text.find('\n', first) - first));
        return {std::istream_iterator<double>(line), {}};
    }

    starpu::ModelFile copy_model() const {
        return starpu::parse_model("copy", read_file(folder / "models/codelets/45/copy.node"));
    }

    /// Of the first implementation; none if the file lacks the device.
    std::map<uint32_t, starpu::Implementation::Line> entries_on(starpu::WorkerType type, int index) const {
        for (const auto& [devices, implementations] : copy_model()) {
            if (devices == std::vector<starpu::Combination::Device>{{static_cast<int>(type), index}})
                return implementations.at(0).entries;
        }
        return {};
    }

    const std::string mapping = R"(sizes = [{ name = "n", values = [1024, 100000, 500000] }]
        [[task]]
        symbol = "copy"
        codelet = "stream"
        sizes = { n = "n" }
        terms = ["n"]
        buffers = [{ type = "vector", shape = ["n"], element_bytes = 4 }])";
};

}  // namespace perfcal::test
