#pragma once

#include <string>

#include "core/stopwatch.h"

namespace perfcal {

/// On standard error: a bar with the time left on a terminal, and plain lines anywhere else.
class Progress {
public:
    /// The times are on the clock of `now_s`.
    Progress(double start, double end);
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress() { erase_bar(); }

    /// A new part of the work.
    void begin(const std::string& stage);

    /// What is being done within the stage.
    void set_detail(std::string detail) { detail_ = std::move(detail); }

    /// A line that stays.
    void note(const std::string& message);

    /// Redraws if it is time to.
    void update();

private:
    void draw();
    void erase_bar() const;

    double start_;
    double end_;
    bool is_terminal_;
    std::string stage_;
    std::string detail_;
    Stopwatch since_drawn_;
};

}  // namespace perfcal
