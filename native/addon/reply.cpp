#include "addon/reply.hpp"

#include <mutex>

#include "backend/work_queue.hpp"
#include "failure.hpp"

namespace qsim::addon {

Napi::Error toError(Napi::Env env, std::exception_ptr failure) {
  const auto make = [&](const char* code, const char* message) {
    Napi::Error error = Napi::Error::New(env, message);
    error.Set("code", code);
    return error;
  };
  try {
    std::rethrow_exception(failure);
  } catch (const Failure& error) {
    constexpr const char* kCodes[] = {"bad-command",  "out-of-memory", "device", "other-rank",
                                      "disagreement", "abandoned",     "absent"};
    return make(kCodes[static_cast<int>(error.kind())], error.what());
  } catch (const std::bad_alloc&) {
    return make("out-of-memory", "the host ran out of memory");
  } catch (const std::exception& error) {
    return make("device", error.what());
  }
}

struct Reply::Channel {
  explicit Channel(Napi::Env env) : deferred(env) {}

  static void deliver(napi_env rawEnv, napi_value, void* context, void*) {
    if (rawEnv == nullptr) return;
    const Channel& channel = *static_cast<Channel*>(context);
    const Napi::Env env(rawEnv);
    try {
      try {
        channel.deferred.Resolve(guarded(env, [&] {
          if (channel.failure) std::rethrow_exception(channel.failure);
          return channel.result(env);
        }));
      } catch (const Napi::Error& error) {
        channel.deferred.Reject(error.Value());
      }
    } catch (const Napi::Error&) {
      // JavaScript can no longer run: its thread is being stopped.
    }
  }

  static void close(napi_env, void* owner, void*) {
    const std::unique_ptr<std::shared_ptr<Channel>> channel(
        static_cast<std::shared_ptr<Channel>*>(owner));
    std::lock_guard lock((*channel)->mutex);
    (*channel)->function = nullptr;
  }

  Napi::Promise::Deferred deferred;
  Result result;
  std::exception_ptr failure;
  std::mutex mutex;
  /// Null once Node has destroyed it, which happens early if the JavaScript thread ends.
  napi_threadsafe_function function = nullptr;
};

Reply::Reply(Napi::Env env) : channel_(std::make_shared<Channel>(env)) {
  auto owner = std::make_unique<std::shared_ptr<Channel>>(channel_);
  const napi_status status = napi_create_threadsafe_function(
      env, nullptr, nullptr, Napi::String::New(env, "qsim"), 0, 1, owner.get(), Channel::close,
      channel_.get(), Channel::deliver, &channel_->function);
  if (status != napi_ok) throw Napi::Error::New(env);
  owner.release();
}

Napi::Promise Reply::promise() const {
  return channel_->deferred.Promise();
}

void Reply::settle(const std::function<Result()>& work) const {
  try {
    channel_->result = work();
  } catch (...) {
    channel_->failure = std::current_exception();
  }
  std::lock_guard lock(channel_->mutex);
  if (channel_->function && napi_call_threadsafe_function(channel_->function, nullptr,
                                                          napi_tsfn_nonblocking) == napi_ok) {
    napi_release_threadsafe_function(channel_->function, napi_tsfn_release);
  }
}

Napi::Value inBackground(Napi::Env env, std::function<Result()> work) {
  WorkQueue queue;
  const Reply reply(env);
  queue.push([reply, work = std::move(work)] { reply.settle(work); });
  return reply.promise();
}

}  // namespace qsim::addon
