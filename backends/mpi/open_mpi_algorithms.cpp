// Open MPI's algorithms: those of the component `tuned`, and in nonblocking mode those of `libnbc`.
// It tells nobody when it falls back, so the conditions here are from its source, 4.1.4 to 5.0.10.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <wirelap/error.hpp>

#include "algorithms.hpp"
#include "base/words.hpp"
#include "job/host.hpp"
#include "startup.hpp"
#include "variables.hpp"

namespace wirelap::mpi {
namespace {

/// `tuned` heeds a choice only under this variable, which it reads once, as MPI_T or MPI starts.
constexpr const char* dynamic_rules = "OMPI_MCA_coll_tuned_use_dynamic_rules";

/// What an algorithm needs, or else Open MPI runs another one or fails.
enum class Need : unsigned char {
  nothing,
  two_ranks,
  even_ranks,
  power_of_two_ranks,
  element_for_each_rank,
  elements_to_halve,
  three_ranks_and_elements_to_halve,
  segment_for_each_rank,
  segment_for_each_half,
  count_within_int,
};

enum Trait : unsigned char {
  segments = 1,
  commutative = 2,   ///< It gives wrong results for other operators.
  same_counts = 4,   ///< It cuts by whole elements, so all ranks must count the data alike.
  same_layouts = 8,  ///< It is wrong where a rank's send and receive datatypes differ.
};

struct Known {
  std::string_view op;  ///< With an i in front for `libnbc`.
  std::string_view names;
  int traits = 0;
  Need need = Need::nothing;
};

constexpr auto known_algorithms = std::to_array<Known>({
    {"allgather", "linear bruck ring"},
    {"allgather", "recursive_doubling", 0, Need::power_of_two_ranks},
    {"allgather", "neighbor", 0, Need::even_ranks},
    {"allgather", "two_proc", 0, Need::two_ranks},
    {"allgather", "sparbit", same_layouts},
    {"allreduce", "basic_linear nonoverlapping recursive_doubling"},
    {"allreduce", "ring", commutative, Need::element_for_each_rank},
    {"allreduce", "segmented_ring", segments | commutative, Need::segment_for_each_rank},
    {"allreduce", "rabenseifner", 0, Need::elements_to_halve},
    {"alltoall", "linear pairwise linear_sync"},
    {"alltoall", "modified_bruck", same_layouts},
    {"alltoall", "two_proc", 0, Need::two_ranks},
    {"alltoallv", "basic_linear pairwise"},
    {"barrier", "linear double_ring recursive_doubling bruck tree"},
    {"barrier", "two_proc", 0, Need::two_ranks},
    {"bcast", "basic_linear"},
    {"bcast", "chain pipeline binary_tree binomial knomial", segments},
    {"bcast", "split_binary_tree", segments | same_counts, Need::segment_for_each_half},
    {"bcast", "scatter_allgather scatter_allgather_ring", same_counts, Need::element_for_each_rank},
    {"gather", "basic_linear binomial"},
    {"gather", "linear_sync", segments},
    {"reduce", "linear"},
    {"reduce", "in-order_binary", segments},
    {"reduce", "chain pipeline binary binomial", segments | commutative},
    {"reduce", "rabenseifner", 0, Need::elements_to_halve},
    {"reduce_scatter", "non-overlapping butterfly"},
    {"reduce_scatter", "recursive_halving ring", commutative},
    {"reduce_scatter_block", "basic_linear recursive_halving butterfly"},
    {"reduce_scatter_block", "recursive_doubling", 0, Need::count_within_int},
    {"scan", "linear recursive_doubling"},
    {"scatter", "basic_linear binomial linear_nb"},
    {"iallgather", "linear"},
    {"iallgather", "recursive_doubling", 0, Need::power_of_two_ranks},
    {"iallreduce", "ring binomial recursive_doubling"},
    {"iallreduce", "rabenseifner", 0, Need::elements_to_halve},
    {"ibcast", "linear binomial chain knomial"},
    {"ireduce", "chain binomial"},
    {"ireduce", "rabenseifner", 0, Need::three_ranks_and_elements_to_halve},
    {"iscan", "linear recursive_doubling"},
});

std::string call_of(const std::string& op, Mode mode) {
  return (mode == Mode::blocking ? "" : "i") + library_name_of(op);
}

std::string variable_of(const std::string& op, Mode mode) {
  return fmt::format("coll_{}_{}_algorithm", mode == Mode::blocking ? "tuned" : "libnbc",
                     call_of(op, mode));
}

const Known* find_known(const std::string& op, Mode mode, const std::string& name) {
  const std::string call = call_of(op, mode);
  const auto* found = std::ranges::find_if(known_algorithms, [&](const Known& own) {
    return own.op == call && std::ranges::count(split(own.names, ' '), name) > 0;
  });
  return found == known_algorithms.end() ? nullptr : found;
}

/// What `use` lacks, or an empty string.
std::string lack_of(Need need, const AlgorithmUse& use) {
  const auto ranks = static_cast<std::uint64_t>(use.ranks);
  const std::uint64_t elements = use.bytes / use.bytes_of_element;
  const std::uint64_t in_segment = (use.segment + use.bytes_of_element - 1) / use.bytes_of_element;
  const auto unless = [](bool has_it, std::string what) { return has_it ? "" : std::move(what); };
  std::string to_halve =
      unless(elements >= std::bit_floor(ranks), fmt::format("{} elements", std::bit_floor(ranks)));
  switch (need) {
    case Need::nothing:
      return "";
    case Need::two_ranks:
      return unless(ranks == 2, "exactly two ranks");
    case Need::even_ranks:
      return unless(ranks % 2 == 0, "an even number of ranks");
    case Need::power_of_two_ranks:
      return unless(std::has_single_bit(ranks), "a number of ranks that is a power of two");
    case Need::element_for_each_rank:
      return unless(elements >= ranks, "an element for each rank");
    case Need::elements_to_halve:
      return to_halve;
    case Need::three_ranks_and_elements_to_halve:
      return ranks > 2 ? to_halve : "three ranks";
    case Need::segment_for_each_rank:
      return unless(in_segment > 0 && elements >= ranks * in_segment,
                    "--mpi-segment, and a segment for each rank");
    case Need::segment_for_each_half:
      return unless(elements >= 2 && in_segment <= elements / 2, "two segments or elements");
    case Need::count_within_int:
      return unless(elements * ranks <= INT32_MAX, "fewer elements");
  }
  return "";
}

constexpr const char* rules_variable = "coll_tuned_dynamic_rules_filename";

bool has_rules_file() {
  const Variable* file = Variable::find(rules_variable);
  return file != nullptr && !file->text().empty();
}

/// A variable by which the user has chosen algorithms of `tuned`, or an empty string.
std::string users_choice() {
  for (const Known& own : known_algorithms) {
    std::string variable = fmt::format("coll_tuned_{}_algorithm", own.op);
    if (Variable::value_of(variable, 0) != 0) return variable;
  }
  return has_rules_file() ? rules_variable : "";
}

/// Why `tuned` would not heed a choice of algorithm, or an empty string.
std::string why_tuned_ignores() {
  if (!is_initialized()) return "";  // The ranks are yet to be started.
  if (Variable::value_of("coll_tuned_priority", -1) < 0)
    return "Open MPI's component tuned is turned off, so the choice would have no effect";
  if (Variable::value_of("coll_tuned_use_dynamic_rules", 0) == 0)
    return "the choice would have no effect; export OMPI_MCA_coll_tuned_use_dynamic_rules=1";
  if (!has_rules_file()) return "";
  return "a rules file may overrule the choice; unset OMPI_MCA_coll_tuned_dynamic_rules_filename";
}

/// Whether a component takes a communicator's collectives before `tuned` can.
bool outranks_tuned(const std::string& component) {
  return Variable::value_of("coll_" + component + "_enable", 1) != 0 &&
         Variable::value_of("coll_" + component + "_priority", -1) >
             Variable::value_of("coll_tuned_priority", 0);
}

/// `tuned` reads its variables when a communicator is made, and `libnbc` at each call.
class Forced final : public ForcedAlgorithm {
 public:
  Forced(Mode mode, VariableValues values) : mode_(mode), values_(std::move(values)) {}

  [[nodiscard]] std::shared_ptr<void> hold(Stage stage) const override {
    if ((stage == Stage::making_team) != (mode_ == Mode::blocking)) return nullptr;
    const std::shared_ptr<void> held = hold_values(values_);
    prefers_tuned = mode_ == Mode::blocking;
    return {nullptr, [held](void* /*nothing*/) { prefers_tuned = false; }};
  }

 private:
  Mode mode_;
  VariableValues values_;
};

class OpenMpiAlgorithms final : public LibraryAlgorithms {
 public:
  OpenMpiAlgorithms() : sets_dynamic_rules_(!is_initialized() && !environment(dynamic_rules)) {
    if (sets_dynamic_rules_) ::setenv(dynamic_rules, "1", 0);
    Variable::start();
    if (sets_dynamic_rules_) ::unsetenv(dynamic_rules);
  }

  [[nodiscard]] std::vector<LibraryAlgorithm> list(const std::string& op,
                                                   Mode mode) const override {
    const Variable* variable = Variable::find(variable_of(op, mode));
    if (variable == nullptr) return {};
    std::vector<LibraryAlgorithm> all;
    for (const auto& [number, name] : variable->named_values) {
      const Known* known = find_known(op, mode, name);
      if (number != 0)
        all.push_back({name, number, known != nullptr && (known->traits & segments) != 0});
    }
    return all;
  }

  [[nodiscard]] std::string why_not(const AlgorithmUse& use) const override {
    if (const std::string own = sets_dynamic_rules_ ? users_choice() : ""; !own.empty()) {
      throw UsageError(
          fmt::format("Open MPI's {} is set, and choosing algorithms would put it in force; unset "
                      "it, or export "
                      "{}=1 if it is meant to be the library's choice",
                      own, dynamic_rules));
    }
    const std::string variable = variable_of(use.op, use.mode);
    if (!Variable::find(variable)->is_writable) return "Open MPI lets no program set " + variable;
    if (std::string why = use.mode == Mode::blocking ? why_tuned_ignores() : ""; !why.empty())
      return why;
    if (use.op != "barrier" && use.bytes == 0) return "Open MPI runs no algorithm for 0 bytes";
    if (use.in_place && use.op.starts_with("alltoall"))
      return "in place, Open MPI runs the same algorithm whichever is chosen";
    if (use.segment > 0 && (use.segment >= use.bytes || use.segment < use.bytes_of_element))
      return "a segment must hold an element, and be smaller than the message, to have an effect";
    const Known* known = find_known(use.op, use.mode, use.algorithm);
    if (known == nullptr)
      return "wirelap does not know this algorithm, and so cannot tell whether it falls back";
    const std::string lack = lack_of(known->need, use);
    return lack.empty() ? "" : "Open MPI runs this algorithm only with " + lack;
  }

  [[nodiscard]] std::shared_ptr<const ForcedAlgorithm> force(
      const AlgorithmUse& use) const override {
    const std::string variable = variable_of(use.op, use.mode);
    const LibraryAlgorithm algorithm = named(use.op, use.mode, use.algorithm);
    VariableValues values{{variable, algorithm.number}};
    if (algorithm.takes_segment)
      values.emplace_back(variable + "_segmentsize", static_cast<int>(use.segment));
    return std::make_shared<Forced>(use.mode, std::move(values));
  }

  [[nodiscard]] RuleSafety safety_of(const AlgorithmUse& use) const override {
    if (use.op == "gather" || use.op == "scatter")
      return {.never = "ranks would look it up by arguments that MPI ignores, and disagree"};
    if (!has_open_mpi_rules(use.op)) return {.never = "a rule would hold for all sizes"};
    const int traits = find_known(use.op, use.mode, use.algorithm)->traits;
    if ((traits & same_layouts) != 0)
      return {.never = "it is wrong where the send and receive datatypes differ"};
    // In place, a rank looks these two up by its send count, which MPI ignores.
    const bool by_send_count = use.op == "allgather" || use.op == "alltoall";
    return {(traits & commutative) != 0,
            (traits & same_counts) != 0 || by_send_count || (use.op == "bcast" && use.segment > 0)};
  }

  [[nodiscard]] Tuning tuning_for(std::span<const Rule> rules, const Placement& placement,
                                  const std::filesystem::path& file) const override {
    std::vector<NumberedRule> numbered;
    for (const Rule& rule : rules) {
      // A chosen chain has this fan-out, and a rule's chain only the one that the file gives.
      const std::string fan_out = variable_of(rule.op, Mode::blocking) + "_chain_fanout";
      numbered.push_back({rule, named(rule.op, Mode::blocking, rule.algorithm).number,
                          rule.algorithm == "chain" ? Variable::value_of(fan_out, 0) : 0});
    }
    Tuning tuning{{{file, tuned_rules_file(numbered)}},
                  {{dynamic_rules, "1"}, {"OMPI_MCA_coll_tuned_dynamic_rules_filename", file}},
                  {{dynamic_rules, "0"}}};
    // `han` serves only communicators that span hosts, and have several ranks on some.
    const auto hosts = std::ssize(placement.hosts);
    const std::string for_han = han_rules_file(numbered);
    const std::string han_file = file.string() + ".han";
    if (std::filesystem::exists(han_file)) tuning.files[han_file] = "0\n";  // It is of older rules.
    if (outranks_tuned("han") && hosts > 1 && hosts < placement.ranks() && !for_han.empty()) {
      tuning.files[han_file] = for_han;
      constexpr const char* han_rules = "OMPI_MCA_coll_han_use_dynamic_file_rules";
      tuning.variables[han_rules] = "1";
      tuning.variables_off[han_rules] = "0";
      tuning.variables["OMPI_MCA_coll_han_dynamic_rules_filename"] = han_file;
    }
    if (const std::string own = users_choice(); !own.empty())
      tuning.notes.push_back(fmt::format("Unset {}, or it may overrule the rules.", own));
    for (const char* other : {"acoll", "adapt", "hcoll", "portals4", "sm", "ucc", "xhc"}) {
      if (!outranks_tuned(other)) continue;
      tuning.notes.push_back(
          fmt::format("The rules do not reach the calls that Open MPI's component {0} takes. "
                      "OMPI_MCA_coll=^{0} turns it off, for all collectives.",
                      other));
    }
    return tuning;
  }

 private:
  bool sets_dynamic_rules_;

  [[nodiscard]] LibraryAlgorithm named(const std::string& op, Mode mode,
                                       const std::string& name) const {
    const std::vector<LibraryAlgorithm> all = list(op, mode);
    return *std::ranges::find(all, name, &LibraryAlgorithm::name);
  }
};

}  // namespace

const LibraryAlgorithms& open_mpi_algorithms() {
  static const OpenMpiAlgorithms algorithms;
  return algorithms;
}

}  // namespace wirelap::mpi
