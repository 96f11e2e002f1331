# A project of its own, which finds an installed copy as a user's would. `.ci/c` builds and runs it.
cmake_minimum_required(VERSION 3.20)
project(exact_ccd_tests C CXX)

find_package(exact_ccd 0.1 REQUIRED)
find_package(Threads REQUIRED)

add_executable(from_c main.c)
target_link_libraries(from_c exact_ccd::static)

add_executable(from_cpp main.cpp)
target_link_libraries(from_cpp exact_ccd::exact_ccd Threads::Threads)

add_executable(cloth ../examples/cloth.c)
target_link_libraries(cloth exact_ccd::exact_ccd m)
