#pragma once

// The decisions of sampling, each in a file of its own. docs/reference/method.md gives their
// reasons. Every call is collective, and leaves all ranks with the same counts.

#include <functional>
#include <string>

#include "measure/batches.hpp"
#include "results/pass.hpp"

namespace wirelap {

// verify.cpp

/// The time for further checks, over the time of the samples.
inline constexpr double share_to_check = 0.1;

/// Fills, runs a step and checks, as often as the kernel asks. Wrong data fails the case.
void verify(Batches& batches, ActiveCase& active);
/// Gives fresh data to the next timed batch, of `iterations`, and to its lead-in. Returns how many
/// operations `Batches::check` will see afterwards, or 0 if no check is to follow.
std::size_t fill_for_batch(Batches& batches, ActiveCase& active, std::size_t iterations);
/// Checks further steps for a share of `time`, the seconds that the case had in this pass. What is
/// left over goes to the next pass.
void check_further(Batches& batches, ActiveCase& active, double time, bool is_last_pass);

// pilot.cpp

/// Buffers that fit a cache need a few steps to settle back into it after another case's turn, or
/// after they were written.
inline constexpr std::size_t steps_to_settle = 3;

/// Sets `CaseState::count_scale`, so that a batch stays within `Sampling::longest_batch`.
void limit_batch(Batches& batches, ActiveCase& active, const Sampling& sampling);
/// Scales `count` by `CaseState::count_scale`, in whole steps.
std::size_t affordable(const ActiveCase& active, std::size_t count);
/// Sets the case's `iterations`, `lead_in` and `cost`.
void size_batch(Batches& batches, ActiveCase& active, const Sampling& sampling);
/// Whether `cases` take a few samples in a single pass, since one has a `CaseTraits::long_step`.
bool is_hurried(ActiveCases cases, const Sampling& sampling);
/// How many samples each of `cases` needs for the precision, within the time, in all `passes`.
std::size_t choose_rounds(Batches& batches, ActiveCases cases, const Sampling& sampling,
                          std::size_t passes);

// rounds.cpp

/// Adds the pass's share of `rounds` samples to each case. A round takes one sample of each case,
/// so that drift hits all alike. The data that the last round leaves is checked.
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
