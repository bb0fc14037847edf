#pragma once

// Which way the data of some rows took. Each back end puts it in words.

#include <map>
#include <string>
#include <vector>
#include <wirelap/plan/registry.hpp>
#include <wirelap/results/results.hpp>

namespace wirelap {

/// A back end's name in the rows of one of several runs that stand side by side.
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

  /// Each once. Rows that were not measured have none.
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
