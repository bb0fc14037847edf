#pragma once

// What `wirelap osu` and `wirelap imb` share. Each names the rows that its tables need, by their
// keys, and afterwards looks them up.

#include <map>
#include <string>
#include <vector>

#include "command/run_request.hpp"

namespace wirelap::cli {

/// The options that are wirelap's own, such as `--backend` and `-o`.
OptionGroup front_end_options(const Registry& registry);

/// A request on the one back end that `given` names, without anything to measure yet.
RunRequest front_end_request(const Registry& registry, const Arguments& given);

/// One stretch of the case `key`, with those counts. `base` is a `front_end_request`'s.
RunSpec spec_for_case(const Registry& registry, const RunSpec& base, const CaseKey& key,
                      RunSpec::Counts counts);

/// As in "(wirelap on ofi:tcp)", for the end of a title.
std::string signature_of(const Results& results);

/// A run's rows by their keys, whatever the back end.
class RowsByCase {
 public:
  explicit RowsByCase(const Results& results);
  /// Null for a case that the run did not reach.
  [[nodiscard]] const Row* find(const CaseKey& key) const;

 private:
  std::map<std::string, const Row*> rows_;
};

/// The means of a metric, over the ranks that have it. All are NaN if none has.
struct OverRanks {
  /// Only the ranks that `counts`, if that is given.
  OverRanks(const Row& row, const std::string& metric, const std::function<bool(int)>& counts = {});

  double least;
  double mean;
  double most;
};

}  // namespace wirelap::cli
