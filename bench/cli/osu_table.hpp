#pragma once

#include <string>
#include <wirelap/measure/options.hpp>

#include "results/results.hpp"

namespace wirelap::cli::osu_interface {

enum class Kind : unsigned char {
  latency,
  pairs_latency,
  rma_latency,
  bandwidth,
  message_rate,
  collective,
  overlap
};

struct Program {
  Kind kind{};
  std::string op;
  Options::Given options{};  ///< Of `wirelap run`.

  [[nodiscard]] bool floods() const {
    return kind == Kind::bandwidth || kind == Kind::message_rate;
  }
  [[nodiscard]] bool is_collective() const {
    return kind == Kind::collective || kind == Kind::overlap;
  }
  [[nodiscard]] bool is_one_sided() const {
    return kind == Kind::rma_latency || op == "put" || op == "get";
  }
  [[nodiscard]] bool takes_two_ranks() const {
    return !is_collective() && kind != Kind::message_rate && kind != Kind::pairs_latency;
  }
};

/// The results in the columns of OSU's program `name`.
std::string table_of(const std::string& name, const Program& program, const Options& flags,
                     const Results& results);

}  // namespace wirelap::cli::osu_interface
