#pragma once

#include <concepts>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>
#include <wirelap/measure/case_kernel.hpp>
#include <wirelap/plan/backend_family.hpp>
#include <wirelap/plan/common_axes.hpp>
#include <wirelap/plan/test.hpp>

namespace wirelap {

using CaseKernelFactory = std::function<std::unique_ptr<CaseKernel>(Backend&, const Case&)>;

/// Everything that a program can measure. Nothing registers itself: `main` adds what it wants.
class Registry {
 public:
  void add(Test test);
  void add(BackendFamily family);
  void set_launcher(Launcher launcher) { launcher_ = std::move(launcher); }

  /// `K(backend, planned, arguments...)` runs the cases of `test` and `op` on the transport `T`.
  /// Where there are several kernels for them, `Case::variant` chooses.
  template <Transport T, std::derived_from<CaseKernel> K, class... Arguments>
  void add_kernel(const std::string& test, const std::string& op, const std::string& variant = "",
                  Arguments... arguments) {
    add_kernel(T::family, test, op, variant, [=](Backend& backend, const Case& planned) {
      return std::make_unique<K>(static_cast<BackendOf<T>&>(backend), planned, arguments...);
    });
  }
  void add_kernel(std::string_view family, const std::string& test, const std::string& op,
                  const std::string& variant, const CaseKernelFactory& factory);

  [[nodiscard]] const std::vector<Test>& tests() const { return tests_; }
  [[nodiscard]] const std::vector<BackendFamily>& families() const { return families_; }
  [[nodiscard]] const std::optional<Launcher>& launcher() const { return launcher_; }

  // Each `find_` function returns null if there is no match.
  [[nodiscard]] const Test* find_test(std::string_view name) const;
  [[nodiscard]] Test* find_test(std::string_view name);
  [[nodiscard]] const CaseKernelFactory* find_kernel(const Case& planned) const;

  /// The variants that have a kernel for the key's back end, test and operation.
  [[nodiscard]] std::vector<std::string> variants(const CaseKey& key) const;

 private:
  /// Family, test, operation and variant.
  using KernelName = std::tuple<std::string, std::string, std::string, std::string>;
  std::vector<Test> tests_;
  std::vector<BackendFamily> families_;
  std::optional<Launcher> launcher_;
  std::map<KernelName, CaseKernelFactory> kernels_;
};

}  // namespace wirelap
