// What needs no OTF2 library: finding a trace, and saying why there is none.

#include <fmt/format.h>

#include <wirelap/error.hpp>
#include <wirelap/suites/trace/trace.hpp>

#include "base/words.hpp"
#include "trace/definitions.hpp"
#include "trace/format.hpp"

namespace wirelap::detail {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> anchors_in(const fs::path& folder) {
  std::vector<fs::path> anchors;
  std::error_code unreadable;
  for (const fs::path& entry : fs::directory_iterator(folder, unreadable)) {
    if (entry.extension() == ".otf2") anchors.push_back(entry);
  }
  return anchors;
}

enum class Begun : unsigned char { no, without_ranks, with_ranks };

/// How far `wirelap record` came in a folder that has no anchor file.
Begun recording_in(const fs::path& folder) {
  std::error_code absent;
  const fs::directory_iterator first(folder / trace_format::archive, absent);
  if (absent) return Begun::no;
  if (first == fs::directory_iterator()) return Begun::without_ranks;
  const fs::path ending = first->path().extension();
  const bool is_ours = ending == ".evt" || ending == ".def" || ending == ".open" ||
                       ending == ".part" || ending == ".lost";
  return is_ours ? Begun::with_ranks : Begun::no;
}

}  // namespace

bool is_trace(const fs::path& path) {
  return path.extension() == ".otf2" || !anchors_in(path).empty() ||
         recording_in(path) != Begun::no;
}

Trace::Trace(const fs::path& given) : path(given) {
  std::error_code absent;
  if (!fs::exists(given, absent)) refuse("does not exist");
  const std::vector<fs::path> anchors =
      fs::is_directory(given, absent) ? anchors_in(given) : std::vector{given};
  if (anchors.size() > 1) refuse("has several anchor files; name one of them");
  if (anchors.empty() && recording_in(given) == Begun::without_ranks) {
    refuse(
        "is empty: its program never called MPI_Init, uses MPI's sessions or another MPI than "
        "wirelap's, or has its MPI linked statically");
  }
  if (anchors.empty() && recording_in(given) == Begun::with_ranks) {
    refuse(
        "was never finished: its program was killed or aborted before MPI_Finalize, or a rank "
        "could "
        "not write to the folder; record it again");
  }
  if (anchors.empty() || anchors.front().extension() != ".otf2")
    refuse("is neither an anchor file, which ends in .otf2, nor a folder that has one");
  definitions_ = read_definitions(anchors.front(), *this);
}

TracedRank Trace::read(int rank, const std::function<void(const TracedCall&)>& visit) const {
  return read_events(*this, *definitions_, rank, visit);
}

void Trace::refuse(const std::string& why) const {
  throw UsageError(fmt::format("the trace '{}' {}", path.string(), why));
}

std::string list_of_calls(const std::map<std::string, std::uint64_t>& counts) {
  std::vector<std::string> parts;
  for (const auto& [name, count] : counts)
    parts.push_back(name + (count == 1 ? " once" : fmt::format(" {} times", count)));
  return join(parts);
}

#ifndef WIRELAP_HAS_OTF2
std::shared_ptr<const Trace::Definitions> read_definitions(const fs::path& /*anchor*/,
                                                           Trace& trace) {
  trace.refuse("cannot be read, since this wirelap was built without OTF2 3");
}

TracedRank read_events(const Trace& /*trace*/, const Trace::Definitions& /*definitions*/,
                       int /*rank*/, const std::function<void(const TracedCall&)>& /*visit*/) {
  return {};
}
#endif

}  // namespace wirelap::detail
