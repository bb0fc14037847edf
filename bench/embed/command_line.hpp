#pragma once

// One command line holds the flags of two programs: Google Benchmark's, and `wirelap run`'s.

#include <optional>
#include <string>

#include "command/run_request.hpp"

namespace wirelap::gbench {

struct Flags {
  Flags(int argc, char** argv);

  /// A flag of Google Benchmark's, which may also come from the environment.
  [[nodiscard]] std::optional<std::string> value(const std::string& name) const;
  /// Everything that steers Google Benchmark.
  [[nodiscard]] std::string all_settings() const;

  cli::Words theirs;
  cli::Words ours;
};

/// `wirelap run`'s, without what Google Benchmark decides.
cli::Syntax syntax_of(const Registry& registry, const std::string& program);

cli::RunRequest request_of(const Registry& registry, const std::string& program,
                           const Flags& flags);

/// Hands Google Benchmark its flags, once the ranks agree on them and the files can be written.
/// Collective.
void initialize_benchmark(cli::RankProcess& process, std::string program, const Flags& flags,
                          const cli::Words& outputs);

}  // namespace wirelap::gbench
