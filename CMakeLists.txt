cmake_minimum_required(VERSION 3.19)
project(qsim LANGUAGES CXX)

option(QSIM_CUDA "Include the CUDA back end if nvcc is found" ON)
option(QSIM_MPI "Build the library that joins MPI ranks if MPI is found" ON)
option(QSIM_CHECKING "Also build the tests' addon, which has pretend GPUs" OFF)
set(QSIM_SANITIZE "" CACHE STRING "The sanitizers to build with: address,undefined or thread")

# cmake-js sets these flags, after which CMake does not read the variable.
string(APPEND CMAKE_CXX_FLAGS " $ENV{CXXFLAGS}")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
find_package(Threads REQUIRED)

# qsim_cuda and qsim_mpi are each built, off, absent or unusable. src/build reports them.
set(qsim_cuda off)
if(QSIM_CUDA)
  set(qsim_cuda absent)
  find_program(QSIM_NVCC nvcc PATHS /usr/local/cuda/bin)
  if(QSIM_NVCC AND NOT DEFINED ENV{CUDACXX})
    set(ENV{CUDACXX} ${QSIM_NVCC})
  endif()
  if(DEFINED ENV{CUDACXX} OR CMAKE_CUDA_COMPILER)
    set(qsim_cuda unusable)
    include(CheckLanguage)
    check_language(CUDA)
    if(NOT CMAKE_CUDA_COMPILER)
      message(WARNING "$ENV{CUDACXX} cannot compile a trial program, so CUDA is left out. "
                      "The logs in ${CMAKE_BINARY_DIR}/CMakeFiles say why.")
    endif()
  endif()
endif()
if(QSIM_CUDA AND CMAKE_CUDA_COMPILER)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # The driver compiles the PTX for other GPUs when they first run it.
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 80-real 90-real CACHE STRING "The GPUs to compile for")
  endif()
  enable_language(CUDA)
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.1)
    message(WARNING "qsim needs nvcc 12.1 or later, so CUDA is left out.")
  else()
    set(qsim_cuda built)
  endif()
endif()

set(qsim_mpi off)
if(QSIM_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI COMPONENTS CXX)
  find_program(QSIM_MPICXX mpicxx)
  if(MPI_CXX_FOUND)
    set(qsim_mpi built)
  elseif(QSIM_MPICXX)
    set(qsim_mpi unusable)
  else()
    set(qsim_mpi absent)
  endif()
endif()
file(WRITE ${CMAKE_BINARY_DIR}/parts.json "{\"CUDA\": \"${qsim_cuda}\", \"MPI\": \"${qsim_mpi}\"}")

# cmake-js gives the folders of Node-API's headers.
include_directories(SYSTEM ${CMAKE_JS_INC})
include_directories(native)
add_compile_definitions(NAPI_VERSION=8 NAPI_CPP_EXCEPTIONS NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
# CMake 3.25 ignores CMAKE_CUDA_STANDARD 20, so the standard is also a plain option.
add_compile_options(-std=c++20 "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-fno-strict-aliasing>")
if(EMSCRIPTEN)
  add_compile_options(-msimd128 -pthread -fwasm-exceptions -Wno-pass-failed)
endif()
if(QSIM_SANITIZE)
  # Optimised, the instrumented kernels take minutes each to compile.
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX>:-O0;-g1;-fsanitize=${QSIM_SANITIZE};-fno-sanitize-recover=all>")
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  # Node exports its own copies of some templates, whose atomics a sanitizer would not see.
  add_link_options(-fsanitize=${QSIM_SANITIZE} LINKER:-Bsymbolic-functions)
endif()

# The tile kernel takes far the longest to compile, so it comes first and the rest runs beside it.
if(qsim_cuda STREQUAL "built")
  add_library(
    qsim_cuda OBJECT
    native/kernels/cuda/tile_kernel.cu
    native/kernels/cuda/batch_kernel.cu
    native/kernels/cuda/clock_kernel.cu
    native/kernels/cuda/gather_kernel.cu
    native/kernels/cuda/line_kernel.cu
    native/kernels/cuda/move_kernel.cu
    native/kernels/cuda/pauli_kernel.cu
    native/kernels/cuda/real_tile_kernel.cu
    native/kernels/cuda/sum_kernels.cu
    native/kernels/cuda/trace_kernel.cu
    native/kernels/cuda/wide_gate_kernel.cu
    native/gpu/cuda_runtime.cu)
  # Compiles the architectures side by side.
  target_compile_options(qsim_cuda PRIVATE --threads=0)
  include(CheckCompilerFlag)
  check_compiler_flag(CUDA --jump-table-density=10 QSIM_HAS_JUMP_TABLES)
  if(QSIM_HAS_JUMP_TABLES)
    target_compile_options(qsim_cuda PRIVATE --jump-table-density=10)
  endif()
endif()

# The same kernel for the pretend GPUs is the next longest.
if(QSIM_CHECKING)
  add_library(qsim_host_kernels OBJECT test/native/host_kernels.cpp test/native/host_batch.cpp)
  if(NOT QSIM_SANITIZE)
    # More would take longer to compile than it saves the tests.
    target_compile_options(qsim_host_kernels PRIVATE -O1)
  endif()
endif()

add_library(
  qsim_core OBJECT
  native/addon/addon.cpp
  native/addon/large_arrays.cpp
  native/addon/native_batch.cpp
  native/addon/native_eigenvalues.cpp
  native/addon/native_observations.cpp
  native/addon/native_state.cpp
  native/addon/reply.cpp
  native/batch/compiler.cpp
  native/batch/cpu_runner.cpp
  native/batch/job.cpp
  native/batch/parts.cpp
  native/batch/recorder.cpp
  native/batch/segment_writer.cpp
  native/batch/tableau.cpp
  native/batch/tiling.cpp
  native/cpu/cpu_backend.cpp
  native/cpu/thread_pool.cpp
  native/kernels/clocks.cpp
  native/kernels/cpu/compiled_pass.cpp
  native/kernels/eigenvalues.cpp
  native/kernels/tile_program.cpp)
# GPUs, ranks, and what native/wasm has in other ways.
if(NOT EMSCRIPTEN)
  target_sources(
    qsim_core
    PRIVATE native/addon/native_gpus.cpp
            native/addon/native_ranks.cpp
            native/addon/typed_arrays.cpp
            native/backend/shared_memory.cpp
            native/backend/work_queue.cpp
            native/batch/gpu_runner.cpp
            native/cpu/host_memory.cpp
            native/gpu/gpu_backend.cpp
            native/gpu/gpu_exchange.cpp
            native/gpu/gpu_lane.cpp
            native/gpu/gpu_observer.cpp
            native/gpu/gpu_port.cpp
            native/gpu/gpu_slots.cpp
            native/gpu/line_groups.cpp
            native/gpu/machine/gpu_bandwidth.cpp
            native/gpu/machine/gpu_links.cpp
            native/gpu/machine/gpu_survey.cpp
            native/gpu/machine/nvml.cpp
            native/gpu/paged/page_table.cpp
            native/gpu/paged/paged_backend.cpp
            native/gpu/paged/paged_observer.cpp
            native/gpu/paged/paged_shards.cpp
            native/gpu/paged/windows.cpp
            native/kernels/cuda/compiled_pass.cpp
            native/ranks/courier.cpp
            native/ranks/job.cpp
            native/ranks/rank_backend.cpp
            native/ranks/rank_exchange.cpp
            native/ranks/team.cpp)
endif()
set(qsim_parts qsim_core)

# These files spend most of their time on the same headers, so each group is compiled as one.
# None of them holds a kernel.
set_target_properties(qsim_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
get_target_property(core_sources qsim_core SOURCES)
foreach(source ${core_sources})
  if(source MATCHES "^native/(addon|batch|ranks|gpu)/")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${CMAKE_MATCH_1})
  endif()
endforeach()

# The CPU's vector kernels are built once for each instruction set, and one is chosen at run time.
function(add_instruction_set name symbol vector_bytes register_bits)
  add_library(qsim_${name} OBJECT native/kernels/cpu/instruction_set.cpp
                                  native/kernels/cpu/batch_kernel.cpp)
  target_compile_definitions(
    qsim_${name} PRIVATE QSIM_INSTRUCTION_SET=${symbol} QSIM_INSTRUCTION_SET_NAME="${name}"
                         QSIM_BATCH_KERNELS=${symbol}Batch
                         QSIM_VECTOR_BYTES=${vector_bytes} QSIM_REGISTER_BITS=${register_bits})
  target_compile_options(qsim_${name} PRIVATE -ffp-contract=fast -Wno-psabi ${ARGN})
  set(qsim_parts ${qsim_parts} qsim_${name} PARENT_SCOPE)
endfunction()

add_instruction_set(portable kPortable 16 3)
if(EMSCRIPTEN)
  include(native/wasm/module.cmake)
  return()
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_definitions(qsim_core PRIVATE QSIM_X86)
  set(x86_sources native/kernels/x86/allocator.cpp native/kernels/x86/pass_code.cpp
                  native/kernels/x86/tracer.cpp)
  target_sources(qsim_core PRIVATE ${x86_sources})
  set_source_files_properties(${x86_sources} PROPERTIES UNITY_GROUP x86)
  add_instruction_set(avx2 kAvx2 32 3 -mavx2 -mfma -mpopcnt)
  add_instruction_set(avx512 kAvx512 64 3 -mavx512f -mavx512dq -mfma -mpopcnt)
endif()

function(add_addon name)
  add_library(${name} SHARED ${ARGN})
  set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX ".node")
  target_link_libraries(${name} PRIVATE ${qsim_parts} Threads::Threads ${CMAKE_DL_LIBS})
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    # A state's thread may outlive the worker thread that loaded the addon.
    target_link_options(${name} PRIVATE "LINKER:-z,nodelete")
  endif()
endfunction()

if(qsim_cuda STREQUAL "built")
  add_addon(qsim native/addon/module.cpp)
  target_link_libraries(qsim PRIVATE qsim_cuda)
else()
  add_addon(qsim native/addon/module.cpp native/gpu/no_gpu_runtime.cpp)
endif()

if(qsim_mpi STREQUAL "built")
  add_library(qsim_mpi MODULE native/ranks/mpi_library.cpp)
  set_target_properties(qsim_mpi PROPERTIES PREFIX "" SUFFIX ".so")
  target_link_libraries(qsim_mpi PRIVATE MPI::MPI_CXX ${CMAKE_DL_LIBS})
else()
  file(REMOVE ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/qsim_mpi.so)
endif()

if(QSIM_CHECKING)
  add_addon(qsim_checking test/native/checking_addon.cpp test/native/checking_memory.cpp
            test/native/checking_runtime.cpp $<TARGET_OBJECTS:qsim_host_kernels>)
  add_library(pretend_cuda_aware_mpi MODULE test/native/pretend_cuda_aware_mpi.cpp)
  set_target_properties(pretend_cuda_aware_mpi PROPERTIES CXX_VISIBILITY_PRESET default)
  add_library(pretend_nvml MODULE test/native/pretend_nvml.cpp)
  set_target_properties(
    pretend_nvml
    PROPERTIES OUTPUT_NAME nvidia-ml
               SUFFIX ".so.1"
               CXX_VISIBILITY_PRESET default
               LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/pretend-nvml)
endif()
