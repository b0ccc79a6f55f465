# cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(rsb-gpu-examples C CXX)

find_package(rsb-gpu 1.0 REQUIRED OPTIONAL_COMPONENTS fortran)

add_executable(newton newton.c)
target_link_libraries(newton PRIVATE rsb-gpu::rsb-gpu m)

add_executable(walk walk.cpp)
target_compile_features(walk PRIVATE cxx_std_17)
target_link_libraries(walk PRIVATE rsb-gpu::rsb-gpu)

if(rsb-gpu_fortran_FOUND)
  enable_language(Fortran)
  add_executable(heat heat.f90)
  target_link_libraries(heat PRIVATE rsb-gpu::fortran)
endif()
