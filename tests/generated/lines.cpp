#include "generated/lines.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <wirelap/plan/common_axes.hpp>
#include <wirelap/text/units.hpp>

#include "base/words.hpp"
#include "plan/selection.hpp"

namespace wirelap::test {
namespace {

using Words = std::vector<std::string>;

/// The values to draw from, for the axes that are neither flags nor enumerations. An empty list
/// marks an axis that `Line` sets in another way, or leaves out.
const std::map<std::string, Words>& open_values() {
  static const std::map<std::string, Words> values{
      {"window", {"1", "2", "7", "64", "300", "1500", "5000", "all"}},
      {"dims", {"1", "2", "3", "4"}},
      {"partitions", {"1", "3", "8"}},
      {"groups", {"mod:2", "div:2", "div:3", "host", "rail", "first:2", "each:2:2"}},
      {"patterns", {"1", "3"}},
      {"rounds", {"1", "2"}},
      {"slower-than", {"1.01", "3"}},
      {"seed", {"0", "77"}},
      {"polls", {"0", "1", "17"}},
      {"work", {"0.5x", "2x", "3us"}},
      {"align", {"1", "8", "64", "4K", "1M"}},
      {"count", {"1", "7", "300", "1500"}},
      {"stride", {"5", "24", "100"}},
      {"block", {"1", "2", "5"}},
      {"load-size", {"0", "9", "4097", "65544"}},
      {"warmup", {"0", "1", "70"}},
      {"passes", {"1", "3", "20"}},
      {"precision", {"0.1%", "20%"}},
      {"time", {"1ms", "5ms"}},
      {"memory", {"host"}},
      {"allreduce", {"1", "8", "12", "40K"}},
      {"mpi-algorithm", {}},
      {"mpi-segment", {}},
      {"skew", {}},
      {"device", {}},
      {"duration", {}},
      {"iterations", {}},
      {"max-h", {}},
      {"pairs", {}},
      {"root", {}},
      {"samples", {}},
      {"sizes", {}}};
  return values;
}

class Line {
 public:
  Line(const Registry& registry, unsigned seed) : random_(seed) {
    // The patterns have the most operations and options, so they come up the most.
    std::vector<const Test*> tests;
    for (const Test& test : registry.tests()) {
      // A test that needs an input, or chooses its own counts, has tests of its own.
      if (!test.load && test.is_fixture)
        tests.insert(tests.end(), 1 + test.operations.size() / 6, &test);
    }
    test_ = pick(tests);
    operation_ = &test_->operations[below(test_->operations.size())];
    ranks_ = pick<std::size_t>({2, 2, 3, 4, 5});
    if (one_in(25)) ranks_ = 1;
    options_["ranks"] = std::to_string(ranks_);
    options_["op"] = operation_->name;
    options_["backend"] = pick<std::string>({"mpi", "mpi", "mpi", "mpi,ofi", "ofi:shm", "ofi:shm",
                                             "ofi:shm,ofi:tcp", "ofi:tcp", "ofi:net", "ofi:udp"});
    if (one_in(30)) options_["backend"] = "ofi:sockets";
#ifdef WIRELAP_HAS_UCX
    if (one_in(4)) options_["backend"] = pick<std::string>({"ucx", "ucx", "ucx:tcp", "mpi,ucx"});
#endif

    std::vector<AnyAxis> all = axes_of(*test_);
    all.insert(all.end(), {axes::mode, axes::wait});
    for (const AnyAxis& axis : all) {
      if (axis.kind != AxisKind::label) draw(axis);
    }
    if (option("start") == "clock" && one_in(2)) options_["skew"] = "20us";
    if (one_in(3)) force_algorithm();
    drop_contradictions();
    // On libfabric the options below give only skips, which need not come up often.
    if (!option("backend").starts_with("mpi") && !one_in(10)) {
      for (const char* name : {"persistent", "rma-sync", "rma-memory", "algorithm"})
        options_.erase(name);
    }
    choose_counts();
  }

  [[nodiscard]] std::string text() const {
    std::string line = test_->name;
    for (const auto& [name, value] : options_) line.append(" --").append(name).append("=" + value);
    return line;
  }

 private:
  // The standard distributions differ between libraries, and a seed must give one line everywhere.
  std::size_t below(std::size_t count) { return random_() % count; }
  bool one_in(std::size_t count) { return below(count) == 0; }
  template <class T>
  T pick(const std::vector<T>& values) {
    return values[below(values.size())];
  }
  [[nodiscard]] std::string option(const std::string& name) const {
    return options_.contains(name) ? options_.at(name) : "";
  }

  void draw(const AnyAxis& axis) {
    const Words values = open_values().contains(axis.name) ? open_values().at(axis.name)
                         : axis.placeholder.empty()        ? Words{"true"}
                                                           : split(axis.placeholder, '|');
    for (const std::string& value : values) axis.parse(value);
    const CaseKey key{.mode = Mode::nonblocking};
    if (axis.applies != nullptr && !axis.applies(key, *operation_)) return;
    if (axis.name == "sizes") return choose_size();
    if (axis.name == "max-h") options_[axis.name] = std::to_string(below(3));
    if (!one_in(3)) return;
    if (axis.name == "pairs" && ranks_ > 1) options_[axis.name] = some_pairs();
    if (axis.name == "root")
      options_[axis.name] = one_in(2) ? "rotate" : std::to_string(below(ranks_));
    if (!values.empty()) options_[axis.name] = pick(values);
  }

  /// Picks a size, mostly just beside one at which libraries change their protocol.
  void choose_size() {
    const auto edge =
        pick<std::size_t>({0, 0, 0, 64, 256, 1024, 4096, 4096, 8192, 16384, 32768, 65536, 262144});
    const auto beside = pick<std::size_t>({0, 1, 3, 8, 8, 8, 8, 16, 24, 24, 136, 1000});
    bytes_ = edge > beside && one_in(4) ? edge - beside : edge + beside;
    const bool takes_elements = operation_->needs.atomics || operation_->name == "psend" ||
                                operation_->name == "scan" ||
                                operation_->name.find("reduce") != std::string::npos;
    if (takes_elements && !one_in(10)) bytes_ -= bytes_ % 8;
    options_["sizes"] = std::to_string(bytes_);
  }

  void force_algorithm() {
    const Words with_choice{"allgather", "allreduce", "bcast", "reduce", "scan"};
    if (!option("backend").starts_with("mpi") ||
        std::ranges::count(with_choice, option("op")) == 0 ||
        std::ranges::count(test_->axes, "mpi-algorithm", &AnyAxis::name) == 0)
      return;
    options_["mpi-algorithm"] = pick<std::string>({"1", "2"});
    if (one_in(2)) options_["mpi-segment"] = "1000";
  }

  std::string some_pairs() {
    std::vector<std::size_t> order(ranks_);
    std::iota(order.begin(), order.end(), 0);
    for (std::size_t left = ranks_; left > 1; --left)
      std::swap(order[left - 1], order[below(left)]);
    Words pairs;
    for (std::size_t count = 1 + below(ranks_ / 2); count-- > 0;)
      pairs.push_back(std::to_string(order[2 * count]) + ":" +
                      std::to_string(order[2 * count + 1]));
    return join(pairs, ",");
  }

  /// Removes options whose combination is refused, as docs/reference/options.md lists.
  void drop_contradictions() {
    if (option("completion") == "local") options_.erase("rma-sync");
    if (option("root") == "rotate" || option("algorithm") == "portable")
      options_.erase("persistent");
    if (operation_->group == "collectives" && !options_.contains("root")) options_.erase("side");
  }

  /// Picks the counts. Iterations often exceed any queue's depth, but a line takes about a second.
  void choose_counts() {
    const bool is_pattern = test_->name == "latency" || test_->name == "flood";
    const std::string backend = option("backend");
    const std::size_t bytes = backend == "ofi:sockets" ? 200'000
                              : backend == "ofi:udp"   ? 2'000'000
                                                       : 40'000'000;
    const std::size_t most = std::max<std::size_t>(
        1, bytes / (bytes_ + 1000) / ranks_ / (is_pattern || test_->name == "stress" ? 1 : 200));
    const auto wanted = pick<std::size_t>({1, 3, 65, 200, 1100, 2500, 5000});
    // Some lines leave the count to the pilot, but not with a --window, which could make them slow.
    if (!is_pattern || options_.contains("window") || bytes < 1'000'000 || !one_in(5))
      options_["iterations"] = std::to_string(std::min(wanted, most));
    options_["samples"] = std::to_string(1 + below(2));
  }

  std::mt19937 random_;
  const Test* test_;
  const OperationEntry* operation_;
  std::size_t ranks_;
  std::size_t bytes_ = 0;
  std::map<std::string, std::string> options_;
};

}  // namespace

std::string generated_line(const Registry& registry, unsigned seed) {
  return Line(registry, seed).text();
}

}  // namespace wirelap::test
