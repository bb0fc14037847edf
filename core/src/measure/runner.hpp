#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "measure/backends.hpp"
#include "measure/sampler.hpp"

namespace wirelap {

/// Takes groups from the plan to rows. Every call is collective.
///
/// An exception from a call means that ranks are out of step, and operations may be in flight:
/// end the process without destroying the runner.
class Runner {
 public:
  Runner(Job& job, const Registry& registry, std::vector<BackendChoice> choices);

  /// A row for each case. Only rank 0's have `per_rank`.
  std::vector<Row> measure(const Group& group);

  // The steps of `measure`, for a caller that does its own sampling.

  /// Opens, allocates, verifies and warms up. Cases that cannot go on have their rows already.
  void prepare(const Group& group);
  [[nodiscard]] std::span<Subject> subjects() { return subjects_; }
  [[nodiscard]] Sampler& sampler() { return sampler_; }
  std::vector<Row> conclude(const Group& group);

  /// Drops the prepared cases, and leaves only this back end open.
  Backend& open(const std::string& name, Needs needs);
  void close();

  [[nodiscard]] OpenBackends& backends() { return backends_; }
  /// The failed row for the case that was running when `error` was thrown, if one was.
  [[nodiscard]] std::optional<Row> blame(const std::string& error) const;

 private:
  void forget_cases();
  std::unique_ptr<Kernel> make_kernel(const Case& planned, Row& row);
  void fill_row(const Subject& subject, const Group& group, Row& row);

  Job& job_;
  const Registry& registry_;
  OpenBackends backends_;
  Sampler sampler_;
  std::vector<Row> rows_;
  std::vector<std::unique_ptr<Kernel>> kernels_;
  std::vector<Subject> subjects_;
  std::vector<std::size_t> row_of_subject_;
};

}  // namespace wirelap
