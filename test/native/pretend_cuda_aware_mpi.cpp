// Preloaded, it makes any MPI say that it takes device pointers. Those of pretend GPUs are the
// host's, so it really does.
extern "C" int MPIX_Query_cuda_support() {
  return 1;
}
