cmake_minimum_required(VERSION 3.19)
project(qsim LANGUAGES CXX)

option(QSIM_CUDA "Include the CUDA back end if nvcc is found" ON)
option(QSIM_MPI "Build the library that joins MPI ranks if MPI is found" ON)
option(QSIM_CHECKING "Also build the tests' addon, which has pretend GPUs" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
find_package(Threads REQUIRED)

if(QSIM_CUDA)
  include(CheckLanguage)
  if(NOT CMAKE_CUDA_COMPILER)
    # Look again at each configuration, so that a toolkit installed later is found.
    unset(CMAKE_CUDA_COMPILER CACHE)
    find_program(QSIM_NVCC nvcc PATHS /usr/local/cuda/bin)
    if(QSIM_NVCC AND NOT DEFINED ENV{CUDACXX})
      set(ENV{CUDACXX} ${QSIM_NVCC})
    endif()
  endif()
  check_language(CUDA)
endif()
set(qsim_has_cuda OFF)
if(QSIM_CUDA AND CMAKE_CUDA_COMPILER)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # The driver compiles the PTX for other GPUs when they first run it.
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 80-real 90-real)
  endif()
  enable_language(CUDA)
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.1)
    message(WARNING "qsim needs nvcc 12.1 or later, so it is being built for the CPU only.")
  else()
    set(qsim_has_cuda ON)
  endif()
endif()

include_directories(native)
include_directories(SYSTEM ${CMAKE_JS_INC})
add_compile_definitions(NAPI_VERSION=8 NAPI_CPP_EXCEPTIONS NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
# CMake 3.25 ignores CMAKE_CUDA_STANDARD 20, so the standard is also a plain option.
add_compile_options(-std=c++20 "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-fno-strict-aliasing>")

add_library(
  qsim_core OBJECT
  native/addon/addon.cpp
  native/addon/native_observations.cpp
  native/addon/native_ranks.cpp
  native/addon/native_state.cpp
  native/addon/reply.cpp
  native/kernels/clocks.cpp
  native/kernels/cpu/compiled_pass.cpp
  native/kernels/cuda/compiled_pass.cpp
  native/kernels/tile_program.cpp
  native/ranks/job.cpp
  native/ranks/rank_backend.cpp
  native/ranks/rank_exchange.cpp
  native/ranks/team.cpp
  native/runtime/cpu_backend.cpp
  native/runtime/gpu_backend.cpp
  native/runtime/gpu_bandwidth.cpp
  native/runtime/gpu_exchange.cpp
  native/runtime/gpu_links.cpp
  native/runtime/gpu_observer.cpp
  native/runtime/gpu_port.cpp
  native/runtime/gpu_shard.cpp
  native/runtime/gpu_survey.cpp
  native/runtime/host_memory.cpp
  native/runtime/line_groups.cpp
  native/runtime/nvml.cpp
  native/runtime/thread_pool.cpp
  native/runtime/work_queue.cpp)
set(qsim_parts qsim_core)

# The CPU's vector kernels are built once for each instruction set, and one is chosen at run time.
function(add_instruction_set name symbol vector_bytes register_bits)
  add_library(qsim_${name} OBJECT native/kernels/cpu/instruction_set.cpp)
  target_compile_definitions(
    qsim_${name} PRIVATE QSIM_INSTRUCTION_SET=${symbol} QSIM_INSTRUCTION_SET_NAME="${name}"
                         QSIM_VECTOR_BYTES=${vector_bytes} QSIM_REGISTER_BITS=${register_bits})
  target_compile_options(qsim_${name} PRIVATE -ffp-contract=fast -Wno-psabi ${ARGN})
  set(qsim_parts ${qsim_parts} qsim_${name} PARENT_SCOPE)
endfunction()

add_instruction_set(portable kPortable 16 3)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_definitions(qsim_core PRIVATE QSIM_X86)
  add_instruction_set(avx2 kAvx2 32 3 -mavx2 -mfma -mpopcnt)
  add_instruction_set(avx512 kAvx512 64 3 -mavx512f -mavx512dq -mfma -mpopcnt)
endif()

function(add_addon name)
  add_library(${name} SHARED ${ARGN} ${CMAKE_JS_SRC})
  set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX ".node")
  target_link_libraries(${name} PRIVATE ${qsim_parts} Threads::Threads ${CMAKE_DL_LIBS}
                                        ${CMAKE_JS_LIB})
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    # A state's thread may outlive the worker thread that loaded the addon.
    target_link_options(${name} PRIVATE "LINKER:-z,nodelete")
  endif()
endfunction()

if(qsim_has_cuda)
  add_addon(
    qsim
    native/addon/module.cpp
    native/kernels/cuda/clock_kernel.cu
    native/kernels/cuda/line_kernel.cu
    native/kernels/cuda/move_kernel.cu
    native/kernels/cuda/tile_kernel.cu
    native/kernels/cuda/pauli_kernel.cu
    native/kernels/cuda/sum_kernels.cu
    native/kernels/cuda/wide_gate_kernel.cu
    native/runtime/cuda_runtime.cu)
  include(CheckCompilerFlag)
  check_compiler_flag(CUDA --jump-table-density=10 QSIM_HAS_JUMP_TABLES)
  if(QSIM_HAS_JUMP_TABLES)
    target_compile_options(qsim PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--jump-table-density=10>")
  endif()
else()
  add_addon(qsim native/addon/module.cpp native/runtime/no_gpu_runtime.cpp)
endif()

if(QSIM_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI COMPONENTS CXX)
endif()
if(QSIM_MPI AND MPI_CXX_FOUND)
  add_library(qsim_mpi MODULE native/ranks/mpi_library.cpp)
  set_target_properties(qsim_mpi PROPERTIES PREFIX "" SUFFIX ".so")
  target_link_libraries(qsim_mpi PRIVATE MPI::MPI_CXX ${CMAKE_DL_LIBS})
endif()

if(QSIM_CHECKING)
  add_addon(qsim_checking test/native/checking_addon.cpp test/native/checking_memory.cpp
            test/native/checking_runtime.cpp test/native/host_kernels.cpp)
  add_library(pretend_nvml MODULE test/native/pretend_nvml.cpp)
  set_target_properties(
    pretend_nvml
    PROPERTIES OUTPUT_NAME nvidia-ml
               SUFFIX ".so.1"
               CXX_VISIBILITY_PRESET default
               LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/pretend-nvml)
endif()
