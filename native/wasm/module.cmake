# Links the WebAssembly build, with Node-API from emnapi. scripts/release/wasm.js drives it.

enable_language(C)
add_subdirectory(${QSIM_EMNAPI} emnapi EXCLUDE_FROM_ALL)
set_target_properties(emnapi-mt PROPERTIES COMPILE_OPTIONS -pthread)

# The loader says how to start a worker.
file(WRITE ${CMAKE_BINARY_DIR}/prelude.js "var Worker = Module['Worker'];\n")

add_executable(qsim native/wasm/host_memory.cpp native/wasm/module.cpp native/wasm/typed_arrays.cpp
                    native/wasm/work_queue.cpp)
set_target_properties(qsim PROPERTIES SUFFIX .cjs)
target_link_libraries(qsim PRIVATE ${qsim_parts} emnapi-mt)
target_link_options(
  qsim
  # The objects are optimised already. More would need a later binaryen than conda-forge gives emcc.
  PRIVATE -O1
          -msimd128
          -pthread
          -fwasm-exceptions
          --no-entry
          --oformat=js
          -sMODULARIZE
          -sEXPORT_NAME=createModule
          -sENVIRONMENT=web,worker
          -sAUTO_NATIVE_LIBRARIES=0
          -sFILESYSTEM=0
          -sDYNAMIC_EXECUTION=0
          -sWASM_ASYNC_COMPILATION=0
          -sSTACK_SIZE=1MB
          -sDEFAULT_PTHREAD_STACK_SIZE=1MB
          # The loader chooses a size within these, for good.
          -sALLOW_MEMORY_GROWTH
          -sINITIAL_MEMORY=16MB
          -sMAXIMUM_MEMORY=4GB
          -Wno-pthreads-mem-growth
          -sINCOMING_MODULE_JS_API=wasmBinary,wasmMemory
          --pre-js=${CMAKE_BINARY_DIR}/prelude.js
          -sEXPORTED_RUNTIME_METHODS=emnapiInit
          -sEXPORTED_FUNCTIONS=_malloc,_free,_napi_register_wasm_v1,_node_api_module_get_api_version_v1)
