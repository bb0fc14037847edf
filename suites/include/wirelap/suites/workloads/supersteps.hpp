#pragma once

// Supersteps that each carry out one h-relation.

#include <optional>
#include <wirelap/suites/bsp.hpp>
#include <wirelap/suites/patterns/rig.hpp>
#include <wirelap/suites/patterns/stopwatch.hpp>

namespace wirelap::detail {

class SuperstepRig : public Kernel {
 public:
  void fill(std::uint64_t pass, bool to_check) override;
  std::optional<std::string> check() override;
  void report(const Lanes& slowest, const Lanes& mean, Row& row) const override;

 protected:
  static constexpr std::size_t staging_bytes = std::size_t{128} * 1024;

  SuperstepRig(Backend& backend, const Case& planned);

  void register_areas(bsp::Superstep& process);
  /// The calls before a sync, and those after it.
  void issue(bsp::Superstep& process);
  void collect(bsp::Superstep& process);

  Backend& backend_;
  CaseKey key_;

 private:
  /// What goes to, or comes from, the rank `shift` places on. It lies at the same offset there.
  struct Share {
    int shift;
    std::size_t offset;
    std::size_t bytes;
  };
  enum class Call : unsigned char { put, get, send };

  void expect(Expectation& expected);

  Call call_;
  int rank_;
  bool word_by_word_;
  std::vector<Share> shares_;
  std::vector<std::byte> out_;
  std::vector<std::byte> in_;
  Payload payload_;
};

template <Transport T>
class Supersteps final : public OnNetwork<T, SuperstepRig> {
  using Base = OnNetwork<T, SuperstepRig>;
  using Base::net_;

 public:
  Supersteps(BackendOf<T>& backend, const Case& planned) : Base(backend, planned) {}

  void allocate() override { staging_ = this->backend_.workspace(Base::staging_bytes); }

  Timing run(std::size_t iterations, std::span<double> /*laps*/) override {
    adopt_mode(net_, this->key_);
    if (!process_) {
      process_ = std::make_unique<bsp::Process<Network<T>>>(
          net_, staging_->buffer().first(Base::staging_bytes));
      this->register_areas(*process_);
      net_.run(process_->sync());
    }
    line_up(net_);
    Timing timing;
    net_.run(supersteps(iterations, timing));
    return timing;
  }

 private:
  Task supersteps(std::size_t count, Timing& timing) {
    const Stopwatch watch(net_);
    for (std::size_t step = 0; step < count; ++step) {
      this->issue(*process_);
      co_await process_->sync();
      this->collect(*process_);
    }
    timing = watch.stop(count);
  }

  std::shared_ptr<Memory> staging_;
  std::unique_ptr<bsp::Process<Network<T>>> process_;
};

}  // namespace wirelap::detail
