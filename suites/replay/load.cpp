#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <wirelap/job/together.hpp>

#include "base/grouped.hpp"
#include "base/words.hpp"
#include "job/local_work.hpp"
#include "job/wire.hpp"
#include "recording.hpp"

namespace wirelap::detail::replay_test {
namespace {

/// Calls that took less of all ranks' time get no account of their own.
constexpr double least_share_to_name = 0.001;

/// If more of the time went into traffic that a replay cannot make, its rows meet no clause.
constexpr double most_uncovered_traffic = 0.1;

/// Gives the calls that took the most time the first accounts, and returns their names.
std::vector<std::string> open_accounts(const Trace& trace, double all_seconds, Draft& draft) {
  const std::vector<double>& times = draft.seconds_by_call;
  std::vector<std::size_t> order(times.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t call) {
    return times[call] <= least_share_to_name * all_seconds ||
           trace.calls[call].role == CallName::never_replayed;
  });
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t call) { return times[call]; });
  std::vector<std::string> names;
  std::vector<std::uint16_t> account_of(times.size() + 1, most_named_calls);
  for (std::size_t place = 0; place < std::min(order.size(), most_named_calls); ++place) {
    account_of[order[place]] = static_cast<std::uint16_t>(place);
    names.push_back(trace.calls[order[place]].text);
  }
  for (Action& action : draft.schedule.actions)
    action.account =
        action.kind == Action::Kind::work ? most_named_calls : account_of[action.account];
  return names;
}

/// All ranks' counts of the calls that other threads made, as a list. Collective.
std::string calls_on_other_threads(Job& job, const TracedRank& own) {
  std::vector<std::string> names;
  std::vector<std::uint64_t> counts;
  for (const auto& [name, count] : own.on_other_threads) {
    names.push_back(name);
    counts.push_back(count);
  }
  std::map<std::string, std::uint64_t> all;
  for (const std::string& bytes : job.gather(wire::pack(names, counts))) {
    wire::unpack(bytes, names, counts);
    for (std::size_t index = 0; index < names.size(); ++index) all[names[index]] += counts[index];
  }
  std::string list = list_of_calls(all);
  job.broadcast(list);
  return list;
}

std::vector<Warning> warnings_of(const Trace& trace, const Draft& draft, double uncovered,
                                 const std::string& threads) {
  std::vector<Warning> warnings;
  std::map<std::string, std::uint64_t> counts;
  for (std::size_t call = 0; call < trace.calls.size(); ++call) {
    if (draft.uncovered_by_call[call] > 0)
      counts[trace.calls[call].text] = static_cast<std::uint64_t>(draft.uncovered_by_call[call]);
  }
  if (!counts.empty()) {
    warnings.emplace_back(
        fmt::format("the replay does not cover {:.1f}% of the recorded time, which it spends as "
                    "work, whatever the fabric: {}",
                    100 * uncovered, list_of_calls(counts)));
  }
  if (!trace.sums_blocks && !draft.schedule.teams.empty())
    warnings.emplace_back(
        "the trace's tool is unknown, so a collective's bytes are taken for those of one rank's "
        "block");
  if (!threads.empty())
    warnings.emplace_back("the replay lacks the calls of the program's other threads: " + threads);
  return warnings;
}

/// Reads one span of the trace. `largest` becomes the bytes of the largest buffer. Collective.
Recording record_of(Job& job, const Trace& trace, std::optional<axes::Span> span,
                    std::size_t& largest) {
  Draft draft;
  together(job, [&] {
    work_locally(job, [&] { draft = draft_of(trace, job.rank(), span.value_or(axes::Span{})); });
  });
  std::array most{seconds(draft.length), seconds(draft.longest_call),
                  static_cast<double>(draft.largest), seconds(draft.rank.length)};
  job.reduce(most, Reduction::max);
  const auto [length, longest_call, most_bytes, whole_length] = most;
  if (length == 0)
    trace.refuse(fmt::format("lasts {}, so there is nothing to replay{}",
                             format_seconds(whole_length), span ? " in that --span" : ""));
  largest = static_cast<std::size_t>(most_bytes);
  if (largest > INT_MAX)
    trace.refuse("has a call with a buffer of 2G or more, which a replay cannot make");
  const std::string threads = calls_on_other_threads(job, draft.rank);
  try {
    agree(job, trace, span.has_value(), draft);
  } catch (const UsageError& error) {
    if (threads.empty()) throw;
    throw UsageError(fmt::format("{}; it lacks the calls of the program's other threads: {}",
                                 error.what(), threads));
  }

  std::array sums{seconds(draft.length), seconds(draft.uncovered),
                  seconds(draft.uncovered_traffic)};
  job.reduce(sums, Reduction::sum);
  job.reduce(draft.seconds_by_call, Reduction::sum);
  job.reduce(draft.uncovered_by_call, Reduction::sum);
  std::vector<std::string> calls = open_accounts(trace, sums[0], draft);
  const double uncovered = sums[1] / sums[0];
  std::vector<Warning> warnings = warnings_of(trace, draft, uncovered, threads);
  return {std::make_shared<Schedule>(std::move(draft.schedule)),
          trace.program,
          std::move(calls),
          length,
          uncovered,
          Duration(static_cast<Duration::rep>(1e9 * longest_call)),
          std::move(warnings),
          !threads.empty()                             ? "lacks other threads' calls"
          : sums[2] > most_uncovered_traffic * sums[0] ? "lacks much of the traffic"
                                                       : ""};
}

}  // namespace

void load(Job& job, const Settings& settings, std::span<Case* const> cases) {
  job.set_activity("reading the trace");
  std::optional<Trace> trace;
  together(job, [&] { trace.emplace(settings.value(axes::trace)); });
  const auto params_of = [](auto names) {
    return [names](const Case* planned) {
      std::string values;
      for (const char* name : names) values += text_of(planned->key.params, name) + ",";
      return values;
    };
  };
  // A span hides what another tool has left out, so all of its trace must be whole.
  if (std::size_t largest = 0; !trace->is_own && settings.has(axes::span))
    record_of(job, *trace, {}, largest);
  for (const std::vector<Case*>& of_span : grouped(cases, params_of(std::array{axes::span.name}))) {
    std::size_t largest = 0;
    const Recording recorded = record_of(job, *trace, axes::span.find(*of_span.front()), largest);
    for (const std::vector<Case*>& alike : grouped(of_span, params_of(axes::of_calls))) {
      const Case& first = *alike.front();
      const auto own = std::make_shared<Recording>(recorded);
      if (axes::calls.of(first) == axes::Calls::overlapped) {
        own->schedule = std::make_shared<Schedule>(overlap(
            *recorded.schedule, {axes::independent.find(first).value_or(Percentage{1}).share,
                                 axes::replay_polls.find(first),
                                 axes::order.of(first) == axes::Order::receives_first}));
      }
      for (Case* planned : alike) {
        planned->input = own;
        planned->demands.message = largest;
      }
    }
  }
}

}  // namespace wirelap::detail::replay_test
