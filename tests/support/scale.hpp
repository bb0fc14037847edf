#pragma once

// What a whole run costs in a simulated job of some size.

#include <wirelap/results/results.hpp>

#include "support/sim.hpp"

namespace wirelap::test {

struct JobLoad {
  double set_up = 0;            ///< Simulated seconds until the first case has had its first visit.
  double whole_run = 0;         ///< Simulated seconds until rank 0 has its results.
  double processor_time = 0;    ///< Real processor seconds of the whole run, per rank.
  double heap = 0;              ///< The most heap bytes that were seen in use, per rank.
  double control_bytes = 0;     ///< The most control-plane bytes that a rank sent and received.
  double control_messages = 0;  ///< The most control-plane messages that a rank sent and received.
  double file = 0;              ///< The bytes of the results as JSON.
  Results results{};
};

/// Simulates `wirelap run TEST OPTIONS`, sampled briefly, and returns what the run cost.
JobLoad load_of(int ranks, const sim::Model& model, const std::string& test,
                Settings::Text options);

/// The load of `links --rounds 3` where each hundredth host is at half speed.
JobLoad screening_load(int hosts);

}  // namespace wirelap::test
