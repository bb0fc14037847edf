#pragma once

// A plan is plain data: every rank makes the same one from the same arguments.

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>
#include <wirelap/duration.hpp>
#include <wirelap/results/row.hpp>
#include <wirelap/transport/concepts.hpp>

namespace wirelap {

/// How the cases of a group are sampled. The pilot chooses the counts that are not set.
struct Sampling {
  Duration time = std::chrono::milliseconds(30);  ///< The cap for each case, over all passes.
  std::string time_option = "--time";  ///< The option that sets `time`, if any, for a warning.
  double precision = 0.01;             ///< The half-width of the interval that the pilot aims at.
  /// The user gave `precision`, so a row that misses it is marked.
  bool precision_is_asked = false;
  std::optional<std::size_t> iterations{};
  Duration shortest_batch{};  ///< The pilot makes no batch shorter, however little `time` there is.
  /// Fixed `iterations` and `warmup` shrink if a batch would take longer than this.
  std::optional<Duration> longest_batch{};
  std::optional<std::size_t> samples{};
  std::optional<std::size_t> warmup{};
  std::size_t passes = 8;  ///< Visits to each case, spread over the run.
  bool verify = true;
  bool checks_further = true;  ///< Steps are checked after each pass, besides its last batch.
  /// Whether single operations are timed too. Each of `percentiles` then names a metric, and gives
  /// the share of the operations that are at most that slow.
  bool tail = false;
  std::vector<std::pair<std::string, double>> percentiles{
      {"p50", 0.5}, {"p99", 0.99}, {"p999", 0.999}, {"max", 1.0}};
  bool tail_of_mean = false;  ///< Percentiles are of each operation's mean over the ranks.
  bool soaks = false;         ///< Each case runs for all of `time`, with data checks in between.
};

/// A ratio for a case's row: `metric` is its time over that of case `index` of the same group.
struct Baseline {
  std::string metric;
  std::size_t index = 0;
};

/// What a case asks of its back end. It is skipped where the back end's `Limits` fall short.
struct Demands {
  Needs abilities{};
  std::size_t message = 0;    ///< Bytes in one call.
  std::size_t in_flight = 0;  ///< Operations that must fit the library's queues at once.
  std::size_t backlog = 0;    ///< Messages that are posted at once, whatever the queues hold.
  /// Operations in flight, each of which may reach a rank before its receive is posted.
  std::size_t unmatched = 0;
  std::size_t early_messages = 1;  ///< From all senders, for each of the `unmatched` operations.
  std::optional<std::size_t> confirmed_write{};  ///< Bytes in a write whose arrival must be known.
  /// Even in nonblocking mode the timing includes a wait inside the library, such as a flush.
  bool waits_in_library = false;

  /// The reason to skip the case: the first demand that `limits` do not meet. Empty if they meet
  /// all.
  [[nodiscard]] Reason unmet_by(const std::string& backend, const Limits& limits) const;
};

struct Case {
  CaseKey key{};
  std::string variant{};      ///< Chooses among several kernels of one test and operation.
  double memory = 0;          ///< Bytes of buffers on every rank.
  double root_memory = 0;     ///< Further bytes on one rank.
  bool shares_memory = true;  ///< The buffers are shared with the other cases of the back end.
  Reason skip{};              ///< Why the case cannot run, where the plan knows.
  std::optional<std::size_t> iterations{};  ///< Operations in a sample, if the user has fixed them.
  Fields settings{};  ///< Values for the kernel that are no part of the case's identity.
  std::vector<Baseline> baselines{};
  Demands demands{};
  std::optional<CaseKey> row_key{};     ///< The key of the case's row, if that is not `key`.
  std::shared_ptr<const void> input{};  ///< What the plan or `Test::load` made for the kernel.
  Fields resolved{};                    ///< Facts of the row that the plan knows.
};

/// Cases that people compare. They are sampled in interleaved rounds.
struct Group {
  std::vector<Case> cases{};
  Sampling sampling{};
  /// Rows keep each rank's samples, so that a test can make rows of them.
  bool keeps_rank_samples = false;
  bool lists_every_rank = false;  ///< `per_rank` is not cut short, however large the job.

  /// What the group's back ends are opened with: every ability that a case asks for, and the first
  /// case's choices, such as its pages. Each case has its own kinds of memory.
  [[nodiscard]] Needs needs() const {
    Needs all = cases.empty() ? Needs{} : cases.front().demands.abilities;
    all.buffers = {};
    for (const Case& own : cases) {
      all.rma = all.rma || own.demands.abilities.rma;
      all.atomics = all.atomics || own.demands.abilities.atomics;
    }
    return all;
  }

  /// Gives each case the baseline `metric`: the first case whose key is its own after `change`.
  template <class Change>
  void compare(const std::string& metric, Change change) {
    for (Case& own : cases) {
      CaseKey wanted = own.key;
      change(wanted);
      for (std::size_t index = 0; index < cases.size() && wanted != own.key; ++index) {
        if (cases[index].key == wanted) own.baselines.push_back({metric, index});
      }
    }
  }
};

}  // namespace wirelap
