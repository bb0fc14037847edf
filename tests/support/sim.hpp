#pragma once

// The transport over the simulated network, and functions that run whole jobs on it.

#include <wirelap/plan/registry.hpp>

#include "support/fabric.hpp"
#include "support/measure.hpp"

namespace wirelap::sim {

class Transport {
 public:
  static constexpr std::string_view family = "sim";
  static constexpr bool preposts_receives = true;
  static constexpr bool test_makes_progress = false;
  static constexpr bool may_order_sends = true;

  struct Request {
    std::size_t pending = 0;
  };
  struct Batch : Request {
    Batch(Transport& /*transport*/, std::size_t /*capacity*/) {}
  };

  Transport(Job& job, Fabric& fabric) : job_(job), fabric_(fabric) {}

  [[nodiscard]] const Limits& limits() const { return fabric_.model().limits; }
  static int tag_spaces() { return 4; }
  static Fields describe() { return {}; }
  static std::unique_ptr<Memory> allocate(std::size_t bytes);
  std::unique_ptr<Region> expose(std::size_t bytes);
  void abandon() { abandoned = true; }

  void post(const op::Send& op, Request& record) { fabric_.send(op, record.pending); }
  void post(const op::Receive& op, Request& record) { fabric_.receive(op, record.pending); }
  void post(const op::Exchange& op, Request& record) {
    post(op.receive, record);
    post(op.send, record);
  }
  void post(const op::Put& op, Request& record) {
    fabric_.copy(op.peer, reach(op.target, op.peer, op.source.size), op.source, record.pending);
  }
  void post(const op::Get& op, Request& record) {
    fabric_.copy(op.peer, op.destination, reach(op.source, op.peer, op.destination.size),
                 record.pending);
  }
  void post(const op::Flush& op, Request& record) { fabric_.copy(op.peer, {}, {}, record.pending); }

  void post(const op::Atomic& op, Request& record);

  template <class Op>
    requires std::same_as<Op, op::Send> || std::same_as<Op, op::Receive> ||
             std::same_as<Op, op::Exchange>
  op::Start prepare(const Op& op) {
    const auto stored = std::make_shared<Stored>();
    stored->post = [this, op](Request& record) { post(op, record); };
    return {stored};
  }
  op::Start prepare(const op::PartitionedSend& op) { return prepare(op.message); }
  op::Start prepare(const op::PartitionedReceive& op) { return prepare(op.message); }
  static void post(const op::Start& op, Request& record) {
    static_cast<Stored&>(*op.prepared).post(record);
  }

  static bool test(const Request& record) { return record.pending == 0; }
  static void finish(Request& /*record*/) {}
  bool progress() { return fabric_.progress(); }
  [[nodiscard]] Duration now() const { return fabric_.now(); }
  void compute(Duration time) { fabric_.compute(time); }

  bool abandoned = false;

 private:
  struct Stored final : Prepared {
    std::function<void(Request&)> post;
  };

  Buffer reach(Remote remote, int peer, std::size_t bytes);

  Job& job_;
  Fabric& fabric_;
  int regions_made_ = 0;
};

using Net = Network<Transport>;

/// Runs `body` as each rank of a job on `fabric`.
void run_job(Fabric& fabric, const std::function<void(Job&)>& body);

/// Runs `body` as each rank of a job on a new fabric, and passes it the open back end.
void run(int ranks, const Model& model, const std::function<void(BackendOf<Transport>&)>& body);

/// Every standard test, on the back end "sim".
Registry registry_on(Fabric& fabric);

/// Rank 0's rows of `wirelap run TEST OPTIONS`.
std::vector<Row> measure(int ranks, const Model& model, const std::string& test,
                         const Settings::Text& options);

/// The sentences that `test` would print under `rows`.
std::vector<std::string> findings(const std::string& test, const std::vector<Row>& rows);

}  // namespace wirelap::sim
