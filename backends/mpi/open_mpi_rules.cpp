// Open MPI's rules files. In both, an entry holds from its count of ranks or its size up to the
// next entry's. So each rule is fenced in by entries that give the choice back to the library.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <wirelap/text/units.hpp>

#include "algorithms.hpp"
#include "variables.hpp"

namespace wirelap::mpi {
namespace {

struct Collective {
  std::string_view op;
  int id;
  bool counts_all_blocks;  ///< `tuned` looks a rule up by the bytes of a block times the ranks.
  bool han_takes;
};

// The others get no rules: see `safety_of`.
constexpr auto collectives = std::to_array<Collective>({{"allgather", 0, true, true},

                                                        {"allreduce", 2, false, true},
                                                        {"alltoall", 3, true, false},
                                                        {"barrier", 6, false, true},
                                                        {"bcast", 7, false, true},

                                                        {"reduce", 11, false, true},
                                                        {"reduce-scatterv", 12, false, false},
                                                        {"reduce-scatter", 13, true, false}});

/// What follows the size in an entry. It gets null for the library's own choice.
using Choice = std::function<std::string(const NumberedRule*)>;

/// The entries of one collective, by ranks and then by size, or nothing if it has no rule.
std::string entries_of(std::span<const NumberedRule> rules, std::string_view op,
                       bool counts_all_blocks, const Choice& choice) {
  // A communicator that is smaller than the first entry's takes that entry.
  std::map<int, std::map<std::uint64_t, const NumberedRule*>> entries{{1, {{0, nullptr}}}};
  for (const NumberedRule& rule : rules) {
    if (rule.op != op) continue;
    const auto blocks = static_cast<std::uint64_t>(counts_all_blocks ? rule.ranks : 1);
    entries[rule.ranks + 1].try_emplace(0, nullptr);
    auto& by_size = entries[rule.ranks];
    by_size.try_emplace(0, nullptr);
    by_size[rule.first * blocks] = &rule;
    by_size.try_emplace(rule.last * blocks + 1, nullptr);
  }
  if (entries.size() == 1) return "";
  std::string text = fmt::format("{} # counts of ranks\n", entries.size());
  for (const auto& [ranks, by_size] : entries) {
    text +=
        fmt::format("  {} {} # from so many ranks on: so many entries\n", ranks, by_size.size());
    for (const auto& [size, rule] : by_size) text += fmt::format("    {} {}\n", size, choice(rule));
  }
  return text;
}

std::string file_of(const char* key, const std::vector<std::string>& parts) {
  std::string text =
      fmt::format("# Written by `wirelap run tune`. {}\n{} # collectives\n", key, parts.size());
  for (const std::string& part : parts) text += part;
  return text;
}

}  // namespace

bool has_open_mpi_rules(const std::string& op) {
  return std::ranges::count(collectives, op, &Collective::op) > 0;
}

std::string tuned_rules_file(std::span<const NumberedRule> rules) {
  const Choice choice = [](const NumberedRule* rule) -> std::string {
    if (rule == nullptr) return "0 0 0";
    return fmt::format("{} {} {} # {}", rule->number, rule->fan_out, rule->segment,
                       rule->algorithm);
  };
  std::vector<std::string> parts;
  for (const Collective& own : collectives) {
    const std::string entries = entries_of(rules, own.op, own.counts_all_blocks, choice);
    if (entries.empty()) continue;
    parts.push_back(fmt::format("{} # {}{}\n{}", own.id, library_name_of(std::string(own.op)),
                                own.counts_all_blocks ? ", by the bytes of all ranks' blocks" : "",
                                entries));
  }
  return file_of(
      "An entry is: from bytes, algorithm, fan-out, segment.\n# Algorithm 0 is the library's own "
      "choice.",
      parts);
}

std::string han_rules_file(std::span<const NumberedRule> rules) {
  const Choice choice = [](const NumberedRule* rule) { return rule != nullptr ? "tuned" : "han"; };
  std::vector<std::string> parts;
  for (const Collective& own : collectives) {
    const std::string entries = entries_of(rules, own.op, false, choice);
    if (entries.empty() || !own.han_takes) continue;
    parts.push_back(fmt::format("{} # {}\n1 2 # one level: the whole communicator\n{}", own.id,
                                own.op, entries));
  }
  return parts.empty() ? "" : file_of("An entry is: from bytes, component.", parts);
}

}  // namespace wirelap::mpi
