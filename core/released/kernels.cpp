// A `Kernel` as a `CaseKernel`, and the other way round.

#include <algorithm>

#include "adapters.hpp"

namespace wirelap {
namespace {

constexpr std::array<const char*, Timing::lane_count> lane_names{"time",   "lane 1", "lane 2",
                                                                 "lane 3", "lane 4", "lane 5"};

Lanes lanes_of(const Samples& samples) {
  Lanes lanes;
  std::ranges::transform(lane_names, lanes.begin(),
                         [&](auto name) -> std::vector<double> { return samples.at(name); });
  return lanes;
}

/// A `Kernel` reports from its own members, and keeps its calibration there. So it has one pass.
class FromReleased final : public CaseKernel {
 public:
  explicit FromReleased(std::unique_ptr<Kernel> kernel) : kernel_(std::move(kernel)) {}

  void allocate() override { kernel_->allocate(); }
  [[nodiscard]] CaseTraits traits() const override {
    const Kernel::Traits& own = kernel_->traits();
    const std::weak_ptr<const Kernel> weak = kernel_;
    const auto alive = [weak] { return std::shared_ptr<const Kernel>(weak); };
    return {
        .step = own.step,
        .iterations = own.iterations,
        .checks = own.passes,
        .arrives_late = own.arrives_late,
        .peer = own.peer,
        .series = {lane_names.begin() + 1, lane_names.end()},
        .resolved = own.resolved,
        .warnings = own.warnings,
        .rank_metrics = [=](auto& samples) { return alive()->report_rank(lanes_of(samples)); },
        .row_metrics = [=](auto& slowest, auto& mean,
                           Row& row) { alive()->report(lanes_of(slowest), lanes_of(mean), row); },
        .one_pass = true};
  }
  void fill(std::uint64_t seed, bool to_check) override { kernel_->fill(seed, to_check); }
  std::optional<std::string> check() override { return kernel_->check(); }
  void end_checks() override { kernel_->end_checks(); }

  void calibrate(std::any& calibration) override {
    const auto* twin = std::any_cast<std::weak_ptr<Kernel>>(&calibration);
    kernel_->calibrate(twin != nullptr ? twin->lock().get() : nullptr);
    if (twin == nullptr) calibration = std::weak_ptr(kernel_);
  }

  Reading run(std::size_t iterations, std::span<double> laps) override {
    const Timing timing = kernel_->run(iterations, laps);
    Reading reading;
    reading.elapsed = timing.elapsed;
    reading.time = timing.lanes[0];
    for (std::size_t lane = 1; lane < lane_names.size(); ++lane)
      reading.set(lane_names[lane], timing.lanes[lane]);
    return reading;
  }

 private:
  std::shared_ptr<Kernel> kernel_;
};

/// Its series take the lanes after the first, in order.
class AsReleased final : public Kernel {
 public:
  explicit AsReleased(std::unique_ptr<CaseKernel> kernel) : kernel_(std::move(kernel)) {
    refresh_traits();
    if (own_.series.size() >= Timing::lane_count)
      throw Error("this kernel has more series than a Timing has lanes; use find_case_kernel");
  }

  void allocate() override {
    kernel_->allocate();
    refresh_traits();
  }
  void fill(std::uint64_t pass, bool to_check) override { kernel_->fill(pass, to_check); }
  std::optional<std::string> check() override { return kernel_->check(); }
  void end_checks() override { kernel_->end_checks(); }

  void calibrate(const Kernel* like) override {
    if (const auto* twin = dynamic_cast<const AsReleased*>(like)) calibration_ = twin->calibration_;
    kernel_->calibrate(calibration_);
    refresh_traits();
  }

  Timing run(std::size_t iterations, std::span<double> laps) override {
    const Reading reading = kernel_->run(iterations, laps);
    Timing timing{.elapsed = reading.elapsed};
    timing.lanes[0] = reading.time;
    for (const auto& [name, value] : reading.others()) {
      const auto place = std::ranges::find(own_.series, name) - own_.series.begin();
      timing.lanes.at(static_cast<std::size_t>(1 + place)) = value;
    }
    return timing;
  }

  void report(const Lanes& slowest, const Lanes& mean, Row& row) const override {
    if (own_.row_metrics) own_.row_metrics(samples_of(slowest), samples_of(mean), row);
  }
  [[nodiscard]] Metrics report_rank(const Lanes& own) const override {
    return own_.rank_metrics(samples_of(own));
  }

 private:
  void refresh_traits() {
    own_ = kernel_->traits();
    traits_ = {own_.step, own_.iterations, own_.checks,  own_.arrives_late,
               own_.peer, own_.resolved,   own_.warnings};
  }
  [[nodiscard]] Samples samples_of(const Lanes& lanes) const {
    Samples samples{{"time", Series(lanes[0])}};
    for (std::size_t lane = 1; const std::string& name : own_.series)
      samples[name] = Series(lanes[lane++]);
    return samples;
  }

  std::unique_ptr<CaseKernel> kernel_;
  CaseTraits own_;
  std::any calibration_;
};

}  // namespace

KernelFactory released::as_released(CaseKernelFactory factory) {
  return [make = std::move(factory)](Backend& backend, const Case& planned) {
    return std::make_unique<AsReleased>(make(backend, planned));
  };
}

void Registry::add_kernel(std::string_view family, const std::string& test, const std::string& op,
                          const std::string& variant, KernelFactory factory) {
  const auto wrapped = [factory](Backend& backend, const Case& planned) {
    return std::make_unique<FromReleased>(factory(backend, planned));
  };
  kernels_[{std::string(family), test, op, variant}] = {wrapped, std::move(factory)};
}

const KernelFactory* Registry::find_kernel(const Case& planned) const {
  const Factories* found = find_factories(planned);
  return found != nullptr ? &found->released : nullptr;
}

bool Registry::has_kernel(const std::string& family, const std::string& test,
                          const std::string& op) const {
  return !variants({.test = test, .op = op, .backend = family}).empty();
}

}  // namespace wirelap
