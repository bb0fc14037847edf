#include <wirelap/transport/memory.hpp>

#include "job/driver.hpp"

namespace wirelap {

void detail::copy_by_driver(Buffer to, Buffer from) {
  using enum Driver::Direction;
  const bool reads_device = is_on_device(from);
  Driver& driver = Driver::in_use(kind_of(reads_device ? from : to));
  // A completion may reach the host before its data is visible on the device.
  if (reads_device) driver.synchronize();
  const auto way = !reads_device ? to_device : is_on_device(to) ? within_device : to_host;
  driver.copy(to.data, from.data, from.size, way);
  if (way != to_host) driver.synchronize();
}

}  // namespace wirelap
