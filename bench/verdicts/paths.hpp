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
  std::string text;  ///< As in "between hosts through TCP".
  friend bool operator==(const Path&, const Path&) = default;
};

class Paths {
 public:
  Paths(const Results& results, const Registry& registry);

  /// The distinct paths of `rows`. A failed or skipped row has none.
  [[nodiscard]] std::vector<Path> taken_by(Rows rows) const;

 private:
  struct Source {
    const BackendFamily* family;
    const Fields* described;
    std::string library;
    std::size_t hosts;
    std::size_t ranks;
  };

  static std::string text_for(const Source& source, const Row& row);

  std::map<std::string, Source> by_backend_;
};

}  // namespace wirelap
