add_library(fuzz_readers OBJECT readers.cpp)
perfcal_configure(fuzz_readers)
target_compile_options(fuzz_readers PRIVATE -O0)
target_link_libraries(fuzz_readers PUBLIC perfcal_engine perfcal_protocol)

# scripts/fuzz builds this, with Clang.
add_executable(perfcal-fuzz EXCLUDE_FROM_ALL)
target_link_libraries(perfcal-fuzz PRIVATE fuzz_readers)
target_link_options(perfcal-fuzz PRIVATE -fsanitize=fuzzer)
