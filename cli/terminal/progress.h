#pragma once

#include "core/stopwatch.h"
#include "engine/run.h"

namespace perfcal {

/// On standard error: a bar with the time left on a terminal, and plain lines anywhere else.
class Progress : public engine::Observer {
public:
    Progress();
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress() override { erase_bar(); }

    void on_start(double most_seconds) override { most_s_ = most_seconds; }
    void on_stage(const std::string& stage) override;
    void on_detail(const std::string& detail) override { detail_ = detail; }
    void on_failure(const SeriesResults& series) override;
    void on_tick() override;
    void on_end() override { erase_bar(); }

private:
    void draw();
    void erase_bar();

    Stopwatch since_start_;
    double most_s_ = 0;
    bool is_terminal_;
    bool has_bar_ = false;
    std::string stage_;
    std::string detail_;
    Stopwatch since_drawn_;
};

}  // namespace perfcal
