#include "parts/planning.hpp"

#include "base/number.hpp"

namespace wirelap::detail {

std::vector<Size> chosen_sizes(const Settings& settings, const Axis<axes::SizeRange>& axis) {
  std::vector<Size> sizes;
  for (const axes::SizeRange& range : settings.values(axis))
    add_sizes(sizes, range.first, range.last);
  return sizes;
}

std::string without_two_ranks(int ranks) {
  return ranks < 2
             ? "needs two ranks: in a job of one, no data crosses between ranks; start two or more"
             : "";
}

}  // namespace wirelap::detail
