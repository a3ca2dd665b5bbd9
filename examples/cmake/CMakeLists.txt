# Builds the C, C++ and Fortran examples against an installed perfcal:
#     cmake -S examples/cmake -B mine -DCMAKE_PREFIX_PATH=PREFIX && cmake --build mine
cmake_minimum_required(VERSION 3.16)
project(examples C CXX Fortran)

find_package(perfcal 1.0 REQUIRED)

add_executable(place-c ../c/place.c)
target_link_libraries(place-c perfcal::perfcal)

add_executable(feedback ../cpp/feedback.cpp)
target_compile_features(feedback PRIVATE cxx_std_17)
target_link_libraries(feedback perfcal::perfcal)

add_executable(place-fortran ${perfcal_FORTRAN_MODULE} ../fortran/place.f90)
target_link_libraries(place-fortran perfcal::perfcal)
