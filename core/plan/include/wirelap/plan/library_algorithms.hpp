#pragma once

// What a back end tells of its library's own algorithms for collectives, and how it chooses one.

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>
#include <wirelap/job/job.hpp>
#include <wirelap/mode.hpp>

namespace wirelap {

struct LibraryAlgorithm {
  std::string name;
  int number = 0;
  bool takes_segment = false;  ///< It can cut a message into pieces of a given size.
};

/// A call of a collective, and the algorithm that is to run it.
struct AlgorithmUse {
  std::string op;
  Mode mode = Mode::blocking;
  std::string algorithm{};
  std::uint64_t segment = 0;  ///< In bytes, or 0 for whole messages.
  int ranks = 0;
  std::uint64_t bytes = 0;  ///< As in a case's key.
  std::uint64_t bytes_of_element = 1;
  bool in_place = false;
  std::span<const int> host_of{};  ///< Each rank's host. Empty for a call on a part of the job.
};

/// Makes the library run one algorithm. A kernel holds it during each of these stages, on all
/// ranks.
class ForcedAlgorithm {
 public:
  enum class Stage : unsigned char {
    making_team,  ///< The calls must run on a team that was made in this stage.
    trying,       ///< A call throws in place of falling back, if the library can do that.
    running,
  };

  virtual ~ForcedAlgorithm() = default;
  /// The library's settings are restored when the result is destroyed.
  [[nodiscard]] virtual std::shared_ptr<void> hold(Stage stage) const = 0;
};

/// What a program must keep to, for a rule that names an algorithm to be right.
struct RuleSafety {
  bool needs_commutative = false;  ///< Its reductions' operators are commutative.
  bool needs_same_counts = false;  ///< All ranks pass the same counts, even where MPI ignores them.
  std::string never{};             ///< If set, why no promise is enough.
};

/// The algorithm for blocking calls on exactly so many ranks, from `first` to `last` bytes.
struct Rule {
  std::string op;
  int ranks = 0;
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::string algorithm;
  std::uint64_t segment = 0;
};

/// How to make the library follow some rules.
struct Tuning {
  std::map<std::filesystem::path, std::string> files{};  ///< Empty if the library reads none.
  std::map<std::string, std::string> variables{};        ///< They make it read the files.
  std::map<std::string, std::string> variables_off{};    ///< They undo `variables`.
  std::vector<std::string> notes{};  ///< Sentences, or indented lines for a shell.
};

class LibraryAlgorithms {
 public:
  virtual ~LibraryAlgorithms() = default;

  /// As the library lists them. Empty if it offers no choice for `op`.
  [[nodiscard]] virtual std::vector<LibraryAlgorithm> list(const std::string& op,
                                                           Mode mode) const = 0;
  /// Why the choice would have no effect, or the library would run another algorithm or none.
  /// Empty if it would run this one. Throws `UsageError` if it would change the library's own
  /// choice.
  [[nodiscard]] virtual std::string why_not(const AlgorithmUse& use) const = 0;
  [[nodiscard]] virtual std::shared_ptr<const ForcedAlgorithm> force(
      const AlgorithmUse& use) const = 0;
  [[nodiscard]] virtual RuleSafety safety_of(const AlgorithmUse& use) const = 0;
  /// `rules` were measured on `placement`. Those of an operation and count of ranks ascend.
  [[nodiscard]] virtual Tuning tuning_for(std::span<const Rule> rules, const Placement& placement,
                                          const std::filesystem::path& file) const = 0;
};

}  // namespace wirelap
