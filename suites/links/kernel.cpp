// What links adds to the kernels of latency and flood: the round's pairs, a window that suits the
// links' speed, and a core for each end of a trial.

#include <algorithm>
#include <cmath>

#include "job/host.hpp"
#include "test.hpp"

namespace wirelap::detail::links_test {
namespace {

// The probe is a short flood that tells a link's speed roughly. Its messages are small, since a
// single one of 1M takes 88 ms at 100 Mbit/s.
constexpr std::uint64_t largest_probe_message = std::uint64_t{64} << 10;
constexpr std::uint64_t probe_bytes = 4 * largest_probe_message;
constexpr int most_probes = 4;

struct Pace {
  std::uint64_t window = 0;
  std::optional<Duration> long_step{};
};

class LinkKernel final : public CaseKernel {
 public:
  LinkKernel(CaseKernelFactory kernels, Backend& backend, Case planned)
      : kernels_(std::move(kernels)), backend_(backend), planned_(std::move(planned)) {
    const Job& job = backend.job();
    const axes::Pairs pairs = pairs_of(planned_.key, job.placement());
    axes::pairs.pass_to(planned_, pairs);
    kernel_ = kernels_(backend, planned_);
    // The scheduler can keep both ends on one core for seconds, which halves a sound link's speed.
    if (!link_alone.find(planned_.key) || !job.placement().oversubscribed) return;
    if (job.rank() == pairs.list.front().origin) core_ = CoreChoice::first;
    if (job.rank() == pairs.list.front().target) core_ = CoreChoice::last;
  }

  bool fit_step(std::any& fitting) override {
    if (planned_.key.op != "bandwidth" || planned_.iterations) return false;
    if (!fitting.has_value()) fitting = probe();
    const auto pace = std::any_cast<Pace>(fitting);
    long_step_ = pace.long_step;
    if (pace.window < kernel_->traits().step) {
      axes::window.pass_to(planned_, pace.window);
      kernel_.reset();
      kernel_ = kernels_(backend_, planned_);
      kernel_->allocate();
    }
    return true;
  }

  [[nodiscard]] CaseTraits traits() const override {
    CaseTraits own = kernel_->traits();
    own.long_step = long_step_;
    return own;
  }

  Reading run(std::size_t iterations, std::span<double> laps) override {
    std::optional<TemporaryBinding> binding;
    if (core_) binding.emplace(*core_);
    return kernel_->run(iterations, laps);
  }

  void allocate() override { kernel_->allocate(); }
  void fill(std::uint64_t seed, bool to_check) override { kernel_->fill(seed, to_check); }
  std::size_t fill_for_batches(std::uint64_t seed, std::size_t iterations) override {
    return kernel_->fill_for_batches(seed, iterations);
  }
  std::optional<std::string> check() override { return kernel_->check(); }
  void end_checks() override { kernel_->end_checks(); }
  void calibrate(std::any& calibration) override { kernel_->calibrate(calibration); }

 private:
  /// The window keeps the fastest link busy for a third of `--time`. Going by the slowest would
  /// leave sound links short of their speed.
  [[nodiscard]] Pace probe() const {
    const std::uint64_t bytes = std::max<std::uint64_t>(planned_.key.bytes.value_or(0), 1);
    const std::uint64_t most = kernel_->traits().step;
    const std::uint64_t each = std::min(bytes, largest_probe_message);
    const std::uint64_t count = std::min((probe_bytes + each - 1) / each, most * bytes / each);
    Case small = planned_;
    small.key.bytes = each;
    axes::window.pass_to(small, std::min<std::uint64_t>(count, 64));
    const std::unique_ptr<CaseKernel> flood = kernels_(backend_, small);
    flood->allocate();
    flood->fill(0, false);
    Job& job = backend_.job();
    job.barrier();
    flood->run(1, {});  // The library may connect now.
    job.barrier();

    const double time = seconds(axes::time.of(planned_));
    const double scale = static_cast<double>(bytes) / static_cast<double>(each);
    double fastest = HUGE_VAL;  // Seconds for a message of `bytes`.
    double slowest = HUGE_VAL;
    Pace pace{most};
    double spent = 0;
    // A stall can make a fast link look slow, so that needs a second look, or several short ones.
    for (int tries = 0; tries < most_probes && (tries < 2 || spent < time / 3); ++tries) {
      const double own = flood->run(count, {}).time;
      std::array ends{own == Reading::not_timed ? -HUGE_VAL : -own, own};
      job.reduce(ends, Reduction::max);
      fastest = std::min(fastest, -ends[0] * scale);
      slowest = std::min(slowest, ends[1] * scale);
      spent += ends[1] * static_cast<double>(count);
      const double window =
          std::clamp(std::ceil(time / 3 / fastest), 1.0, static_cast<double>(most));
      if (window * slowest < time / 3) return {most};
      pace = {static_cast<std::uint64_t>(window),
              std::chrono::round<Duration>(std::chrono::duration<double>(window * slowest))};
    }
    return pace;
  }

  CaseKernelFactory kernels_;
  Backend& backend_;
  Case planned_;
  std::unique_ptr<CaseKernel> kernel_;
  std::optional<CoreChoice> core_;
  std::optional<Duration> long_step_;
};

}  // namespace

CaseKernelFactory on_links(CaseKernelFactory kernels) {
  return [kernels = std::move(kernels)](Backend& backend, const Case& planned) {
    return std::make_unique<LinkKernel>(kernels, backend, planned);
  };
}

}  // namespace wirelap::detail::links_test
