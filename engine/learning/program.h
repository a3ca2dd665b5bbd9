#pragma once

#include "engine/executor.h"
#include "engine/learning/words.h"
#include "formats/starpu/model_folder.h"
#include "formats/starpu/steering.h"
#include "host/scratch_folder.h"

namespace perfcal::engine {

/// The user's StarPU program, with a model folder that nothing else sees.
class StarpuProgram {
public:
    struct Result {
        bool has_ended = false;
        double seconds = 0;
        std::map<std::string, starpu::SymbolHistory> history;  ///< of the symbols that had tasks
    };

    /// The words are a `CommandTemplate`'s. `bus` saves StarPU the measuring of it. Throws `Error`.
    StarpuProgram(const std::vector<std::string>& words, const Application& application,
                  const Properties& bus, const Invocation& invocation);

    const starpu::Hints& hints() const { return command_.hints(); }

    /// Throws `Error` if it fails, or ends with no model written.
    Result run(const starpu::SizeValues& values, const std::map<std::string, starpu::Steering>& by_symbol,
               starpu::Outliers outliers, double limit_s, Executor& executor, const Tick& tick);

    /// Throws `Error` with the last run's command, what happened to it, and its last output.
    [[noreturn]] void fail(const std::string& what) const;

    Properties bus() const { return folder_.read_bus(); }

private:
    CommandTemplate command_;
    ScratchFolder scratch_;
    starpu::ModelFolder folder_;
    std::vector<std::string> last_command_;
    std::string last_output_;
};

}  // namespace perfcal::engine
