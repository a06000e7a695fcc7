#include "ranks/mpi_library.hpp"

#include <dlfcn.h>
#include <mpi.h>

#include <memory>

namespace qsim {

struct OpaqueRequest {
  MPI_Request handle;
  bool isReceive;
};

namespace {

MpiFailure fail;

void check(int error, const char* action) {
  if (error == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(error, text, &length);
  fail(action, text);
}

/// The query is an extension, which not every MPI has.
bool takesDevicePointers() {
  const auto query = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support"));
  return query != nullptr && query() == 1;
}

/// Before 5.0, Open MPI's answer tells how it was built, and not whether its CUDA support is on.
bool answersForThisRun() {
#ifdef OMPI_MAJOR_VERSION
  return OMPI_MAJOR_VERSION >= 5;
#else
  return true;
#endif
}

class Library final : public MpiLibrary {
 public:
  World start() override {
    int level = 0;
    check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &level), "start");
    if (level < MPI_THREAD_SERIALIZED) fail("start", "it does not allow threads");
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    World world{0, 0, 0, takesDevicePointers(), answersForThisRun()};
    int* largestTag = nullptr;
    int isKnown = 0;
    check(MPI_Comm_rank(MPI_COMM_WORLD, &world.rank), "number this rank");
    check(MPI_Comm_size(MPI_COMM_WORLD, &world.size), "count the ranks");
    check(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &largestTag, &isKnown), "count its tags");
    constexpr int kGuaranteedTag = 32767;
    world.largestTag = isKnown ? *largestTag : kGuaranteedTag;
    return world;
  }

  void finish() override { check(MPI_Finalize(), "finish"); }

  Request send(const void* from, int bytes, int rank, int tag) override {
    MPI_Request handle;
    check(MPI_Isend(from, bytes, MPI_BYTE, rank, tag, MPI_COMM_WORLD, &handle), "send");
    return new OpaqueRequest{handle, false};
  }

  Request receive(void* to, int bytes, int rank, int tag) override {
    MPI_Request handle;
    check(MPI_Irecv(to, bytes, MPI_BYTE, rank, tag, MPI_COMM_WORLD, &handle), "receive");
    return new OpaqueRequest{handle, true};
  }

  bool isDone(Request request) override {
    int done = 0;
    check(MPI_Test(&request->handle, &done, MPI_STATUS_IGNORE), "deliver a message");
    if (done) delete request;
    return done != 0;
  }

  void abandon(Request request) override {
    const std::unique_ptr<OpaqueRequest> owned(request);
    if (owned->handle == MPI_REQUEST_NULL) return;
    if (owned->isReceive) MPI_Cancel(&owned->handle);
    MPI_Request_free(&owned->handle);
  }

  int poll(void* to, int bytes, int tag) override {
    int hasCome = 0;
    MPI_Status status;
    check(MPI_Iprobe(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &hasCome, &status), "look for a message");
    if (!hasCome) return -1;
    check(MPI_Recv(to, bytes, MPI_BYTE, status.MPI_SOURCE, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE),
          "receive");
    return status.MPI_SOURCE;
  }
};

}  // namespace
}  // namespace qsim

qsim::MpiLibrary* qsimMpiLibrary(qsim::MpiFailure fail) {
  qsim::fail = fail;
  static qsim::Library library;
  return &library;
}
