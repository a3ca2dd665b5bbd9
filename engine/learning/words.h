#pragma once

#include <variant>

#include "formats/starpu/shapes/guesses.h"

namespace perfcal::engine {

// The words that `learn` is given: its sizes, and the command that takes them.

/// Reads words such as "tile=64:1024:32" and "width=64,96". Throws `Error`.
std::vector<Application::Size> read_size_words(const std::vector<std::string>& words);

/// "m=64 n=128"
std::string describe_values(const Application& application, const starpu::SizeValues& values);

/// A command in whose words "{4*tile}" stands for that value.
class CommandTemplate {
public:
    /// Throws `Error` unless it uses each size that varies, and has a value at every combination of them.
    CommandTemplate(const std::vector<std::string>& words, const Application& application);

    std::vector<std::string> at(const starpu::SizeValues& values) const;

    const starpu::Hints& hints() const { return hints_; }

private:
    using Word = std::vector<std::variant<std::string, Expression>>;

    Word read_word(std::string_view text, const std::vector<std::string>& size_names);

    const Application& application_;
    std::vector<Word> words_;
    starpu::Hints hints_;
};

}  // namespace perfcal::engine
