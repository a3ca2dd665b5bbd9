#include "formats/starpu/shapes/shapes.h"

#include <random>

#include "engine/learning/findings.h"
#include "tests/support/sandbox.h"

namespace perfcal::test {
namespace {

class Shapes : public Sandbox {
public:
    Shapes() {
        for (int64_t value = 64; value <= 2048; value += 32) application.sizes[0].values.push_back(value);
    }

    /// Each buffer is its type, its element's bytes and its sides, such as "matrix 4 n 2*n".
    static Application::Task task_with(const Words& buffers) {
        Application::Task task;
        for (const auto& text : buffers) {
            const Words words = split(text);
            const auto formula = [](const std::string& word) {
                return Expression(word, {"n"}, Arithmetic::integer);
            };
            task.buffers.push_back({from_name<Interface>(words[0]).value(), {}, formula(words[1])});
            for (const auto& side : std::span(words).subspan(2))
                task.buffers.back().shape.push_back(formula(side));
        }
        return task;
    }

    static starpu::Observation observed(const Application::Task& task, double n) {
        return {{n}, starpu::footprint_of(task, {&n, 1}), starpu::size_of(task, {&n, 1})};
    }

    std::vector<Application::Task> found_from(const std::vector<Application::Task>& tasks,
                                              const std::vector<double>& sizes) {
        std::set<starpu::Observation> observations;
        for (const auto& task : tasks) {
            for (const double n : sizes) observations.insert(observed(task, n));
        }
        return starpu::find_shapes(observations, application, guesses, [] {});
    }

    static starpu::UnknownSizes without_sizes(const Words& buffers, const std::vector<double>& sizes) {
        starpu::UnknownSizes symbol;
        for (const double n : sizes)
            symbol.observations.emplace_back(observed(task_with(buffers), n)).values.clear();
        return symbol;
    }

    Application application{.sizes = {{"n", {32}}}};
    starpu::Guesses guesses{application, {{}, {5}}};
};

TEST_F(Shapes, AFootprintsStepCanBeUndone) {
    std::mt19937 random(1);
    for (int i = 0; i < 100; ++i) {
        const uint32_t footprint = random();
        const uint32_t buffer = random();
        EXPECT_EQ(starpu::footprint_before(starpu::footprint_after(footprint, buffer), buffer), footprint);
    }
}

TEST_F(Shapes, AreFoundAsTheyWere) {
    for (const Words& buffers : std::vector<Words>{
             {},
             {"void 1", "variable 8"},
             {"vector 8 n*n", "variable 4", "variable 16"},
             {"matrix 4 n 300", "matrix 4 300 n", "vector 8 1000"},
             {"block 8 n+2 n+2 n+2", "block 8 n+2 n+2 n+2"},
             {"vector 24 n", "vector 4 n/5"},
             Words(7, "matrix 8 n n"),
         }) {
        const Application::Task task = task_with(buffers);
        const auto found = found_from({task}, {32, 64, 96});
        ASSERT_EQ(found.size(), 1) << join(buffers, ", ");
        EXPECT_EQ(replace_all(engine::describe_buffers(found[0]), " + ", "+"),
                  engine::describe_buffers(task));
        EXPECT_TRUE(starpu::explains(found[0], observed(task, 2016)));
    }
}

TEST_F(Shapes, OfRandomTasksHoldAtOtherSizes) {
    std::mt19937 random(1);
    const auto one_of = [&](const Words& choices) { return choices[random() % choices.size()]; };
    for (int trial = 0; trial < 40; ++trial) {
        Words buffers(1 + random() % 3);
        for (auto& text : buffers) {
            const size_t axes = random() % 4;
            text = Words{"variable", "vector", "matrix", "block"}[axes] + one_of({" 4", " 8"});
            for (size_t axis = 0; axis < axes; ++axis)
                text += one_of({" n", " n", " n", " 2*n", " 3*n", " 48", " 7"});
        }
        const Application::Task task = task_with(buffers);
        const auto found = found_from({task}, {32, 64, 96, 320});
        ASSERT_EQ(found.size(), 1) << join(buffers, ", ");
        EXPECT_TRUE(starpu::explains(found[0], observed(task, 2016))) << join(buffers, ", ");
    }
}

TEST_F(Shapes, OfUnevenBlocksAreBothFound) {
    const auto found =
        found_from({task_with({"vector 4 n/5"}), task_with({"vector 4 ceil_div(n,5)"})}, {32, 64, 160});
    EXPECT_EQ(found.size(), 2);
}

TEST_F(Shapes, AreNotMadeUpForFootprintsOfAnotherKind) {
    const std::set<starpu::Observation> observations{
        {{32}, 0x1234567, 4096}, {{64}, 0x89abcdef, 16384}, {{96}, 0x31415926, 36864}};
    EXPECT_TRUE(starpu::find_shapes(observations, application, guesses, [] {}).empty());
}

TEST_F(Shapes, AndSizesAreFoundFromFootprintsAlone) {
    std::map<std::string, starpu::UnknownSizes> symbols{
        {"gemv", without_sizes({"vector 8 n", "matrix 8 n n", "vector 8 n"}, {128, 256, 3000})},
        {"gemm", without_sizes({"matrix 4 n 4*n", "matrix 4 4*n n", "matrix 4 n n"}, {128, 256})},
        {"twice", without_sizes({"vector 4 2*n", "variable 8"}, {128, 256})},
        {"sum", without_sizes({"variable 8", "variable 8"}, {128})},
        {"lone", without_sizes({"vector 4 n"}, {128})}};
    starpu::find_shapes_and_sizes(symbols, application, guesses, [] { return true; });
    const auto buffers = [&](const char* name) {
        return engine::describe_buffers(symbols.at(name).tasks.at(0));
    };
    EXPECT_EQ(buffers("gemv"), "vector(n), matrix(n, n), vector(n)");
    EXPECT_EQ(symbols.at("gemv").observations.at(0).values, starpu::SizeValues{3000});
    EXPECT_EQ(buffers("gemm"), "matrix(n, 4*n), matrix(4*n, n), matrix(n, n)");
    EXPECT_EQ(buffers("twice"), "vector(2*n), variable(8)");
    EXPECT_EQ(buffers("sum"), "2 x variable(8)");
    EXPECT_TRUE(symbols.at("lone").tasks.empty());
}

}  // namespace
}  // namespace perfcal::test
