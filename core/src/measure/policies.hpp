#pragma once

// The decisions of sampling, each in a file of its own. docs/method.md gives their reasons. Every
// call is collective, and leaves all ranks with the same counts.

#include <functional>
#include <string>

#include "measure/batches.hpp"

namespace wirelap {

// verify.cpp

/// Fills, runs a step and checks, as often as the kernel asks. Wrong data fails the case.
void verify(Batches& batches, ActiveCase& active);
/// Checks what the last batch left.
void check_data(Batches& batches, ActiveCase& active);

// pilot.cpp

/// Sets the case's `iterations`, `lead_in` and `cost`.
void size_batch(Batches& batches, ActiveCase& active, const Sampling& sampling);
/// How many samples each of `cases` needs for the precision, within the time.
std::size_t choose_rounds(Batches& batches, ActiveCases cases, const Sampling& sampling);

// rounds.cpp

/// Adds `rounds` samples to each case. A round takes one of each, so that drift hits all alike.
void take_rounds(Batches& batches, ActiveCases cases, std::size_t rounds);
/// Which of `count` cases has this turn of a round.
std::size_t whose_turn(std::size_t round, std::size_t turn, std::size_t count);

// tail.cpp

/// Adds percentiles of single operations to the case's `extras`.
void take_tail(Batches& batches, ActiveCase& active, const Sampling& sampling);

// soak.cpp

using IntervalReport = std::function<void(const std::string& line)>;
/// In place of rounds: each case runs for all of `sampling.time`, and is checked on the way.
void soak(Batches& batches, ActiveCases cases, const Sampling& sampling,
          const IntervalReport& report);

}  // namespace wirelap
