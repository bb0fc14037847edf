#include "support/fabric.hpp"

#include <algorithm>
#include <cmath>
#include <wirelap/error.hpp>

namespace wirelap::sim {
namespace {

Duration scaled(Duration time, double factor) {
  return Duration(std::llround(static_cast<double>(time.count()) * factor));
}

}  // namespace

Fabric::Fabric(int ranks, Model model)
    : control_bytes(static_cast<std::size_t>(ranks)),
      control_messages(control_bytes),
      model_(std::move(model)),
      ports_(control_bytes.size()),
      random_(model_.seed) {}

bool Fabric::chance(double probability) {
  return probability > 0 && std::bernoulli_distribution(probability)(random_);
}

void Fabric::transfer(int peer, Buffer data,
                      const std::function<void(std::vector<std::byte>)>& arrive) {
  if (peer < 0 || peer >= ranks()) throw Error("there is no rank " + std::to_string(peer));
  if (data.size > model_.limits.message) throw Error("the message is too large");
  const int from = scheduler_.current();
  if (model_.on_post) model_.on_post(from, data);
  const auto start = [=, this] {
    std::vector<std::byte> bytes(data.data, data.data + data.size);
    if (model_.tamper) model_.tamper(from, peer, bytes);
    if (model_.overhead > 0ns) scheduler_.sleep(model_.overhead);
    const double slowness = model_.slowness ? model_.slowness(from, peer) : 1;
    const Duration wire = model_.bytes_per_ns == 0
                              ? 0ns
                              : scaled(Duration(data.size), slowness / model_.bytes_per_ns);
    const Duration clear = wire + std::max({scheduler_.now(), port(from).sends_until,
                                            port(peer).receives_until, backbone_until_});
    port(from).sends_until = port(peer).receives_until = clear + model_.gap;
    if (model_.one_backbone) backbone_until_ = clear;
    const Duration latency = scaled(model_.latency, slowness) + model_.overhead +
                             (model_.delay ? model_.delay(data.size) : 0ns);
    scheduler_.at(clear + latency, [arrive, bytes = std::move(bytes)] { arrive(bytes); });
    if (model_.progress == Progress::takes_the_core) port(from).busy_until = clear + latency;
    scheduler_.sleep(scaled(wire + latency, 1 - model_.overlap));
  };
  own().fruitless = 0;
  if (model_.progress == Progress::when_polled || !own().waiting.empty() ||
      chance(model_.retries)) {
    own().waiting.emplace_back(start);
  } else {
    start();
  }
}

void Fabric::send(const op::Send& op, std::size_t& pending) {
  ++pending;
  const int from = scheduler_.current();
  const bool is_eager = op.data.size <= model_.eager_limit;
  const bool waits = model_.eager_limit ? !is_eager : !model_.buffers;
  const std::function<void()> complete_send = completion_of_send(&pending);
  transfer(op.peer, op.data, [=, this](auto data) {
    if (!is_eager && !waits) complete_send();
    port(op.peer).arrived.push_back(
        {from, op.tag, std::move(data), waits ? complete_send : nullptr});
    match(op.peer);
    if (port(op.peer).arrived.size() > model_.most_unmatched)
      throw Error("too many messages are unmatched");
  });
  if (is_eager) complete_send();
}

std::function<void()> Fabric::completion_of_send(std::size_t* pending) {
  const int rank = scheduler_.current();
  if (!model_.orders_sends) return [=, this] { complete(rank, pending); };
  std::deque<Sent>& queue = port(rank).unreported;
  return [this, rank, &queue, &sent = queue.emplace_back(pending)] {
    sent.is_complete = true;
    for (; !queue.empty() && queue.front().is_complete; queue.pop_front())
      complete(rank, queue.front().pending);
  };
}

void Fabric::receive(const op::Receive& op, std::size_t& pending) {
  ++pending;
  own().fruitless = 0;
  own().posted.push_back({op, &pending});
  match(scheduler_.current());
}

void Fabric::copy(int peer, Buffer to, Buffer from, std::size_t& pending) {
  deliver(peer, from, pending, [to](Buffer data) { std::ranges::copy(data.as(), to.data); });
}

void Fabric::deliver(int peer, Buffer data, std::size_t& pending,
                     const std::function<void(Buffer)>& land) {
  ++pending;
  transfer(peer, data, [this, land, rank = scheduler_.current(), counter = &pending](auto bytes) {
    land({bytes.data(), bytes.size()});
    complete(rank, counter);
  });
}

// Each call follows one new message or one new receive, so there is at most one match.
void Fabric::match(int rank) {
  Port& here = port(rank);
  for (auto posted = here.posted.begin(); posted != here.posted.end(); ++posted) {
    const op::Receive& op = posted->op;
    const auto message = std::ranges::find_if(
        here.arrived, [&](const Arrived& m) { return m.from == op.peer && m.tag == op.tag; });
    if (message == here.arrived.end()) continue;
    if (message->data.size() > op.data.size ||
        (message->data.size() < op.data.size && !op.may_be_shorter)) {
      throw Error("a message does not fit its receive");
    }
    std::ranges::copy(message->data, op.data.data);
    complete(rank, posted->pending);
    if (message->complete_send) message->complete_send();
    here.arrived.erase(message);
    here.posted.erase(posted);
    return;
  }
}

void Fabric::complete(int rank, std::size_t* pending) {
  const auto report = [=, this] {
    port(rank).completed.push_back(pending);
    scheduler_.wake(rank);
  };
  if (!model_.reorders) return report();
  scheduler_.at(
      scheduler_.now() + scaled(model_.latency, std::uniform_real_distribution(0.0, 5.0)(random_)),
      report);
}

bool Fabric::progress() {
  if (model_.poll_cost > 0ns) scheduler_.sleep(model_.poll_cost);
  Port& here = own();
  if (here.completed.empty() && here.waiting.empty() && ++here.fruitless > 1) {
    scheduler_.sleep_until_woken();
    here.fruitless = 0;
  }
  while (!here.waiting.empty() && !chance(model_.retries)) {
    const auto start = std::move(here.waiting.front());
    here.waiting.pop_front();
    start();
  }
  if (here.completed.empty()) return false;
  for (std::size_t* pending : std::exchange(here.completed, {})) --*pending;
  here.fruitless = 0;
  return true;
}

void Fabric::compute(Duration time) {
  own().fruitless = 0;
  const Duration due = now() + time;
  const double rate = 1 + host_of(scheduler_.current()) * model_.clock_drift;
  scheduler_.sleep(std::max(own().busy_until - scheduler_.now(), 0ns) +
                   std::chrono::floor<Duration>(time / rate) +
                   (model_.stall ? model_.stall(scheduler_.current()) : 0ns));
  while (now() < due) scheduler_.sleep(1ns);
}

Duration Fabric::now() const {
  const int host = host_of(scheduler_.current());
  return scheduler_.now() + host * model_.clock_skew +
         std::chrono::floor<Duration>(scheduler_.now() * (host * model_.clock_drift));
}

void Fabric::send_control(int to, const std::string& bytes) {
  const int from = scheduler_.current();
  own().fruitless = 0;
  for (const int rank : {from, to}) {
    control_bytes[static_cast<std::size_t>(rank)] += bytes.size();
    ++control_messages[static_cast<std::size_t>(rank)];
  }
  // Control messages are slower than data, so that ranks leave the control plane out of step.
  scheduler_.at(scheduler_.now() + 3 * model_.latency, [=, this] {
    port(to).control[from].push_back(bytes);
    scheduler_.wake(to);
  });
}

std::optional<std::string> Fabric::take_control(int from) {
  std::deque<std::string>& queue = own().control[from];
  if (queue.empty()) return std::nullopt;
  own().fruitless = 0;
  std::string bytes = std::move(queue.front());
  queue.pop_front();
  return bytes;
}

}  // namespace wirelap::sim
