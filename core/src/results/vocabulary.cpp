// What the names in a results file of version 1 mean.

#include "results/results.hpp"

namespace wirelap {

const std::map<std::string, std::string>& metric_units() {
  static const auto units = [] {
    std::map<std::string, std::string> all;
    const auto add = [&](const char* unit, std::initializer_list<const char*> names) {
      for (const char* name : names) all[name] = unit;
    };
    add("s", {"time", "p50", "p99", "p999", "max", "time_with_barrier", "barrier_time", "comm_time",
              "work_time", "post_time", "poll_time", "wait_time", "worst_time", "best_time",
              "rank_mean_time", "g", "l"});
    add("B/s", {"bandwidth", "pair_bandwidth", "rank_bandwidth", "best_bandwidth"});
    add("1/s", {"rate", "pair_rate"});
    add("1", {"overlap", "vs_blocking", "vs_mpi", "vs_native", "vs_contiguous", "barrier_share",
              "stop_share", "r2", "vs_median", "impact", "impact_p99"});
    return all;
  }();
  return units;
}

std::optional<std::string> unit_of_metric(const std::string& name) {
  const auto found = metric_units().find(name);
  return found == metric_units().end() ? std::nullopt : std::optional(found->second);
}

const Fields& param_defaults() {
  static const Fields defaults{{"algorithm", ""},
                               {"align", 64},
                               {"bidirectional", false},
                               {"block", 1},
                               {"buffers", "distinct"},
                               {"completion", "remote"},
                               {"count", 1000},
                               {"dims", 2},
                               {"from", ""},
                               {"h", ""},
                               {"include-self", false},
                               {"iterations", 1000},
                               {"kernel", "compute"},
                               {"load", ""},
                               {"load-size", 65536},
                               {"max-h", 256},
                               {"no-shift", false},
                               {"pairs", ""},
                               {"partitions", 8},
                               {"partners", "ring"},
                               {"persistent", false},
                               {"polls", 0},
                               {"rma-memory", "allocate"},
                               {"rma-sync", "flush"},
                               {"root", 0},
                               {"series", ""},
                               {"side", ""},
                               {"stride", 24},
                               {"to", ""},
                               {"type", "double"},
                               {"wait", "poll"},
                               {"window", ""},
                               {"work", "1x"}};
  return defaults;
}

}  // namespace wirelap
