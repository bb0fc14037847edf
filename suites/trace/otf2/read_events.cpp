#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "trace/definitions.hpp"
#include "trace/otf2/archive.hpp"
#include "trace/otf2/collectives.hpp"

namespace wirelap::detail {
namespace {

using Ticks = OTF2_TimeStamp;
using Visit = std::function<void(const TracedCall&)>;

/// Turns the events of one location into calls.
class EventReader {
 public:
  EventReader(const Trace& trace, const Trace::Definitions& definitions, int rank,
              const Visit& visit)
      : trace_(trace),
        definitions_(definitions),
        archive_(trace, definitions.anchor),
        rank_(rank),
        visit_(visit) {}

  /// `stated` is the least number of events that the location has.
  void read(std::uint64_t location, std::uint64_t stated, TracedRank& told) {
    const std::string part = fmt::format("the file of rank {}", rank_);
    OTF2_Reader* const reader = archive_.get();
    archive_.check(OTF2_Reader_SelectLocation(reader, location), part);
    const bool has_definitions = OTF2_Reader_OpenDefFiles(reader) == OTF2_SUCCESS;
    archive_.check(OTF2_Reader_OpenEvtFiles(reader), part);
    OTF2_EvtReader* const events = OTF2_Reader_GetEvtReader(reader, location);
    if (events == nullptr) trace_.refuse("is cut: it lacks " + part);
    // These map the rank's own numbers for calls and communicators to the trace's.
    OTF2_DefReader* const own =
        has_definitions ? OTF2_Reader_GetDefReader(reader, location) : nullptr;
    if (own == nullptr && trace_.is_own)
      trace_.refuse(fmt::format("is cut: it lacks the definitions of rank {}", rank_));
    std::uint64_t count = 0;
    if (own != nullptr)
      archive_.check(OTF2_Reader_ReadAllLocalDefinitions(reader, own, &count), part);
    if (trace_.is_own && count != 2)
      trace_.refuse(fmt::format("is cut or damaged in the definitions of rank {}", rank_));
    archive_.check(OTF2_Reader_RegisterEvtCallbacks(reader, events, callbacks().get(), this), part);
    archive_.check(OTF2_Reader_ReadAllLocalEvents(reader, events, &count), part);
    if (trace_.is_own ? count != stated : count < stated)
      trace_.refuse(fmt::format("is cut or damaged: rank {} has {} events, and should have {}",
                                rank_, count, stated));

    if (told.why_cut.empty() && was_switched_off_) told.why_cut = "its tool was switched off";
    if (told.why_cut.empty() && !has_ended_ && (depth_ > 0 || has_begun_))
      told.why_cut = "its events end before MPI_Finalize";
    told.length = since_start(last_);
    told.work_at_end = work_until(last_);
  }

 private:
  template <auto Member, class... Arguments>
  static OTF2_CallbackCode forward(OTF2_LocationRef /*location*/, Ticks time,
                                   std::uint64_t /*position*/, void* user,
                                   OTF2_AttributeList* /*attributes*/, Arguments... arguments) {
    auto& self = *static_cast<EventReader*>(user);
    return self.archive_.guarded([&] {
      if (!self.start_) self.start_ = self.last_ = self.work_start_ = time;
      if (time < self.last_) self.fail("goes back in time");
      if (self.has_ended_ || self.was_switched_off_) return;
      self.last_ = time;
      (self.*Member)(arguments...);
    });
  }

  using Callbacks =
      std::unique_ptr<OTF2_EvtReaderCallbacks, decltype(&OTF2_EvtReaderCallbacks_Delete)>;
  static Callbacks callbacks() {
    using Self = EventReader;
    Callbacks owner(OTF2_EvtReaderCallbacks_New(), OTF2_EvtReaderCallbacks_Delete);
    auto* const calls = owner.get();
    OTF2_EvtReaderCallbacks_SetEnterCallback(calls, forward<&Self::on_enter>);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(calls, forward<&Self::on_leave>);
    OTF2_EvtReaderCallbacks_SetBufferFlushCallback(calls, forward<&Self::on_flush>);
    OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback(calls, forward<&Self::on_switch>);
    OTF2_EvtReaderCallbacks_SetParameterUnsignedIntCallback(calls, forward<&Self::on_parameter>);
    OTF2_EvtReaderCallbacks_SetMpiSendCallback(calls,
                                               forward<&Self::on_message<Action::Kind::send>>);
    OTF2_EvtReaderCallbacks_SetMpiRecvCallback(calls,
                                               forward<&Self::on_message<Action::Kind::receive>>);
    OTF2_EvtReaderCallbacks_SetMpiIsendCallback(calls, forward<&Self::on_isend>);
    OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(calls, forward<&Self::on_irecv>);
    OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback(
        calls, forward<&Self::on_request<TracedEvent::end>>);
    OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(
        calls, forward<&Self::on_request<TracedEvent::start, true>>);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveRequestCallback(
        calls, forward<&Self::on_request<TracedEvent::start>>);
    OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback(
        calls, forward<&Self::on_request<TracedEvent::cancelled>>);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(calls, forward<&Self::on_collective>);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback(
        calls, forward<&Self::on_icollective>);
    return owner;
  }

  [[noreturn]] void fail(const std::string& what) const {
    trace_.refuse(fmt::format("is inconsistent: rank {} {}", rank_, what));
  }

  [[nodiscard]] Duration length_of(Ticks ticks) const {
    const double nanoseconds = static_cast<double>(ticks) * definitions_.nanoseconds_per_tick;
    if (nanoseconds > 365 * 86400e9) fail("lasts over a year");
    return Duration(std::llround(nanoseconds));
  }
  [[nodiscard]] Duration since_start(Ticks time) const {
    return length_of(time - start_.value_or(0));
  }
  [[nodiscard]] Duration work_until(Ticks time) const {
    return length_of(time - std::min(time, work_start_));
  }
  [[nodiscard]] const CallName& name() const { return trace_.calls[call_.name]; }

  void on_enter(std::uint32_t region) {
    const auto found = definitions_.call_of_region.find(region);
    if (found == definitions_.call_of_region.end() || depth_++ > 0) return;
    call_.name = found->second;
    call_.start = since_start(last_);
    call_.work_before = work_until(last_);
    call_.count = 1;
    call_.is_recorded = name().role != CallName::never_replayed;
    call_.events.clear();
    has_ended_ = name().role == CallName::ends_job;
  }

  void on_leave(std::uint32_t region) {
    if (!definitions_.call_of_region.contains(region)) return;
    if (depth_ == 0) fail("leaves an MPI call that it has not entered");
    if (--depth_ > 0) return;
    work_start_ = std::max(last_, flushed_);
    if (name().role == CallName::starts_job && !has_visited_) {
      start_ = last_;
      has_begun_ = true;
      return;
    }
    // wirelap writes no event only for a message to MPI_PROC_NULL.
    if (!trace_.is_own && name().role == CallName::communicates && call_.events.empty())
      call_.is_recorded = false;
    call_.end = since_start(last_);
    // What comes before MPI_Init is no part of the run.
    if (!has_begun_ && name().role == CallName::local && call_.events.empty() && !has_visited_)
      return;
    has_visited_ = true;
    visit_(call_);
  }

  void on_flush(Ticks end) {
    flushed_ = end;
    if (depth_ == 0) work_start_ += end - std::min(end, last_);
  }

  void on_switch(OTF2_MeasurementMode mode) { was_switched_off_ = mode == OTF2_MEASUREMENT_OFF; }

  void on_parameter(std::uint32_t parameter, std::uint64_t value) {
    const auto found = definitions_.parameters.find(parameter);
    if (found == definitions_.parameters.end()) return;
    switch (found->second) {
      case trace_format::polls:
        call_.count = value;
        break;
      case trace_format::bytes_to:
        next_.bytes_to.push_back(value);
        break;
      case trace_format::bytes_from:
        next_.bytes_from.push_back(value);
        break;
      case trace_format::not_recorded:
        call_.is_recorded = false;
        break;
    }
  }

  void add(TracedEvent event) {
    if (depth_ == 0)
      fail("communicates outside of any MPI call, so its work cannot be told from its waits");
    call_.events.push_back(std::move(event));
  }

  template <TracedEvent::Stage Stage, bool StartsReceive = false>
  void on_request(std::uint64_t request) {
    add({Stage, request, {}, StartsReceive});
  }

  /// A communicator as this rank sees it.
  struct View {
    std::uint32_t index;
    const std::vector<int>*
        peers;  ///< The ranks that its events can name. Empty for the rank itself.
    int own;
    bool has_job_ranks;
  };

  const View& view_of(std::uint32_t communicator) {
    if (const auto known = views_.find(communicator); known != views_.end()) return known->second;
    const auto found = definitions_.communicators.find(communicator);
    if (found == definitions_.communicators.end()) fail("uses a communicator that is not defined");
    const auto& [members, others] = trace_.communicators[found->second.index];
    const auto own = std::ranges::find(members, rank_);
    if (!members.empty() && own == members.end() && std::ranges::count(others, rank_) == 0)
      fail("uses a communicator that it is not in");
    return views_[communicator] = {
               found->second.index, own == members.end() || others.empty() ? &members : &others,
               static_cast<int>(own - members.begin()), found->second.has_job_ranks};
  }

  /// The place among the view's peers of the rank that an event names.
  [[nodiscard]] std::size_t place_of(const View& view, std::uint32_t named) const {
    const std::vector<int>& peers = *view.peers;
    const std::size_t place =
        view.has_job_ranks ? static_cast<std::size_t>(
                                 std::ranges::find(peers, static_cast<int>(named)) - peers.begin())
                           : named;
    if (place >= peers.size())
      fail(fmt::format("names a rank {} that its communicator lacks", static_cast<int>(named)));
    return place;
  }

  TracedOperation message(Action::Kind kind, std::uint32_t peer, std::uint32_t communicator,
                          std::uint32_t tag, std::uint64_t bytes) {
    const View& view = view_of(communicator);
    return {kind, view.index, view.peers->empty() ? rank_ : (*view.peers)[place_of(view, peer)],
            tag, bytes};
  }

  template <Action::Kind Kind>
  void on_message(std::uint32_t peer, std::uint32_t communicator, std::uint32_t tag,
                  std::uint64_t bytes) {
    add({TracedEvent::whole, 0, message(Kind, peer, communicator, tag, bytes)});
  }
  void on_isend(std::uint32_t peer, std::uint32_t communicator, std::uint32_t tag,
                std::uint64_t bytes, std::uint64_t request) {
    add({TracedEvent::start, request, message(Action::Kind::send, peer, communicator, tag, bytes)});
  }
  void on_irecv(std::uint32_t peer, std::uint32_t communicator, std::uint32_t tag,
                std::uint64_t bytes, std::uint64_t request) {
    add({TracedEvent::end, request,
         message(Action::Kind::receive, peer, communicator, tag, bytes)});
  }

  TracedOperation collective(OTF2_CollectiveOp op, std::uint32_t communicator, std::uint32_t root,
                             std::uint64_t sent, std::uint64_t received) {
    const View& view = view_of(communicator);
    TracedOperation operation = std::exchange(next_, {});
    operation.communicator = view.index;
    const std::uint64_t members = std::max<std::size_t>(1, view.peers->size());
    // Another tool's collective among neighbours does not tell who they are.
    if (!trace_.communicators[view.index].others.empty() || name().is_among_neighbors) {
      operation.bytes = std::max(sent, received) / members;
      return operation;
    }
    const bool is_rooted = op == OTF2_COLLECTIVE_OP_REDUCE ||
                           (op >= OTF2_COLLECTIVE_OP_BCAST && op <= OTF2_COLLECTIVE_OP_SCATTERV);
    if (is_rooted && members > 1) operation.peer = static_cast<int>(place_of(view, root));
    describe_collective(
        {op, sent, received, members, operation.peer == view.own, trace_.sums_blocks}, operation);
    return operation;
  }

  void on_collective(OTF2_CollectiveOp op, std::uint32_t communicator, std::uint32_t root,
                     std::uint64_t sent, std::uint64_t received) {
    if (op == OTF2_COLLECTIVE_OP_DESTROY_HANDLE)
      return;  // No library makes the ranks meet for that.
    add({TracedEvent::whole, 0, collective(op, communicator, root, sent, received)});
  }
  void on_icollective(OTF2_CollectiveOp op, std::uint32_t communicator, std::uint32_t root,
                      std::uint64_t sent, std::uint64_t received, std::uint64_t request) {
    add({TracedEvent::end, request, collective(op, communicator, root, sent, received)});
  }

  const Trace& trace_;
  const Trace::Definitions& definitions_;
  Archive archive_;
  int rank_;
  const Visit& visit_;

  std::unordered_map<std::uint32_t, View> views_;
  std::optional<Ticks> start_;
  Ticks last_ = 0;
  Ticks work_start_ = 0;
  Ticks flushed_ = 0;  ///< When the tool last finished saving its buffer.
  int depth_ = 0;      ///< Of MPI calls within each other. Only the outermost counts.
  bool has_begun_ = false;
  bool has_visited_ = false;
  bool has_ended_ = false;
  bool was_switched_off_ = false;
  TracedCall call_;
  TracedOperation next_;  ///< Holds the blocks of the next collective.
};

}  // namespace

TracedRank read_events(const Trace& trace, const Trace::Definitions& definitions, int rank,
                       const Visit& visit) {
  const Trace::Definitions::Rank& own = definitions.ranks.at(static_cast<std::size_t>(rank));
  TracedRank told = own.told;
  EventReader(trace, definitions, rank, visit).read(own.location, own.events, told);
  const Visit count = [&](const TracedCall& call) {
    const CallName& name = trace.calls[call.name];
    if (name.role != CallName::local) ++told.on_other_threads[name.text];
  };
  for (const std::uint64_t location : own.other_threads) {
    TracedRank unused;
    EventReader(trace, definitions, rank, count).read(location, 0, unused);
  }
  return told;
}

}  // namespace wirelap::detail
