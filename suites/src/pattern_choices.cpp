#include "pattern_choices.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "settings.hpp"
#include "tests.hpp"

namespace wirelap {

std::vector<Option> pattern_options(const std::vector<Option>& more) {
  std::vector<Option> options = with_sampling({
      sizes_option(),
      pairs_option(),
      {"completion", "remote|local",
       "A put or accumulate ends when visible at the target (default), or when its source is free"},
      {"type", "TYPE",
       "The numbers: double, float, int32 or int64 (default double; compare-swap int32; other "
       "atomics int64)"},
      {"root", "N|rotate", "The root of rooted collectives (default 0)"},
      {"algorithm", "LIST",
       "Collectives and ssend: native, portable or both (default: native where there is one)"},
      {"dims", "N", "Dimensions of the neighbour collectives' grid, 1 to 4 (default 2)"},
      {"persistent", "", "MPI: set sends and collectives up once, and start them each time"},
      {"partitions", "N", "The parts of a psend (default 8)"},
      {"rma-sync", "flush|lock|fence|pscw",
       "MPI: what completes one-sided operations (default flush)"},
      {"rma-memory", "allocate|create", "MPI: MPI_Win_allocate (default) or MPI_Win_create"},
  });
  options.insert(options.end(), more.begin(), more.end());
  return options;
}

PatternChoices::PatternChoices(const PlanRequest& request) {
  const Options& options = request.options;
  const int ranks = request.placement.ranks();
  sizes = options.get("sizes", "1:4M", parse_sizes);
  pairs = chosen_pairs(request);
  local = options.choice("completion", {"remote", "local"}) == "local";
  if (options.has("type")) type = options.choice("type", type_names());
  persistent = options.has("persistent");
  sync = options.choice("rma-sync", sync_names());
  memory = options.choice("rma-memory", memory_names());
  const auto count = [&](const char* name, std::uint64_t otherwise, std::uint64_t most) {
    return options.get(name, std::to_string(otherwise),
                       [&](auto text) { return parse_count(text, 1, most); });
  };
  dimensions = count("dims", default_dimensions, Torus::most_dimensions);
  partitions = count("partitions", default_partitions, 1'000'000);
  root = options.get("root", "0", [&](std::string_view text) -> Value {
    if (text == "rotate") return text;
    const std::uint64_t rank = parse_count(text, 0);
    if (std::cmp_less(rank, ranks)) return rank;
    throw UsageError(
        fmt::format("there is no rank {} in a job of {}; name one from 0 to {}, or rotate", rank,
                    ranks, ranks - 1));
  });
  if (options.has("algorithm"))
    algorithms = options.choices("algorithm", "", {"native", "portable"});
  refuse_contradictions();
}

void PatternChoices::refuse_contradictions() const {
  if (local && sync != "flush") {
    throw UsageError(fmt::format(
        "--rma-sync {} always completes at the target; leave out --completion local", sync));
  }
  if (persistent && asks_for("portable")) {
    throw UsageError("--persistent takes the library's own calls; leave out --algorithm portable");
  }
  if (persistent && root == Value("rotate")) {
    throw UsageError("--persistent fixes a collective's root; name one with --root");
  }
}

/// Networks do their atomics on integers, and most leave other numbers to software. A swap of 64
/// bits crashes an MPI that is in wide use.
std::string PatternChoices::type_for(const OperationInfo& info) const {
  return type.value_or(info.integral ? "int32" : info.needs.atomics ? "int64" : "double");
}

Fields PatternChoices::params_for(const OperationInfo& info) const {
  Fields params;
  if (pairs && info.shape != Shape::collective) params["pairs"] = *pairs;
  if (local && info.completing) params["completion"] = "local";
  if (info.typed && type_for(info) != "double") params["type"] = type_for(info);
  if (dimensions != default_dimensions && info.gridded) params["dims"] = dimensions;
  if (partitions != default_partitions && info.partitioned) params["partitions"] = partitions;
  if (info.shape == Shape::one_sided) {
    if (sync != "flush") params["rma-sync"] = sync;
    if (memory != "allocate") params["rma-memory"] = memory;
  } else if (persistent && !info.partitioned) {
    params["persistent"] = true;
  }
  if (root != Value(0) && info.rooted) params["root"] = root;
  return params;
}

bool PatternChoices::asks_for(const std::string& algorithm) const {
  return std::ranges::count(algorithms, algorithm) > 0;
}

}  // namespace wirelap
