#pragma once

#include <list>

#include "bench/worker/fixture.h"

namespace perfcal {

/// A Python function with its arguments, which the interpreter that this worker runs in makes and checks.
class PythonFixture final : public Fixture {
public:
    /// Has the inputs made and the reference run, and adds what they cost to `costs`.
    PythonFixture(Device& device, const CellRequest& request, const PythonJob& job, const Announce& announce,
                  Costs& costs);
    PythonFixture(const PythonFixture&) = delete;
    PythonFixture& operator=(const PythonFixture&) = delete;
    ~PythonFixture() override;

    void reset_outputs() override;
    void verify(Measured& result) override;

private:
    Device& device_;
    const PythonJob& job_;
    std::list<std::unique_ptr<Memory>> inputs_;
};

/// The files behind all that the function has imported so far.
Loaded loaded_by_python();

/// Loads the function before it announces anything, since no configuration is to blame if that fails.
void compile_in_python(const CompileRequest& request, const Announce& announce);

}  // namespace perfcal
