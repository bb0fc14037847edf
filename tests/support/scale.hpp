#pragma once

// What a whole run costs in a simulated job of some size.

#include <wirelap/results/results.hpp>

#include "support/sim.hpp"

namespace wirelap::test {

struct JobLoad {
  double set_up = 0;            ///< Simulated seconds until the first case has had its first visit.
  double processor_time = 0;    ///< Real seconds for the whole run, for each rank.
  double heap = 0;              ///< The most bytes that were seen in use, for each rank.
  double control_bytes = 0;     ///< Of the busiest rank.
  double control_messages = 0;  ///< Likewise.
  double file = 0;              ///< Bytes of JSON.
  Results results{};
};

/// Of `wirelap run TEST OPTIONS`, sampled briefly.
JobLoad load_of(int ranks, const sim::Model& model, const std::string& test,
                Settings::Text options);

}  // namespace wirelap::test
