#include <algorithm>
#include <string>
#include <vector>
#include <wirelap/error.hpp>
#include <wirelap/transport/collectives.hpp>

namespace wirelap {
namespace {

/// Splits `count` into `factors` factors, with the largest as small as possible. Largest first.
std::vector<int> squarest(int count, std::size_t factors) {
  if (factors == 1) return {count};
  for (int first = 1;; ++first) {
    if (count % first != 0) continue;
    std::vector<int> all = squarest(count / first, factors - 1);
    if (all.front() > first) continue;
    all.insert(all.begin(), first);
    return all;
  }
}

}  // namespace

Torus::Torus(int rank, int ranks, std::size_t dimensions) : dimensions_(dimensions) {
  if (ranks < 1 || dimensions < 1 || dimensions > most_dimensions) {
    throw Error("a grid needs a rank, and 1 to " + std::to_string(most_dimensions) + " dimensions");
  }
  std::ranges::copy(squarest(ranks, dimensions), extents_.begin());
  int stride = ranks;
  for (const int extent : extents()) {
    stride /= extent;
    const int place = rank / stride % extent;
    const std::size_t first = count_;
    const auto ways = static_cast<std::size_t>(std::min(extent - 1, 2));
    for (std::size_t way = 0; way < ways; ++way, ++count_) {
      const int step = way == 0 ? extent - 1 : 1;
      neighbors_[count_] = rank + ((place + step) % extent - place) * stride;
      opposites_[count_] = static_cast<unsigned char>(first + ways - 1 - way);
    }
  }
}

}  // namespace wirelap
