#include <algorithm>
#include <sstream>
#include <string>
#include <wirelap/mpi/quirks.hpp>

namespace wirelap::mpi::detail {

Library parse_library(std::string_view text) {
  Library library{text};
  text.remove_prefix(std::min(text.size(), text.find_first_of("0123456789")));
  std::istringstream numbers{std::string(text)};
  for (int& number : library.version) (numbers >> number).ignore();
  return library;
}

}  // namespace wirelap::mpi::detail
