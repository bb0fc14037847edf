#include "job/host.hpp"
#include "test.hpp"

namespace wirelap::detail::links_test {
namespace {

class OnCore final : public CaseKernel {
 public:
  OnCore(std::unique_ptr<CaseKernel> kernel, CoreChoice core)
      : kernel_(std::move(kernel)), core_(core) {}

  void allocate() override { kernel_->allocate(); }
  [[nodiscard]] CaseTraits traits() const override { return kernel_->traits(); }
  void fill(std::uint64_t seed, bool to_check) override { kernel_->fill(seed, to_check); }
  std::size_t fill_for_batches(std::uint64_t seed, std::size_t iterations) override {
    return kernel_->fill_for_batches(seed, iterations);
  }
  std::optional<std::string> check() override { return kernel_->check(); }
  void end_checks() override { kernel_->end_checks(); }
  void calibrate(std::any& calibration) override { kernel_->calibrate(calibration); }

  Reading run(std::size_t iterations, std::span<double> laps) override {
    const TemporaryBinding binding(core_);
    return kernel_->run(iterations, laps);
  }

 private:
  std::unique_ptr<CaseKernel> kernel_;
  CoreChoice core_;
};

}  // namespace

std::unique_ptr<CaseKernel> with_ends_apart(std::unique_ptr<CaseKernel> kernel, const Job& job,
                                            const axes::Pairs& link) {
  const auto [origin, target] = link.list.front();
  if (job.rank() != origin && job.rank() != target) return kernel;
  return std::make_unique<OnCore>(std::move(kernel),
                                  job.rank() == origin ? CoreChoice::first : CoreChoice::last);
}

}  // namespace wirelap::detail::links_test
