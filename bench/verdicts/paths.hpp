#pragma once

// The path that a row's data took, such as shared memory or TCP. Each back end supplies the words.

#include <map>
#include <string>
#include <vector>
#include <wirelap/plan/registry.hpp>
#include <wirelap/results/results.hpp>

namespace wirelap {

/// A back end's name in a report of several runs side by side, as in "mpi [before]".
inline std::string backend_of_run(const std::string& backend, const std::string& run) {
  return backend + " [" + run + "]";
}

struct Path {
  std::string backend;
  std::string op;
  std::string text;     ///< As in "between hosts through TCP".
  std::string beneath;  ///< As in `Way`.
  friend bool operator==(const Path&, const Path&) = default;
};

class Paths {
 public:
  Paths(const Results& results, const Registry& registry);

  /// The distinct paths of `rows`. A failed or skipped row has none.
  [[nodiscard]] std::vector<Path> taken_by(Rows rows) const;

  /// A sentence on whether the rows that `answer` compares took the same path as their twins on the
  /// reference back end, which are among `rows`. Only then is a difference that back end's cost.
  [[nodiscard]] std::string likeness(const Answer& answer, Rows rows) const;

 private:
  struct Source {
    const Context* context;
    const BackendFamily* family;
    const Fields* described;
    std::string library;
    std::size_t hosts;
  };

  /// Null for a row that failed or was skipped, or whose back end tells no path.
  [[nodiscard]] const Source* source_of(const Row& row) const;
  /// The row's way as a whole: within hosts, between them, or both.
  static Way way_of(const Source& source, const Row& row);

  std::map<std::string, Source> by_backend_;
};

}  // namespace wirelap
