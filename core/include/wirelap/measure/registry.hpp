#pragma once

#include <any>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>
#include <wirelap/measure/backend.hpp>
#include <wirelap/measure/kernel.hpp>
#include <wirelap/measure/options.hpp>
#include <wirelap/measure/plan.hpp>
#include <wirelap/results/view.hpp>

namespace wirelap {

class Registry;

/// A value of `--op`.
struct OperationEntry {
  std::string name;
  std::string summary;
  std::string group{};  ///< A name that selects it along with its kin.
  bool by_default = false;
  Needs needs{};
  std::any details{};  ///< Whatever else its test needs in order to plan.
};

/// What a test makes its plan from.
struct PlanRequest {
  const Registry& registry;
  const Options& options;
  const Placement& placement;
  std::string test;
  std::vector<const OperationEntry*> operations;
  std::vector<std::string> backends;
  Sampling sampling;
  /// Where set, only the groups that the test's `follow_up` asked for in this text are wanted.
  std::optional<std::string> follow_up{};

  /// A group with one case like `model` for each back end and mode, with their ratios.
  [[nodiscard]] Group group(const Case& model, Needs needs = {}) const;
  /// The same for several models, of which `takes(case)` may leave out or adjust some.
  [[nodiscard]] Group group(std::span<const Case> models, Needs needs,
                            const std::function<bool(Case&)>& takes) const;
};

struct Test {
  std::string name;
  std::string summary;
  bool by_default = false;
  Duration time = std::chrono::milliseconds(30);  ///< The default of `--time`.
  std::vector<Option> options{};
  std::vector<OperationEntry> operations{};
  /// Throws `UsageError` for a bad option.
  std::function<std::vector<Group>(const PlanRequest&)> plan{};
  /// May rework one group's rows, on rank 0.
  std::function<void(std::vector<Row>&, const Placement&)> expand{};
  /// Tells `plan` what to measure again after seeing all rows; empty for nothing.
  std::function<std::string(std::span<const Row>)> follow_up{};
  /// May reorder and add to the test's rows, once all are measured.
  std::function<void(std::vector<Row>&)> conclude{};
  View view{};
};

/// `--time`, `--precision`, `--iterations`, `--samples` and `--warmup`, for a test to declare.
std::vector<Option> sampling_options();

/// One way to open a back end, such as one provider of libfabric.
struct BackendChoice {
  std::string name;  ///< As rows carry it: "ofi:shm".
  /// It runs threads of its own, so nothing else is open while it is measured.
  bool isolated = false;
  std::vector<std::string> warnings{};
  std::function<Limits(Needs)> limits{};
  /// Collective.
  std::function<std::unique_ptr<Backend>(Job&, Needs)> open{};
};

struct BackendFamily {
  std::string name;
  std::vector<Option> options{};
  /// What `variant` ("shm" of "ofi:shm", or empty) may mean on this rank, best first. Throws
  /// `UsageError` if nothing.
  std::function<std::vector<BackendChoice>(const std::string& variant, const Options&,
                                           const Placement&)>
      choices{};
  std::function<std::string()> version{};
  /// Lines for `wirelap info`.
  std::function<std::vector<std::string>()> survey{};
};

/// A way to start ranks and to find each other, such as MPI's.
struct Launcher {
  std::string family;  ///< The back end that works only in a job that was started this way.
  /// Whether the program has joined a job by itself, as with its own MPI_Init.
  std::function<bool()> started{};
  /// Joins the job that this process was started in.
  std::function<std::unique_ptr<Control>()> join{};
  /// The words that precede a program to start `ranks` of it on this host. It may set variables.
  std::function<std::vector<std::string>(int ranks, bool oversubscribed)> command{};
};

using KernelFactory = std::function<std::unique_ptr<Kernel>(Backend&, const Case&)>;

/// Builds `K` from the open back end, the case and `arguments`.
template <Transport T, class K, class... Arguments>
KernelFactory kernel_factory(Arguments... arguments) {
  return [=](Backend& backend, const Case& planned) -> std::unique_ptr<Kernel> {
    return std::make_unique<K>(static_cast<BackendOf<T>&>(backend), planned, arguments...);
  };
}

/// Everything that a program can measure. Nothing registers itself: `main` adds what it wants.
class Registry {
 public:
  void add(Test test);
  void add(BackendFamily family);
  void set_launcher(Launcher launcher) { launcher_ = std::move(launcher); }

  template <Transport T, class K, class... Arguments>
  void add_kernel(const std::string& test, const std::string& op, const std::string& variant = "",
                  Arguments... arguments) {
    add_kernel(T::family, test, op, variant, kernel_factory<T, K>(arguments...));
  }
  void add_kernel(std::string_view family, const std::string& test, const std::string& op,
                  const std::string& variant, KernelFactory factory);

  [[nodiscard]] const std::vector<Test>& tests() const { return tests_; }
  [[nodiscard]] const std::vector<BackendFamily>& families() const { return families_; }
  [[nodiscard]] const std::optional<Launcher>& launcher() const { return launcher_; }

  /// Null where there is none.
  [[nodiscard]] const Test* find_test(std::string_view name) const;
  [[nodiscard]] Test* find_test(std::string_view name);
  [[nodiscard]] const KernelFactory* find_kernel(const Case& planned) const;
  /// Of any variant.
  [[nodiscard]] bool has_kernel(const std::string& family, const std::string& test,
                                const std::string& op) const;

 private:
  using KernelName = std::tuple<std::string, std::string, std::string, std::string>;

  std::vector<Test> tests_;
  std::vector<BackendFamily> families_;
  std::optional<Launcher> launcher_;
  std::map<KernelName, KernelFactory> kernels_;
};

}  // namespace wirelap
