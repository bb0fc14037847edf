#pragma once

// One command line holds the flags of two programs: Google Benchmark's, and `wirelap run`'s.

#include <optional>
#include <string>

#include "command/run_request.hpp"

namespace wirelap::gbench {

/// A command line, divided into Google Benchmark's words (`theirs`) and wirelap's (`ours`).
struct Flags {
  Flags(int argc, char** argv);

  /// The value of `--benchmark_NAME`, or else of the variable `BENCHMARK_NAME`.
  [[nodiscard]] std::optional<std::string> value(const std::string& name) const;
  /// All flags and variables that steer Google Benchmark, as one text for the ranks to compare.
  [[nodiscard]] std::string all_settings() const;

  cli::Words theirs;
  cli::Words ours;
};

/// The options of `wirelap run`, without those that Google Benchmark decides, such as the sampling.
cli::Syntax syntax_of(const Registry& registry, const std::string& program);

cli::RunRequest request_of(const Registry& registry, const std::string& program,
                           const Flags& flags);

/// Hands Google Benchmark its flags, once the ranks agree on them and the files can be written.
/// Collective.
void initialize_benchmark(cli::RankProcess& process, std::string program, const Flags& flags,
                          const cli::Words& outputs);

}  // namespace wirelap::gbench
