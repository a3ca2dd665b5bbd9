#pragma once

#include <map>
#include <string>
#include <vector>

namespace perfcal {

// The part of Python that T1 files are written in. It is parsed, and never run: numbers, strings, arithmetic,
// comparisons, `and`, `or`, `not`, `in`, `if`, lists, comprehensions, `range` and a few functions. Anything
// else throws `Error`.

/// The names that an expression may use.
struct PythonNames {
    /// Each with its values, which `max` and `min` see. Anywhere else it stays a variable.
    std::map<std::string, std::vector<std::string>> tunables;

    std::map<std::string, std::vector<std::string>> lists;  ///< of formulas, which may be indexed
    bool takes_greatest = false;                            ///< a tunable stands for its greatest value
};

/// The same formula as a manifest writes it.
std::string translate_python(const std::string& text, const PythonNames& names);

/// The numbers or strings of a list.
std::vector<std::string> evaluate_python_list(const std::string& text);

}  // namespace perfcal
