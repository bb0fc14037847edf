// MPICH's algorithms. It reads its variables at each call, and can be told to fail in place of
// falling back.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <regex>
#include <wirelap/text/units.hpp>

#include "algorithms.hpp"
#include "base/grouped.hpp"
#include "base/words.hpp"
#include "variables.hpp"

namespace wirelap::mpi {
namespace {

std::string prefix_of(const std::string& op, Mode mode) {
  std::string name = (mode == Mode::blocking ? "" : "i") + library_name_of(op);
  for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
  return "MPIR_CVAR_" + name;
}

/// MPICH names a variable's values only in its description, in order, on lines "NAME - TEXT".
/// MPICH 4.0 leaves out the line breaks, so a name is joined to the last word of the text before.
std::vector<std::string> names_in(const std::string& description) {
  const std::regex word(R"((\w+) +- )");
  const std::regex text_before(R"(^(.*?(?=sched_|tsp_)|algorithm|Tree|Allgather))");
  const bool has_lines = description.find('\n') != std::string::npos;
  std::vector<std::string> names;
  for (std::sregex_iterator next(description.begin(), description.end(), word), end; next != end;
       ++next)
    names.push_back(has_lines ? next->str(1) : std::regex_replace(next->str(1), text_before, ""));
  return names;
}

class ForcedInMpich final : public ForcedAlgorithm {
 public:
  ForcedInMpich(VariableValues values, bool may_be_strict)
      : values_(std::move(values)), may_be_strict_(may_be_strict) {}

  [[nodiscard]] std::shared_ptr<void> hold(Stage stage) const override {
    if (stage == Stage::making_team) return nullptr;
    constexpr int error = 0;
    constexpr int silent = 2;
    VariableValues values = values_;
    values.emplace_back("MPIR_CVAR_COLLECTIVE_FALLBACK",
                        stage == Stage::trying && may_be_strict_ ? error : silent);
    return hold_values(values);
  }

 private:
  VariableValues values_;
  bool may_be_strict_;
};

class MpichAlgorithms final : public LibraryAlgorithms {
 public:
  MpichAlgorithms() { Variable::start(); }

  [[nodiscard]] std::vector<LibraryAlgorithm> list(const std::string& op,
                                                   Mode mode) const override {
    const Variable* variable = Variable::find(prefix_of(op, mode) + "_INTRA_ALGORITHM");
    if (variable == nullptr) return {};
    std::vector<LibraryAlgorithm> all;
    for (int number = 0; const std::string& name : names_in(variable->description)) {
      if (!name.ends_with("auto")) all.push_back({name, number});
      ++number;
    }
    return all;
  }

  [[nodiscard]] std::string why_not(const AlgorithmUse& use) const override {
    constexpr int always = 0;
    if (Variable::value_of("MPIR_CVAR_DEVICE_COLLECTIVES", 1) == always)
      return "the choice would have no effect; unset MPIR_CVAR_DEVICE_COLLECTIVES";
    if (use.op != "barrier" && use.bytes == 0) return "MPICH runs no algorithm for 0 bytes";
    const auto ranks = static_cast<std::uint64_t>(use.ranks);
    const bool has_equal_blocks =
        use.op != "reduce-scatterv" || use.bytes / use.bytes_of_element % ranks == 0;
    if (use.algorithm.ends_with("noncommutative") &&
        (!std::has_single_bit(ranks) || !has_equal_blocks))
      return "MPICH runs this algorithm only with equal blocks, on a power of two of ranks";
    // Hosts are numbered in order of their first rank.
    const bool has_neighbors = !use.host_of.empty() && std::ranges::is_sorted(use.host_of) &&
                               use.host_of.back() + 1 < use.ranks;
    if (use.algorithm == "smp" && !has_neighbors)
      return "MPICH runs this algorithm for sure only on a whole job, with several consecutive "
             "ranks on a host";
    return "";
  }

  [[nodiscard]] std::shared_ptr<const ForcedAlgorithm> force(
      const AlgorithmUse& use) const override {
    const std::string prefix = prefix_of(use.op, use.mode);
    const std::vector<LibraryAlgorithm> all = list(use.op, use.mode);
    const int number = std::ranges::find(all, use.algorithm, &LibraryAlgorithm::name)->number;
    // `smp` calls its own collective within each host, where it is meant to fall back.
    return std::make_shared<ForcedInMpich>(
        VariableValues{{prefix + "_INTRA_ALGORITHM", number}, {prefix + "_DEVICE_COLLECTIVE", 0}},
        use.algorithm != "smp");
  }

  // MPICH checks what an algorithm needs, and falls back, with this exception.
  [[nodiscard]] RuleSafety safety_of(const AlgorithmUse& use) const override {
    if (use.op != "reduce-scatterv" || use.algorithm != "noncommutative") return {};
    return {.never = "MPICH would abort on unequal blocks"};
  }

  [[nodiscard]] Tuning tuning_for(std::span<const Rule> rules, const Placement& /*placement*/,
                                  const std::filesystem::path& /*file*/) const override {
    Tuning tuning{.notes = {"MPICH takes one algorithm for all sizes and communicators of a "
                            "collective. Export the line that fits your program's calls:"}};
    const auto setting = [](const Rule& own) { return std::pair(own.op, own.algorithm); };
    for (const std::vector<Rule>& alike :
         grouped(std::vector(rules.begin(), rules.end()), setting)) {
      std::vector<std::string> wins;
      for (const Rule& rule : alike) {
        const std::string up_to = rule.last > rule.first ? " to " + format_size(rule.last) : "";
        wins.push_back(fmt::format("{}{} on {} ranks", format_size(rule.first), up_to, rule.ranks));
      }
      tuning.notes.push_back(fmt::format(
          "  # {0}, bytes: {1}\n  export {2}_INTRA_ALGORITHM={3} {2}_DEVICE_COLLECTIVE=0",
          alike[0].op, join(wins), prefix_of(alike[0].op, Mode::blocking), alike[0].algorithm));
    }
    return tuning;
  }
};

}  // namespace

const LibraryAlgorithms& mpich_algorithms() {
  static const MpichAlgorithms algorithms;
  return algorithms;
}

}  // namespace wirelap::mpi
