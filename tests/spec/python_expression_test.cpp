#include "spec/python_expression.h"

#include "core/expression.h"
#include "core/text.h"
#include "tests/support/sandbox.h"

namespace perfcal::test {
namespace {

const PythonNames two_tunables{{{"a", {"7", "9"}}, {"b", {"2"}}}, {{"ProblemSize", {"100", "200"}}}};

TEST(PythonExpressions, MeanWhatTheyDoInPython) {
    for (const auto& [text, value] : std::map<std::string, double>{{"a / b", 3.5},
                                                                   {"a // b", 3},
                                                                   {"-a // b", -4},
                                                                   {"(b - a) % 3", 1},
                                                                   {"-b**2", -4},
                                                                   {"b**3**2", 512},
                                                                   {"a - (b - 1)", 6},
                                                                   {"1 < b < a", 1},
                                                                   {"3 > b > a", 0},
                                                                   {"not a == 7 or b == 2 and a < b", 0},
                                                                   {"not (a == 7 and b == 3)", 1},
                                                                   {"a if b > 2 else b + 1", 3},
                                                                   {"a in [1, 7]", 1},
                                                                   {"a not in (1, 7)", 0},
                                                                   {"max(a) + min(a, b)", 11},
                                                                   {"ProblemSize[1] * a", 1400},
                                                                   {"int(a / b)", 3},
                                                                   {"math.ceil(a / b)", 4},
                                                                   {"a % (6 / 4) == 1", 1},
                                                                   {"True && a != b", 1}}) {
        EXPECT_EQ(Expression(translate_python(text, two_tunables), {"a", "b"}, Arithmetic::integer)
                      .evaluate(std::array{7.0, 2.0}),
                  value)
            << text;
    }
}

TEST(PythonExpressions, KeepOperandsAndSignsInEitherArithmetic) {
    const PythonNames names{{{"a", {"7"}}, {"m", {"-3"}}, {"z", {"0"}}}};
    for (const auto& [text, value] : std::map<std::string, double>{{"a or m", 7},
                                                                   {"z or z or m", -3},
                                                                   {"a and m", -3},
                                                                   {"a and z and m", 0},
                                                                   {"a > 1 and m or 5", -3},
                                                                   {"2 * (z or a)", 14},
                                                                   {"a || m", 1},
                                                                   {"int(a / 2)", 3},
                                                                   {"int(m / 2)", -1},
                                                                   {"m % a", 4},
                                                                   {"a % m", -2},
                                                                   {"2 * (6 % m)", 0},
                                                                   {"m % a * 2", 8},
                                                                   {"0.1 % -m", 0.1}}) {
        for (const auto arithmetic : {Arithmetic::integer, Arithmetic::real}) {
            const Expression translated(translate_python(text, names), {"a", "m", "z"}, arithmetic);
            EXPECT_EQ(translated.evaluate(std::array{7.0, -3.0, 0.0}), value) << text;
        }
    }
    EXPECT_EQ(translate_python("m**2", {.tunables = names.tunables, .takes_greatest = true}), "(-3)^2");
}

TEST(PythonExpressions, GiveListsOfValues) {
    for (const auto& [text, values] :
         std::map<std::string, std::string>{{"[1, 2,]", "1 2"},
                                            {"[1] + list(range(32, 96+1, 32))", "1 32 64 96"},
                                            {"[2**i for i in range(0, 4) if i != 2]", "1 2 8"},
                                            {"range(3, 0, -1)", "3 2 1"},
                                            {"['float', \"a for b\"]", "float a for b"},
                                            {"[True, False, 0.5, -1]", "1 0 0.5 -1"},
                                            {"4", "4"}}) {
        EXPECT_EQ(join(evaluate_python_list(text), " "), values) << text;
    }
}

TEST(PythonExpressions, AreNeverRunAndStayWithinLimits) {
    for (const auto& [text, complaint] : std::map<std::string, std::string>{
             {"__import__('os').system('touch x')", "runs no code"},
             {"[x]", "not a tuning parameter"},
             {"lambda: 1", "not a tuning parameter"},
             {"range(10**12)", "4096 values at most"},
             {"range(1, 2, 0)", "4096 values at most"},
             {"[1][3]", "no item 3"},
             {"[1, 2", "ends too soon"},
             {"[len([j for j in range(4000)]) for i in range(4000)]", "no function 'len'"},
             {"[max([j for j in range(4000)]) for i in range(4000)]", "too long to work out"},
             {std::string(5000, '(') + "1", "too deeply"},
             {std::string(5000, '-') + "1", "too deeply"}}) {
        EXPECT_THAT(error_of([&, &own = text] { evaluate_python_list(own); }), HasSubstr(complaint))
            << text.substr(0, 60);
    }
}

}  // namespace
}  // namespace perfcal::test
