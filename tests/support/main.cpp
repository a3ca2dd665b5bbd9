#include <gtest/gtest.h>

int main(int argc, char** argv) {
    setenv("RC_PARAMS", "seed=1 max_success=200", 0);  // property tests are the same in every run
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
