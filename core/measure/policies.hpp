#pragma once

// The decisions of sampling, each in a file of its own. docs/reference/method.md gives their
// reasons. Every call is collective, and leaves all ranks with the same counts.

#include <functional>
#include <string>

#include "measure/batches.hpp"
#include "results/pass.hpp"

namespace wirelap {

// verify.cpp

/// Fills, runs a step and checks, as often as the kernel asks. Wrong data fails the case.
void verify(Batches& batches, ActiveCase& active);
/// Checks what the last batch left.
void check_data(Batches& batches, ActiveCase& active);

// pilot.cpp

/// Sets `CaseState::count_scale`, so that a batch stays within `Sampling::longest_batch`.
void limit_batch(Batches& batches, ActiveCase& active, const Sampling& sampling);
/// Scales `count` by `CaseState::count_scale`, in whole steps.
std::size_t affordable(const ActiveCase& active, std::size_t count);
/// Sets the case's `iterations`, `lead_in` and `cost`.
void size_batch(Batches& batches, ActiveCase& active, const Sampling& sampling);
/// How many samples each of `cases` needs for the precision, within the time, in all `passes`.
std::size_t choose_rounds(Batches& batches, ActiveCases cases, const Sampling& sampling,
                          std::size_t passes);

// rounds.cpp

/// Adds the pass's share of `rounds` samples to each case. A round takes one sample of each case,
/// so that drift hits all alike.
void take_rounds(Batches& batches, ActiveCases cases, std::size_t rounds, Pass pass = {});
/// Which of `count` cases has this turn of a round.
std::size_t whose_turn(std::size_t round, std::size_t turn, std::size_t count);

// tail.cpp

/// Times single operations, and puts the percentiles of all so far in the case's `extras`.
void take_tail(Batches& batches, ActiveCase& active, const Sampling& sampling, Pass pass);

// soak.cpp

using IntervalReport = std::function<void(const std::string& line)>;
/// Returns into how many intervals a soak cuts `sampling.time`. It replaces `choose_rounds`.
std::size_t choose_intervals(Batches& batches, ActiveCases cases, const Sampling& sampling,
                             std::size_t passes);
/// Runs each case for the pass's share of `sampling.time`, with data checks in between. It replaces
/// `take_rounds`.
void soak(Batches& batches, ActiveCases cases, const Sampling& sampling, Pass pass,
          const IntervalReport& report);

}  // namespace wirelap
