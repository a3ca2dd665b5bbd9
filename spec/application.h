#pragma once

#include <filesystem>
#include <map>

#include "core/expression.h"
#include "core/task_graph.h"

namespace perfcal {

/// StarPU's data interfaces.
enum class Interface { matrix, block, vector, csr, variable, none };
constexpr auto names(Interface /*tag*/) {
    return std::array{"matrix", "block", "vector", "csr", "variable", "void"};
}

/// A mapping file: which codelet, at which sizes, stands for each kind of an application's tasks.
struct Application {
    struct Size {
        std::string name;
        std::vector<int64_t> values;  ///< ascending
    };

    struct Buffer {
        Interface interface = Interface::vector;
        std::vector<Expression> shape;
        Expression element_bytes;
        Access access = Access::readwrite;
        std::vector<Expression> at;  ///< which tile it is; over `loop_variables`
    };

    /// Both ends are included.
    struct Loop {
        Expression from;
        Expression to;
    };

    struct Task {
        std::string location;  ///< "file:line"
        uint32_t line = 0;
        std::vector<std::string> symbols;
        std::string codelet;
        std::vector<std::string> size_names;  ///< the codelet's
        std::vector<Expression> sizes;
        std::vector<Buffer> buffers;
        std::optional<Expression> size_base;
        std::vector<Expression> terms;  ///< of a multiple regression
        VariantsByBackend variants;
        std::vector<Loop> loops;
        std::vector<std::string> energy_symbols;
        std::string runs_as;  ///< the symbol of another task, where an application lacks its own

        /// The places of the application's sizes that its footprint depends on, rising.
        std::vector<size_t> used_sizes() const;

        /// These take a value for each of the application's sizes, and throw `Error` unless the results are
        /// whole and positive.
        int64_t whole(const Expression& expression, std::span<const double> values) const;
        Sizes whole(const std::vector<Expression>& expressions, std::span<const double> values) const;
        int64_t bytes_of(const Buffer& buffer, std::span<const double> values) const;
    };

    /// What loops and `at` can name before the loops' own variables.
    static constexpr std::array loop_variables{"tiles", "step"};

    std::vector<std::string> size_names() const;

    /// Every combination of the sizes' values, rising. The last size varies fastest.
    std::vector<std::vector<double>> combinations() const;

    /// The tasks of a matrix of `tiles` by `tiles` tiles, in one step for each. The application must have one
    /// size. Throws `Error` unless each buffer says which tile it is.
    TaskGraph unroll(int64_t tile, int64_t tiles) const;

    std::filesystem::path path;
    std::vector<Size> sizes;
    std::vector<Task> tasks;
    std::map<std::string, double> warm_up_us;  ///< by back end: what a device's first tasks add to a run
};

/// Throws `Error` with the file, line and fix.
Application read_application(const std::filesystem::path& path);

/// Each combination of a mapping's sizes becomes an entry.
inline constexpr size_t most_combinations = 100'000;

/// Whether it can name a model's file.
bool is_fair_symbol(std::string_view symbol);

/// A linked graph. Throws `Error` with the file, the line and the task.
TaskGraph read_task_graph(const std::filesystem::path& path);

}  // namespace perfcal
