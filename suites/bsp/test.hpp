#pragma once

// bsp: supersteps that each carry out one h-relation. docs/reference/tests/bsp.md has the
// definition.

#include <wirelap/suites/parts/stopwatch.hpp>
#include <wirelap/suites/parts/test_entry.hpp>

#include "relation.hpp"

namespace wirelap::detail::bsp_test {

CaseTraits traits_of(const Case& planned, const Relation& relation);

template <Transport T>
class Supersteps final : public CaseKernel {
 public:
  Supersteps(BackendOf<T>& backend, const Case& planned, Call call)
      : backend_(backend),
        net_(backend.net()),
        planned_(planned),
        relation_(planned, net_.rank(), call) {}

  void allocate() override { staging_ = backend_.workspace(staging_bytes); }
  [[nodiscard]] CaseTraits traits() const override { return traits_of(planned_, relation_); }
  void fill(std::uint64_t seed, bool /*to_check*/) override { relation_.fill(seed); }
  std::optional<std::string> check() override { return relation_.check(); }

  Reading run(std::size_t iterations, std::span<double> /*laps*/) override {
    adopt_mode(net_, planned_.key);
    if (!process_) {
      process_.emplace(net_, staging_->buffer().first(staging_bytes));
      relation_.register_areas(*process_);
      net_.run(process_->sync());
    }
    line_up(net_);
    Reading reading;
    net_.run(supersteps(iterations, reading));
    return reading;
  }

 private:
  static constexpr std::size_t staging_bytes = std::size_t{128} * 1024;

  Task supersteps(std::size_t count, Reading& reading) {
    const Stopwatch watch(net_);
    for (std::size_t step = 0; step < count; ++step) {
      relation_.issue(*process_);
      co_await process_->sync();
      relation_.collect(*process_);
    }
    reading = watch.stop(count);
  }

  Backend& backend_;
  Network<T>& net_;
  Case planned_;
  Relation relation_;
  std::shared_ptr<Memory> staging_;
  std::optional<bsp::Process<Network<T>>> process_;
};

/// Puts the rows in order of h, and adds the fits.
void add_fits(std::vector<Row>& rows);

struct Entry : TestEntry {
  static constexpr const char* name = "bsp";
  static Test test();

  template <Transport T>
  static void add_kernels(Registry& registry) {
    for (const auto& [op, call] :
         {std::pair{"put", Call::put}, {"get", Call::get}, {"send", Call::send}})
      registry.add_kernel<T, Supersteps<T>>(name, op, "", call);
  }
};

}  // namespace wirelap::detail::bsp_test
