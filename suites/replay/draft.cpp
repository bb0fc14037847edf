#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "recording.hpp"
#include "trace/format.hpp"

namespace wirelap::detail::replay_test {
namespace {

using Kind = Action::Kind;
using How = Action::How;

/// Longer work is cut into pieces, between which the rank shows the watchdog that it is alive.
constexpr Duration longest_work = std::chrono::milliseconds(100);

/// A loop that only polls has less time between its polls. One that has more also works.
constexpr Duration most_between_bare_polls = std::chrono::nanoseconds(250);

class Drafter {
 public:
  Drafter(const Trace& trace, int rank, axes::Span span) : trace_(trace), rank_(rank), span_(span) {
    draft_.seconds_by_call = draft_.uncovered_by_call = std::vector<double>(trace.calls.size());
  }

  Draft read() {
    draft_.rank = trace_.read(rank_, [this](const TracedCall& call) { add_call(call); });
    const TracedRank& own = draft_.rank;
    if (!own.why_cut.empty() && span_.end > own.length) {
      trace_.refuse(fmt::format("is cut: rank {} ends after {}, since {}{}", rank_,
                                format_seconds(seconds(own.length)), own.why_cut,
                                trace_.is_own ? "; --span replays what came before" : ""));
    }
    end_loop();
    work_ += within_span(own.length - own.work_at_end, own.length);
    draft_.length = within_span({}, own.length);
    end_requests();
    add({});
    return std::move(draft_);
  }

 private:
  struct Request {
    std::optional<std::size_t> action{};  ///< Nothing if it starts outside the span, or is dropped.
    bool is_early = false;                ///< It starts before the span.
    bool is_told = false;
  };
  /// A message that was posted before the span, and has not ended yet.
  struct Early {
    std::uint64_t number = 0;
    TracedCall call;
    TracedEvent event;
  };
  /// Polls in a row that found nothing complete.
  struct Loop {
    std::uint64_t polls = 0;
    Duration work{};
    std::vector<std::uint16_t> names{};
  };

  [[nodiscard]] Duration within_span(Duration from, Duration to) const {
    return std::max(Duration{}, std::min(to, span_.end) - std::max(from, span_.start));
  }
  std::deque<Action>& actions() { return draft_.schedule.actions; }

  /// Appends `action`, after all the work that has no action yet.
  void add(Action action) {
    for (; work_ > longest_work; work_ -= longest_work)
      actions().push_back({.work = static_cast<std::uint32_t>(longest_work.count())});
    action.work = static_cast<std::uint32_t>(std::exchange(work_, {}).count());
    actions().push_back(action);
  }

  void add_call(const TracedCall& call) {
    const CallName& name = trace_.calls[call.name];
    const Duration before = within_span(call.start - call.work_before, call.start);
    const Duration inside = within_span(call.start, call.end);
    const bool follows_closely = static_cast<std::uint64_t>(call.work_before.count()) <=
                                 call.count * trace_format::gap_within_loop;
    draft_.longest_call = std::max(draft_.longest_call, inside);
    if (name.role != CallName::local || !call.events.empty())
      draft_.seconds_by_call[call.name] += seconds(inside);
    const bool is_within = call.start >= span_.start && call.start < span_.end;
    if (call.end >= span_.start && !early_.empty()) post_early_messages();
    if (name.role == CallName::polls && call.events.empty()) {
      if (!follows_closely) end_loop();
      (follows_closely ? loop_.work : work_) += before;
      if (!is_within) return;
      loop_.polls += call.count;
      if (std::ranges::count(loop_.names, call.name) == 0) loop_.names.push_back(call.name);
      return;
    }
    if (follows_closely && ends_waiting(call)) loop_ = {};
    end_loop();
    work_ += before;

    is_covered_ = call.is_recorded;
    has_traffic_ = name.role == CallName::probes;
    const auto is_whole = [](const TracedEvent& event) {
      return event.stage == TracedEvent::whole;
    };
    if (std::ranges::count_if(call.events, is_whole) > 1) {
      add_together(call, is_within);
    } else {
      for (const TracedEvent& event : call.events) add_event(call, event, is_within);
    }
    if (has_traffic_ && is_covered_) return;
    work_ += inside;
    if (is_covered_ || !is_within) return;
    draft_.uncovered += inside;
    if (name.text.find("_File_") == std::string::npos) draft_.uncovered_traffic += inside;
    ++draft_.uncovered_by_call[call.name];
  }

  /// Whether the loop before `call` was a wait, which a faster fabric would cut short. Otherwise
  /// the program polled as it worked.
  [[nodiscard]] bool ends_waiting(const TracedCall& call) const {
    const auto probes = [&](std::uint16_t name) {
      return trace_.calls[name].text.ends_with("robe");
    };
    if (loop_.work > most_between_bare_polls * static_cast<Duration::rep>(loop_.polls))
      return false;
    return std::ranges::count(loop_.names, call.name) > 0 ||
           (std::ranges::any_of(loop_.names, probes) &&
            trace_.calls[call.name].text.find("ecv") != std::string::npos);
  }

  void end_loop() {
    if (loop_.polls > 0 && work_ > Duration{}) add({});
    for (std::uint64_t pieces =
             1 + static_cast<std::uint64_t>(loop_.work / longest_work) + (loop_.polls >> 20);
         loop_.polls > 0; --pieces) {
      const std::uint64_t polls = (loop_.polls + pieces - 1) / pieces;
      work_ = loop_.work / static_cast<Duration::rep>(pieces);
      loop_.work -= work_;
      loop_.polls -= polls;
      add({.kind = Kind::poll,
           .account = loop_.names.front(),
           .bytes = static_cast<std::uint32_t>(polls)});
    }
    work_ += std::exchange(loop_.work, {});
    loop_.names.clear();
  }

  /// A call of several messages, such as MPI_Sendrecv, has them all in flight at once.
  void add_together(const TracedCall& call, bool is_within) {
    const auto as = [&](TracedEvent::Stage stage, std::size_t index) {
      const TracedEvent& event = call.events[index];
      if (event.stage != TracedEvent::whole)
        return stage == TracedEvent::start ? add_event(call, event, is_within) : void();
      add_event(
          call,
          {stage, UINT64_MAX - index, stage == TracedEvent::start ? event.operation : std::nullopt},
          is_within);
    };
    for (const bool receives : {true, false}) {
      for (std::size_t index = 0; index < call.events.size(); ++index) {
        const auto& operation = call.events[index].operation;
        if ((operation && operation->kind == Kind::receive) == receives)
          as(TracedEvent::start, index);
      }
    }
    for (std::size_t index = 0; index < call.events.size(); ++index) as(TracedEvent::end, index);
  }

  void add_event(const TracedCall& call, const TracedEvent& event, bool is_within) {
    if (event.stage == TracedEvent::end || event.stage == TracedEvent::cancelled) {
      if (const auto early = early_.extract(event.request))
        start_request(early.mapped().call, early.mapped().event, false);
      return end_request(call, event, is_within);
    }
    const bool is_message =
        event.starts_receive || (event.operation && event.operation->kind == Kind::send);
    if (call.end < span_.start && event.stage == TracedEvent::start && is_message) {
      early_[event.request] = {++early_count_, {.name = call.name}, event};
    } else {
      start_request(call, event, is_within);
    }
  }

  /// Messages that were posted before the span, and end within it, are posted at its start.
  void post_early_messages() {
    std::map<std::uint64_t, Early> in_order;
    for (auto& [id, early] : std::exchange(early_, {}))
      in_order.emplace(early.number, std::move(early));
    for (auto& [number, early] : in_order) {
      early.call.start = span_.start;
      start_request(early.call, early.event, true);
    }
  }

  void start_request(const TracedCall& call, const TracedEvent& event, bool is_within) {
    Request request{.is_early = call.start < span_.start};
    const bool is_whole = event.stage == TracedEvent::whole;
    if (is_within && !(event.operation && is_dropped(*event.operation))) {
      const CallName& name = trace_.calls[call.name];
      const How how = name.is_buffered ? How::detached : is_whole ? How::blocking : How::posted;
      add({.kind = name.is_synchronous ? Kind::sync_send : Kind::work,
           .how = how,
           .account = call.name,
           .request = how == How::posted ? numbers_.take() : 0});
      request.action = actions().size() - 1;
      has_traffic_ = true;
    }
    if (event.operation) tell(request, *event.operation);
    if (!is_whole && !requests_.emplace(event.request, request).second)
      trace_.refuse(
          fmt::format("is not whole: rank {} starts a request again whose end is missing, in {}",
                      rank_, trace_.calls[call.name].text));
  }

  void end_request(const TracedCall& call, const TracedEvent& event, bool is_within) {
    auto found = requests_.extract(event.request);
    if (found.empty())
      trace_.refuse(
          fmt::format("is not whole: rank {} completes a request whose start is missing, in {}",
                      rank_, trace_.calls[call.name].text));
    Request& request = found.mapped();
    if (event.operation && !request.is_told) tell(request, *event.operation);
    if (!request.action) {
      has_traffic_ = has_traffic_ || request.is_early;
      return;
    }
    Action& start = actions()[*request.action];
    if (event.stage == TracedEvent::cancelled && start.moves_data())
      --draft_.channels[start.tag].second.count;
    if (event.stage == TracedEvent::cancelled) start.kind = Kind::work;
    if (start.how != How::posted) return;
    const std::uint32_t number = start.request;
    const bool is_freed = trace_.calls[call.name].role == CallName::frees_request;
    if (is_freed && start.is_message() && start.kind != Kind::receive) {
      start.how = How::detached;
    } else if (start.moves_data()) {
      add({.kind = Kind::wait, .account = call.name, .request = number});
      has_traffic_ = has_traffic_ || is_within;
    }
    // No later action has this number before the wait, even where the span has ended.
    numbers_.give_back(number);
  }

  /// A send that nothing waits for is complete by the end. A receive that nothing completes tells
  /// no sender, and `agree` finds out if it had one.
  void end_requests() {
    for (const auto& [id, request] : requests_) {
      if (!request.action) continue;
      Action& start = actions()[*request.action];
      if (request.is_told) start.how = How::detached;
      if (!request.is_told) start.kind = Kind::work;
    }
  }

  /// Whether no data crosses between ranks, or the replay cannot tell which does.
  [[nodiscard]] bool is_dropped(const TracedOperation& operation) const {
    const Action shape{.kind = operation.kind};
    if (shape.is_message()) return operation.peer == rank_;
    return !shape.moves_data() || trace_.communicators[operation.communicator].members.size() < 2;
  }

  /// Counts the operation in its channel, and completes its action if it has one.
  void tell(Request& request, const TracedOperation& operation) {
    request.is_told = true;
    if (is_dropped(operation)) {
      is_covered_ = is_covered_ && operation.kind != Kind::work;
      return;
    }
    const bool is_message = Action{.kind = operation.kind}.is_message();
    const Channel channel = is_message
                                ? Channel{operation.kind == Kind::send ? Channel::out : Channel::in,
                                          operation.peer, operation.communicator, operation.tag}
                                : Channel{.communicator = operation.communicator};
    const auto [place, is_new] = channels_.try_emplace(channel, draft_.channels.size());
    if (is_new) draft_.channels.emplace_back(channel, Stretch{});
    Stretch& stretch = draft_.channels[place->second].second;
    if (request.is_early) ++stretch.first;
    if (!request.action) return;
    ++stretch.count;
    Action& action = actions()[*request.action];
    if (action.kind != Kind::sync_send || operation.kind != Kind::send)
      action.kind = operation.kind;
    if (action.kind != Kind::send && action.how == How::detached) action.how = How::blocking;
    action.peer = operation.peer;
    action.tag = place->second;
    action.bytes =
        action.is_varied() ? varied_of(operation) : static_cast<std::uint32_t>(operation.bytes);
    const bool has_block_for_each = action.kind >= Kind::gather && !action.is_varied();
    note_buffer(operation.bytes, has_block_for_each
                                     ? trace_.communicators[operation.communicator].members.size()
                                     : 1);
  }

  void note_buffer(std::uint64_t block, std::size_t blocks) {
    draft_.largest = std::max(draft_.largest, std::min<std::uint64_t>(block, UINT32_MAX) * blocks);
  }

  std::uint32_t varied_of(const TracedOperation& operation) {
    Varied varied;
    const auto convert = [&](const std::vector<std::uint64_t>& bytes, std::vector<int>& sizes,
                             std::vector<int>& offsets) {
      std::uint64_t all = 0;
      for (const std::uint64_t size : bytes) {
        sizes.push_back(static_cast<int>(size));
        offsets.push_back(static_cast<int>(all));
        all += std::min<std::uint64_t>(size, UINT32_MAX);
      }
      note_buffer(all, 1);
    };
    convert(operation.bytes_to, varied.out_sizes, varied.out_offsets);
    convert(operation.bytes_from, varied.in_sizes, varied.in_offsets);
    std::vector<Varied>& all = draft_.schedule.varied;
    if (all.empty() || all.back() != varied) all.push_back(std::move(varied));
    return static_cast<std::uint32_t>(all.size() - 1);
  }

  const Trace& trace_;
  int rank_;
  axes::Span span_;
  Draft draft_;
  std::map<Channel, std::uint32_t> channels_;
  std::unordered_map<std::uint64_t, Request> requests_;
  std::unordered_map<std::uint64_t, Early> early_;
  std::uint64_t early_count_ = 0;
  RequestNumbers numbers_;
  Duration work_{};  ///< That no action has yet.
  Loop loop_;
  // Of the call that is being added.
  bool has_traffic_ = false;
  bool is_covered_ = true;
};

}  // namespace

Draft draft_of(const Trace& trace, int rank, axes::Span span) {
  return Drafter(trace, rank, span).read();
}

}  // namespace wirelap::detail::replay_test
