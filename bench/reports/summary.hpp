#pragma once

// The summary of a run. The tests' views supply the figures and the sentences; this chooses as many
// as fit a screen.

#include "reports/sections.hpp"

namespace wirelap {

inline constexpr std::size_t most_summary_lines = 40;

struct Summary {
  /// A part has either sentences or figures.
  struct Part {
    std::string heading;
    std::vector<std::string> sentences{};
    std::optional<Grid> figures{};
    bool alarming = false;
  };

  std::string title;
  std::vector<Part> parts;
  std::string tally;
};

Summary summary_of(const Results& results, const Registry& registry,
                   std::span<const Section> sections);

std::string to_text(const Summary& summary);

}  // namespace wirelap
