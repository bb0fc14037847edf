#include "job/tree_control.hpp"

#include <algorithm>

#include "job/wire.hpp"

namespace wirelap {

int TreeControl::parent() const { return rank() & (rank() - 1); }

std::vector<int> TreeControl::children() const {
  std::vector<int> ranks;
  for (int step = 1; (rank() & step) == 0 && rank() + step < size(); step *= 2) {
    ranks.push_back(rank() + step);
  }
  return ranks;
}

void TreeControl::broadcast(std::string& bytes) {
  if (rank() != 0) bytes = receive(parent());
  const std::vector<int> below = children();
  std::for_each(below.rbegin(), below.rend(), [&](int child) { send(child, bytes); });
}

std::vector<std::string> TreeControl::gather(const std::string& bytes) {
  std::string subtree = wire::pack(bytes);
  for (const int child : children()) subtree += receive(child);
  std::vector<std::string> all;
  if (rank() != 0) {
    send(parent(), subtree);
    return all;
  }
  for (std::string_view rest = subtree; !rest.empty();) wire::read(rest, all.emplace_back());
  return all;
}

void TreeControl::reduce(std::span<double> values, Reduction how) {
  const auto merge = [&](const std::string& bytes, auto combine) {
    std::string_view rest = bytes;
    for (double& value : values) {
      double other = 0;
      wire::read(rest, other);
      value = combine(value, other);
    }
  };
  for (const int child : children()) {
    merge(receive(child),
          [&](double a, double b) { return how == Reduction::max ? std::max(a, b) : a + b; });
  }
  std::string bytes(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  if (rank() != 0) send(parent(), bytes);
  broadcast(bytes);
  merge(bytes, [](double /*own*/, double result) { return result; });
}

}  // namespace wirelap
