// The calls that start, complete and free requests.

#include "record/intercept.hpp"

namespace wirelap::record {
namespace {

/// A call's requests as they were before it, since it clears those that it completes.
class Requests {
 public:
  /// `statuses` has room for `most` of them, or is `ignored`.
  Requests(int count, const MPI_Request* requests, MPI_Status* statuses, MPI_Status* ignored,
           int most)
      : before_(requests, requests == nullptr ? requests : requests + std::max(count, 0)),
        own_(statuses == ignored ? static_cast<std::size_t>(std::max(most, 1)) : 0,
             boost::container::default_init),
        statuses_(statuses == ignored ? own_.data() : statuses) {}

  [[nodiscard]] MPI_Status* statuses() const { return statuses_; }

  /// Records a call that has completed `count` requests: those at `indices`, or else the first.
  int completed(const auto& call, int code, int count, const int* indices = nullptr) const {
    return recorded(call, code, [&] {
      for (int done = 0; done < count; ++done) {
        const int index = indices != nullptr ? indices[done] : done;
        if (index != MPI_UNDEFINED)
          recorder->complete(key_of(before_[static_cast<std::size_t>(index)]), statuses_[done]);
      }
    });
  }

 private:
  boost::container::small_vector<MPI_Request, 16> before_;
  boost::container::small_vector<MPI_Status, 16> own_;
  MPI_Status* statuses_;
};

/// Whether a test has found nothing complete. A wait has no flag.
bool is_in_vain(int code, auto*... flag) { return code == MPI_SUCCESS && ((*flag == 0) || ...); }

// Each of these takes a wait's arguments, and then a test's flag.

constexpr auto one = [](const auto& call, MPI_Request* request, MPI_Status* status, auto... flag) {
  const Requests requests(1, request, status, MPI_STATUS_IGNORE, 1);
  const int code = call.real(request, flag..., requests.statuses());
  return is_in_vain(code, flag...) ? polled(call, code) : requests.completed(call, code, 1);
};

constexpr auto all = [](const auto& call, int count, MPI_Request* each, MPI_Status* statuses,
                        auto... flag) {
  const Requests requests(count, each, statuses, MPI_STATUSES_IGNORE, count);
  const int code = call.real(count, each, flag..., requests.statuses());
  return is_in_vain(code, flag...) ? polled(call, code) : requests.completed(call, code, count);
};

constexpr auto any = [](const auto& call, int count, MPI_Request* each, int* index,
                        MPI_Status* status, auto... flag) {
  const Requests requests(count, each, status, MPI_STATUS_IGNORE, 1);
  const int code = call.real(count, each, index, flag..., requests.statuses());
  return is_in_vain(code, flag...) ? polled(call, code) : requests.completed(call, code, 1, index);
};

constexpr auto some = [](const auto& call, int count, MPI_Request* each, int* done, int* indices,
                         MPI_Status* statuses) {
  const Requests requests(count, each, statuses, MPI_STATUSES_IGNORE, count);
  const int code = call.real(count, each, done, indices, requests.statuses());
  return is_in_vain(code, done)
             ? polled(call, code)
             : requests.completed(call, code, code == MPI_SUCCESS ? *done : 0, indices);
};

constexpr auto test = [](const auto& call, MPI_Request* request, int* flag, MPI_Status* status) {
  return one(call, request, status, flag);
};
constexpr auto test_all = [](const auto& call, int count, MPI_Request* each, int* flag,
                             MPI_Status* statuses) {
  return all(call, count, each, statuses, flag);
};
constexpr auto test_any = [](const auto& call, int count, MPI_Request* each, int* index, int* flag,
                             MPI_Status* status) {
  return any(call, count, each, index, status, flag);
};

/// It leaves the request to a later call, which then finds nothing more to record.
constexpr auto get_status = [](const auto& call, MPI_Request request, int* flag,
                               MPI_Status* status) {
  const Requests requests(1, &request, status, MPI_STATUS_IGNORE, 1);
  const int code = call.real(request, flag, requests.statuses());
  return is_in_vain(code, flag) ? polled(call, code) : requests.completed(call, code, 1);
};

/// Gives the request, as it was before the call, to a member of the recorder.
template <void (Recorder::*Member)(std::uintptr_t)>
constexpr auto with_request = [](const auto& call, MPI_Request* request) {
  const std::uintptr_t key = request != nullptr ? key_of(*request) : 0;
  return recorded(call, call.real(request), [&] { (recorder->*Member)(key); });
};

/// Open MPI may put a new request in the place of a persistent one that it starts.
void started(MPI_Request before, MPI_Request after) {
  if (before != after) recorder->hand_over(key_of(before), key_of(after));
  recorder->start_prepared(key_of(after));
}

constexpr auto start_one = [](const auto& call, MPI_Request* request) {
  MPI_Request before = request != nullptr ? *request : MPI_REQUEST_NULL;
  return recorded(call, call.real(request), [&] { started(before, *request); });
};

constexpr auto start_all = [](const auto& call, int count, MPI_Request* each) {
  const boost::container::small_vector<MPI_Request, 16> before(
      each, each == nullptr ? each : each + std::max(count, 0));
  return recorded(call, call.real(count, each), [&] {
    for (std::size_t index = 0; index < before.size(); ++index) started(before[index], each[index]);
  });
};

}  // namespace

WIRELAP_INTERCEPT(MPI_Wait, 2, FUNCTION, one)
WIRELAP_INTERCEPT(MPI_Waitall, 3, FUNCTION, all)
WIRELAP_INTERCEPT(MPI_Waitany, 4, FUNCTION, any)
WIRELAP_INTERCEPT(MPI_Waitsome, 5, FUNCTION, some)
WIRELAP_INTERCEPT(MPI_Test, 3, FUNCTION, test)
WIRELAP_INTERCEPT(MPI_Testall, 4, FUNCTION, test_all)
WIRELAP_INTERCEPT(MPI_Testany, 5, FUNCTION, test_any)
WIRELAP_INTERCEPT(MPI_Testsome, 5, FUNCTION, some)
WIRELAP_INTERCEPT(MPI_Request_get_status, 3, FUNCTION, get_status)
WIRELAP_INTERCEPT(MPI_Start, 1, FUNCTION, start_one)
WIRELAP_INTERCEPT(MPI_Startall, 2, FUNCTION, start_all)
WIRELAP_INTERCEPT(MPI_Cancel, 1, FUNCTION, with_request<&Recorder::cancel>)
WIRELAP_INTERCEPT(MPI_Request_free, 1, FUNCTION, with_request<&Recorder::free>)

}  // namespace wirelap::record
