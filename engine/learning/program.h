#pragma once

#include "engine/executor.h"
#include "formats/starpu/model_folder.h"
#include "formats/starpu/shapes/guesses.h"
#include "formats/starpu/steering.h"
#include "host/scratch_folder.h"

namespace perfcal::engine {

/// Reads words such as "tile=64:1024:32" and "width=64,96". Throws `Error`.
std::vector<Application::Size> read_size_words(const std::vector<std::string>& words);

/// "m=64 n=128"
std::string describe_values(const Application& application, const starpu::SizeValues& values);

/// The user's StarPU program, with a model folder that nothing else sees.
class StarpuProgram {
public:
    struct Result {
        bool has_ended = false;
        double seconds = 0;
        std::map<std::string, starpu::SymbolHistory> history;  ///< of the symbols that had tasks
    };

    /// In the words, "{4*tile}" stands for that value. `bus` saves StarPU the measuring of it. Throws
    /// `Error`.
    StarpuProgram(const std::vector<std::string>& words, const Application& application,
                  const Properties& bus, const Invocation& invocation);

    const starpu::Hints& hints() const { return hints_; }

    /// Throws `Error` if it fails, or ends with no model written.
    Result run(const starpu::SizeValues& values, const std::map<std::string, starpu::Steering>& by_symbol,
               starpu::Outliers outliers, double limit_s, Executor& executor, const Tick& tick);

    /// Throws `Error` with the last run's command, what happened to it, and its last output.
    [[noreturn]] void fail(const std::string& what) const;

    Properties bus() const { return folder_.read_bus(); }

private:
    using Word = std::vector<std::variant<std::string, Expression>>;

    Word read_word(std::string_view text, const std::vector<std::string>& size_names);
    std::vector<std::string> command_at(const starpu::SizeValues& values) const;

    const Application& application_;
    std::vector<Word> words_;
    starpu::Hints hints_;
    ScratchFolder scratch_;
    starpu::ModelFolder folder_;
    std::vector<std::string> last_command_;
    std::string last_output_;
};

}  // namespace perfcal::engine
