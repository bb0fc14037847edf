#pragma once

#include <map>
#include <string>
#include <wirelap/measure/registry.hpp>
#include <wirelap/results/results.hpp>

namespace wirelap::cli::osu_front_end {

enum class Kind : unsigned char {
  latency,
  pairs_latency,
  rma_latency,
  bandwidth,
  message_rate,
  collective,
  overlap
};

/// One of OSU's programs, in wirelap's terms.
struct Program {
  Kind kind{};
  std::string op;
  bool both_ways = false;
  bool persistent = false;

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

/// By name, without "osu_".
std::map<std::string, Program> programs(const Registry& registry);

/// The columns that flags add.
struct ExtraColumns {
  bool full = false;
  bool validation = false;
  bool tail = false;
};

/// The results in the columns of OSU's program `name`.
std::string table_of(const std::string& name, const Program& program, ExtraColumns extra,
                     const Results& results);

}  // namespace wirelap::cli::osu_front_end
