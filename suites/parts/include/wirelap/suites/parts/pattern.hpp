#pragma once

// A pattern is a way to drive any operation: one at a time (latency), back to back (flood), or
// beside computation (overlap). Its kernel is a `Pattern`, which holds only the timed code, and the
// parts below, which all patterns share.

#include <any>
#include <functional>
#include <memory>
#include <wirelap/plan/registry.hpp>
#include <wirelap/suites/parts/roles.hpp>
#include <wirelap/suites/parts/slots.hpp>

namespace wirelap::detail {

/// How a back end carries an operation out.
enum class Implementation : unsigned char {
  native,      ///< The library's own call.
  portable,    ///< wirelap's algorithm over messages.
  persistent,  ///< A request that is set up once, and started each time.
  epochs,      ///< A one-sided call, between the calls that open and close an access epoch.
};

/// Returns the implementation's name for `Case::variant`. That of `native` is empty.
std::string variant_of(Implementation implementation);

/// Gives the root of each collective in a batch: one rank, or under `--root rotate` each in turn.
class RootTurns {
 public:
  RootTurns(axes::Root root, int ranks) : next_(root.rank), ranks_(ranks), rotates_(root.rotates) {}

  [[nodiscard]] bool rotates() const { return rotates_; }
  int next() {
    return rotates_ ? std::exchange(next_, next_ + 1 == ranks_ ? 0 : next_ + 1) : next_;
  }
  void restart(std::uint64_t turn) {
    if (rotates_) next_ = static_cast<int>(turn % static_cast<std::uint64_t>(ranks_));
  }

 private:
  int next_;
  int ranks_;
  bool rotates_;
};

/// What a pattern's timed code works with.
struct PatternParts {
  Backend& backend;
  Case planned;
  const OperationRecord& operation;
  bool portable;
  Roles roles;
  Slots slots;
  RootTurns roots{{}, 1};
  /// Called on all ranks together, whenever the slots have new buffers.
  std::function<void()> on_new_buffers{};
  std::shared_ptr<void> team{};  ///< This rank's `Network` under `--groups` or `--mpi-algorithm`.
  std::function<void()> check_and_fill{};
  bool is_checking = false;  ///< The step is checked, so its buffers stay in place.
  bool is_used = false;      ///< `before_use` has been called since the slots were filled.

  /// A pattern that uses a slot more than once in an iteration calls this before each use, on all
  /// ranks and outside its timing. In a step that is checked, it checks the last use. Returns
  /// whether it has, and so has filled the slots again.
  bool before_use() {
    if (!is_checking) return false;
    const bool was_used = is_used;
    if (was_used) check_and_fill();
    is_used = true;
    return was_used;
  }

  /// Returns the network to run the operation on: the team if there is one, or else the job's.
  template <Transport T>
  [[nodiscard]] Network<T>& net() const {
    return team ? *static_cast<Network<T>*>(team.get()) : static_cast<BackendOf<T>&>(backend).net();
  }
};

/// The timed code of a pattern, for one case.
class Pattern {
 public:
  Pattern() = default;
  Pattern(const Pattern&) = delete;
  Pattern& operator=(const Pattern&) = delete;
  virtual ~Pattern() = default;

  // These have the contracts of `CaseKernel::calibrate` and `CaseKernel::run`.
  virtual void calibrate(std::any& /*calibration*/, Fields& /*resolved*/) {}
  virtual Reading run(std::size_t iterations, std::span<double> laps) = 0;
};

/// How a pattern uses the operation in one case.
struct OperationUse {
  bool both_ways = false;       ///< Each rank of a pair is origin and target.
  std::size_t in_flight = 1;    ///< How many operations run at a time. Each has a slot.
  bool shares_buffers = false;  ///< All slots use the same ones, except in a step that is checked.
  int repeats = 1;              ///< How often one iteration runs the operation on each slot.
  bool is_checked = true;

  /// How many sets of buffers the slots need.
  [[nodiscard]] std::size_t buffers() const {
    return shares_buffers && !is_checked ? 1 : in_flight;
  }
};

/// The parts of a pattern that are never timed, and so need not be templates.
struct PatternInfo {
  OperationUse (*use)(const Case&, const OperationRecord&, bool portable, const Limits&);
  /// Adds the pattern's series, metrics, facts and warnings to the traits.
  void (*describe)(const PatternParts&, CaseTraits&);
  /// The pattern's `time` covers only the operation, so a `bus_bandwidth` can be derived from it.
  bool times_operation_alone = false;
};

/// What a kernel for one pattern, operation, implementation and transport is made from.
struct PatternKernelSpec {
  const PatternInfo* pattern;
  const OperationRecord* operation;
  Implementation implementation;
  std::function<std::unique_ptr<Pattern>(PatternParts&)> make_pattern;
  /// Records facts on how the transport will run the operation. Throws `Unsupported` if it cannot.
  void (*explain)(Backend&, const Site&, const Slot&, Fields& resolved) = nullptr;
  /// Calls `BackendOf::team` for the kernel's transport.
  std::shared_ptr<void> (*team)(Backend&, const std::string& name, int colour, int key) = nullptr;
  /// Throws `Unsupported` if the library's own call, blocking or not, cannot take device memory.
  void (*check_on_device)(Backend&, const Site&, bool blocks) = nullptr;
  /// Makes the library's own call of a collective once. An error leaves the network usable.
  void (*call_once)(PatternParts&) = nullptr;
};

Demands demands_of(const Case& planned, const OperationInfo& info);

CaseKernelFactory pattern_kernel_factory(PatternKernelSpec spec);

}  // namespace wirelap::detail
