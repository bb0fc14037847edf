#include "support/scale.hpp"

#include <malloc.h>

#include <algorithm>
#include <ctime>
#include <wirelap/session.hpp>

#include "files/write.hpp"
#include "plan/selection.hpp"
#include "reports/formats.hpp"

namespace wirelap::test {
namespace {

double heap_in_use() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

struct Meter final : Observer {
  Meter(Job& own_job, JobLoad& own_load) : job(own_job), load(own_load) {}

  void on_draft(std::span<const Row> rows) override { on_rows(rows); }
  void on_rows(std::span<const Row> /*rows*/) override {
    if (job.rank() != 0) return;
    if (load.set_up == 0) load.set_up = seconds(job.now());
    load.heap = std::max(load.heap, heap_in_use());
  }

  Job& job;
  JobLoad& load;
};

}  // namespace

JobLoad load_of(int ranks, const sim::Model& model, const std::string& test,
                Settings::Text options) {
  sim::Fabric fabric(ranks, model);
  const Registry registry = sim::registry_on(fabric);
  options.insert({{"mode", "blocking"}, {"samples", "1"}, {"iterations", "1"}});
  const RunSpec spec = make_spec(registry, {test}, briefly(options));
  JobLoad load;
  const double heap_before = heap_in_use();
  const std::clock_t start = std::clock();
  sim::run_job(fabric, [&](Job& job) {
    Session session(registry, job);
    Meter meter(job, load);
    Results results = session.run(session.plan(spec), meter);
    if (job.rank() != 0) return;
    load.results = std::move(results);
    load.whole_run = seconds(job.now());
  });
  load.processor_time = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / ranks;
  load.heap = (load.heap - heap_before) / ranks;
  load.control_bytes = static_cast<double>(std::ranges::max(fabric.control_bytes));
  load.control_messages = static_cast<double>(std::ranges::max(fabric.control_messages));
  load.file = static_cast<double>(write_json(load.results).size());
  return load;
}

JobLoad screening_load(int hosts) {
  // A message takes 4 ms, so that the traffic outweighs the control messages, as it does in
  // earnest.
  const sim::Model model{.bytes_per_ns = 0.001,
                         .slowness = [](int from, int) { return from % 100 == 99 ? 2.0 : 1.0; },
                         .ranks_per_host = 1};
  return load_of(hosts, model, "links", {{"op", "bandwidth"}, {"sizes", "4K"}, {"rounds", "3"}});
}

}  // namespace wirelap::test
