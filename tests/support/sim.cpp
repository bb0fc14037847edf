#include "support/sim.hpp"

#include <cstring>
#include <new>
#include <wirelap/suites/standard.hpp>

#include "job/tree_control.hpp"

namespace wirelap::sim {
namespace {

/// The transport's memory. It comes from the heap, so that AddressSanitizer sees an overrun.
class Heap final : public Region {
 public:
  Heap(std::size_t bytes, int own_number) : number(own_number) {
    buffer_ = {static_cast<std::byte*>(::operator new(bytes + 1, page)), bytes};
    std::memset(buffer_.data, 0, bytes);
  }
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap() override { ::operator delete(buffer_.data, page); }
  void synchronize() override {}
  int number;

 private:
  static constexpr std::align_val_t page{4096};
};

class SimControl final : public TreeControl {
 public:
  SimControl(Fabric& fabric, int rank) : fabric_(fabric), rank_(rank) {}

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return fabric_.ranks(); }
  [[nodiscard]] Duration now() const override { return fabric_.now(); }
  void announce_progress() override {}
  bool heard_progress() override { return false; }

 private:
  void send(int to, const std::string& bytes) override { fabric_.send_control(to, bytes); }
  std::string receive(int from) override {
    for (;; fabric_.progress()) {
      if (auto bytes = fabric_.take_control(from)) return std::move(*bytes);
    }
  }

  Fabric& fabric_;
  int rank_;
};

}  // namespace

std::unique_ptr<Memory> Transport::allocate(std::size_t bytes) {
  return std::make_unique<Heap>(bytes, -1);
}

std::unique_ptr<Region> Transport::expose(std::size_t bytes) {
  auto region = std::make_unique<Heap>(bytes, regions_made_++);
  std::vector<Buffer>& parts = fabric_.regions[region->number];
  parts.resize(static_cast<std::size_t>(job_.size()));
  parts[static_cast<std::size_t>(job_.rank())] = region->buffer();
  job_.barrier();
  return region;
}

Buffer Transport::reach(Remote remote, int peer, std::size_t bytes) {
  const int number = static_cast<const Heap*>(remote.region)->number;
  const Buffer part = fabric_.regions.at(number).at(static_cast<std::size_t>(peer));
  if (remote.offset + bytes > part.size) throw Error("a one-sided operation is out of bounds");
  return part.slice(remote.offset, bytes);
}

void Transport::post(const op::Atomic& op, Request& record) {
  const Buffer target = reach(op.target, op.peer, op.operand.size);
  fabric_.deliver(op.peer, op.operand, record.pending, [op, target](Buffer operand) {
    if (op.kind != op::Atomic::Kind::accumulate) copy_memory(op.fetched, target);
    if (op.kind != op::Atomic::Kind::compare_swap) {
      detail::combine(target, target, operand, op.type, ReduceOp::sum);
    } else if (std::ranges::equal(target.as(), op.comparand.as())) {
      copy_memory(target, operand);
    }
  });
}

void run_job(Fabric& fabric, const std::function<void(Job&)>& body) {
  fabric.scheduler().run(fabric.ranks(), [&](int rank) {
    SimControl control(fabric, rank);
    const std::string host = "host" + std::to_string(fabric.host_of(rank));
    const int core = fabric.model().one_core ? 0 : rank;
    Job job(control, {host, host, {core}, {core}, fabric.model().memory, fabric.model().last_cache},
            {.resolution = 1e-9, .cost = 0});
    body(job);
  });
}

void run(int ranks, const Model& model, const std::function<void(BackendOf<Transport>&)>& body) {
  Fabric fabric(ranks, model);
  run_job(fabric, [&](Job& job) {
    BackendOf<Transport> backend(job, fabric);
    body(backend);
    job.barrier();
  });
}

Registry registry_on(Fabric& fabric) {
  BackendChoice only{.name = "sim", .open = [&fabric](Job& job, Needs) {
                       return std::make_unique<BackendOf<Transport>>(job, fabric);
                     }};
  for (int rank = 0; fabric.model().nic_of && rank < fabric.ranks(); ++rank)
    only.nics.push_back({fabric.model().nic_of(rank)});
  Registry registry;
  registry.add(BackendFamily{.name = "sim", .find = [=](auto&&...) { return std::vector{only}; }});
  add_standard_suites<Transport>(registry);
  return registry;
}

std::vector<Row> measure(int ranks, const Model& model, const std::string& test,
                         const Settings::Text& options) {
  Fabric fabric(ranks, model);
  const Registry registry = registry_on(fabric);
  std::vector<Row> rows;
  run_job(fabric, [&](Job& job) {
    std::vector<Row> own = test::measure(registry, job, test, options);
    if (job.rank() == 0) rows = std::move(own);
  });
  return rows;
}

std::vector<std::string> findings(const std::string& test, const std::vector<Row>& rows) {
  std::vector<const Row*> pointers;
  for (const Row& row : rows) pointers.push_back(&row);
  return test::standard_tests().find_test(test)->view.findings(pointers);
}

}  // namespace wirelap::sim
