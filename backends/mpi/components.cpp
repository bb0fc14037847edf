#include "components.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
#include <sstream>
#include <vector>

#include "base/words.hpp"

namespace wirelap::mpi {
namespace {

std::vector<std::string> mappings() {
  std::vector<std::string> lines;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) lines.push_back(line);
  return lines;
}

// Open MPI unloads the plug-ins that it did not select.
std::string transport_in_mappings() {
  const std::vector<std::string> lines = mappings();
  std::vector<std::string> parts;
  for (const char* framework : {"pml", "mtl", "btl"}) {
    const std::string prefix = fmt::format("/mca_{}_", framework);
    std::vector<std::string> names;
    for (const std::string& line : lines) {
      const std::size_t at = line.find(prefix);
      if (at == std::string::npos) continue;
      const std::size_t start = at + prefix.size();
      add_once(names, line.substr(start, line.find('.', start) - start));
    }
    std::ranges::sort(names);
    // Without a pml plug-in, the pml is built in, and the btl plug-ins may not be the ones in use.
    if (names.empty() && parts.empty()) return "unknown";
    if (!names.empty()) parts.push_back(fmt::format("{} {}", framework, join(names, ",")));
  }
  return join(parts);
}

}  // namespace

std::string whole_library_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return text.data();
}

std::string library_version() {
  const std::string whole = whole_library_version();
  std::istringstream first_part(whole.substr(0, whole.find_first_of(",\n")));
  std::vector<std::string> words;
  for (std::string word; first_part >> word;) words.push_back(word);
  return join(words, " ");
}

const std::string& selected_transport() {
  static const std::string transport = transport_in_mappings();
  return transport;
}

// Most components name their windows, as in "rdma window 3". osc/sm shows only in the name of the
// file that backs the memory.
std::string one_sided_component(MPI_Win window, const void* memory) {
  std::array<char, MPI_MAX_OBJECT_NAME> text{};
  int length = 0;
  MPI_Win_get_name(window, text.data(), &length);
  const std::string name = text.data();
  if (const std::size_t end = name.find(" window"); end != std::string::npos) {
    return "osc " + name.substr(0, end);
  }
  const auto address = reinterpret_cast<std::uintptr_t>(memory);
  for (const std::string& line : mappings()) {
    std::uintptr_t start = 0;
    std::uintptr_t end = 0;
    char dash = 0;
    std::istringstream(line) >> std::hex >> start >> dash >> end;
    if (start <= address && address < end && line.find("/osc_sm.") != std::string::npos) {
      return "osc sm";
    }
  }
  return "unknown";
}

}  // namespace wirelap::mpi
