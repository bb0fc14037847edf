#pragma once

// Defines MPI's functions in front of the library's own.
//
// Each is defined under both of its names, MPI_X and PMPI_X, since Fortran's bindings call either.
// So the recorder needs no Fortran. A call that comes while another is under way, from the library
// itself or from a profiling tool, is passed on unseen.

#include <dlfcn.h>

#include <boost/preprocessor/repetition/enum.hpp>
#include <boost/preprocessor/repetition/enum_params.hpp>
#include <tuple>
#include <utility>

#include "record/recorder.hpp"

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
/// Open MPI 5 has these calls of MPI 4, although it reports 3.1.
#define WIRELAP_HAS_MPI_4_CALLS
#endif

namespace wirelap::record {

/// Null before MPI_Init, and in a process that does not record. It is never destroyed, since a
/// destructor of the program's may call MPI.
inline constinit Recorder* recorder = nullptr;
/// Under MPI_THREAD_MULTIPLE, only the thread that began the recording adds to it.
inline constinit bool has_threads = false;
[[gnu::tls_model("initial-exec")]] inline constinit thread_local bool is_main_thread = false;
[[gnu::tls_model("initial-exec")]] inline constinit thread_local bool is_within_call = false;

/// A function of MPI's, with the definition that the recorder hides.
template <class Real>
struct Call {
  Function& function;
  Real* real;
  std::uint64_t start;
};

/// Marks this thread as within a call, or as outside of one, for a scope.
struct WithinCall {
  explicit WithinCall(bool is_within = true) : before(std::exchange(is_within_call, is_within)) {}
  WithinCall(const WithinCall&) = delete;
  WithinCall& operator=(const WithinCall&) = delete;
  ~WithinCall() { is_within_call = before; }

  bool before;
};

/// `handler(call, arguments...)` makes the call and records it. A handler with a member
/// `before_any` also hears of the calls that are not recorded.
template <class Real, class Handler, class... Arguments>
[[gnu::always_inline]] inline int intercept(Function& function, Real* real, Handler handler,
                                            Arguments... arguments) {
  if (recorder == nullptr || !recorder->is_on()) return real(arguments...);
  if constexpr (requires { Handler::before_any(arguments...); }) Handler::before_any(arguments...);
  if (is_within_call) return real(arguments...);
  const WithinCall within;
  if (has_threads && !is_main_thread) {
    count_on_other_thread(function);
    return real(arguments...);
  }
  return handler(Call<Real>{function, real, recorder->now()}, arguments...);
}

/// Records a call that has returned `code`, and returns that.
[[gnu::always_inline]] inline int recorded(const auto& call, int code, auto tell) {
  recorder->record(call.function, call.start,
                   [&] { code == MPI_SUCCESS ? tell() : recorder->not_recorded(); });
  return code;
}

/// Like `recorded`, for a poll that has completed nothing.
int polled(const auto& call, int code) {
  recorder->record_poll(call.function, call.start);
  return code;
}

/// A request or a message as a key. Those of MPICH are numbers, which tell their kind.
std::uintptr_t key_of(auto handle) {
  if constexpr (std::is_pointer_v<decltype(handle)>) {
    return reinterpret_cast<std::uintptr_t>(handle);
  } else {
    return static_cast<std::uintptr_t>(handle);
  }
}

inline const Communicator& on(MPI_Comm handle) { return recorder->communicators[handle]; }

auto last_of(auto... arguments) {
  return std::get<sizeof...(arguments) - 1>(std::tuple(arguments...));
}

// The three flavours of a call. `describe` takes its arguments, and gives its `Operation`.

constexpr auto blocking(auto describe) {
  return [describe](const auto& call, auto... arguments) {
    MPI_Status own;
    MPI_Status* status = nullptr;
    const auto with_status = [&](auto argument) {
      if constexpr (std::is_same_v<decltype(argument), MPI_Status*>) {
        return status = argument == MPI_STATUS_IGNORE ? &own : argument;
      } else {
        return argument;
      }
    };
    return recorded(call, call.real(with_status(arguments)...),
                    [&] { recorder->whole(describe(arguments...), status); });
  };
}

constexpr auto nonblocking(auto describe) {
  return [describe](const auto& call, auto... arguments) {
    return recorded(call, call.real(arguments...), [&] {
      recorder->start(key_of(*last_of(arguments...)), describe(arguments...));
    });
  };
}

constexpr auto persistent(auto describe) {
  return [describe](const auto& call, auto... arguments) {
    return recorded(call, call.real(arguments...), [&] {
      recorder->prepare(key_of(*last_of(arguments...)), describe(arguments...));
    });
  };
}

/// Records only when the call began and ended.
inline constexpr auto timed = [](const auto& call, auto... arguments) {
  return recorded(call, call.real(arguments...), [] {});
};

template <class Real>
struct Parameters;
template <class... Each>
struct Parameters<int(Each...)> {
  template <std::size_t Index>
  using At = std::tuple_element_t<Index, std::tuple<Each...>>;
};

}  // namespace wirelap::record

#define WIRELAP_PARAMETER(z, index, name) \
  wirelap::record::Parameters<decltype(name)>::At<index> a##index

#define WIRELAP_DEFINE(symbol, count, ...)                                                    \
  extern "C" [[gnu::visibility("default")]] int symbol(                                       \
      BOOST_PP_ENUM(count, WIRELAP_PARAMETER, symbol)) {                                      \
    static auto* const real = reinterpret_cast<decltype(symbol)*>(dlsym(RTLD_NEXT, #symbol)); \
    return __VA_ARGS__;                                                                       \
  }

/// Defines the function `name`, which has `count` parameters, to be recorded by the handler that
/// follows.
#define WIRELAP_INTERCEPT(name, count, role, ...)                                          \
  namespace {                                                                              \
  constinit Function function_##name{#name, OTF2_REGION_ROLE_##role};                      \
  int handle_##name(decltype(name)* real, BOOST_PP_ENUM(count, WIRELAP_PARAMETER, name)) { \
    return intercept(function_##name, real, __VA_ARGS__, BOOST_PP_ENUM_PARAMS(count, a));  \
  }                                                                                        \
  }                                                                                        \
  WIRELAP_DEFINE(name, count, handle_##name(real, BOOST_PP_ENUM_PARAMS(count, a)))         \
  WIRELAP_DEFINE(P##name, count, handle_##name(real, BOOST_PP_ENUM_PARAMS(count, a)))

/// Like `WIRELAP_INTERCEPT`, and also for the twin that MPI 4 has for large counts.
#if MPI_VERSION >= 4
#define WIRELAP_INTERCEPT_COUNTED(name, ...) \
  WIRELAP_INTERCEPT(name, __VA_ARGS__) WIRELAP_INTERCEPT(name##_c, __VA_ARGS__)
#else
#define WIRELAP_INTERCEPT_COUNTED WIRELAP_INTERCEPT
#endif
