#include "record/part.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <fstream>
#include <map>
#include <sstream>
#include <thread>

#include "record/archive.hpp"

namespace wirelap::record {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// A rank makes its file as MPI_Init returns, and a shared file system shows it soon after.
constexpr auto time_to_appear = 10s;
/// Each takes about 90 bytes on rank 0.
constexpr std::size_t most_communicators = 1 << 20;

Part await_part(const Folder& folder, int rank, const std::function<void()>& while_waiting) {
  auto deadline = std::chrono::steady_clock::now() + time_to_appear;
  for (auto nap = 100us; !fs::exists(folder.file(rank, Folder::part));
       nap = std::min(2 * nap, 20'000us)) {
    if (fs::exists(folder.file(rank, Folder::lost)))
      throw Error("rank " + std::to_string(rank) + " could not write its events");
    // MPI_Finalize would wait for a rank that is still at work too.
    if (fs::exists(folder.file(rank, Folder::open)))
      deadline = std::chrono::steady_clock::now() + time_to_appear;
    if (std::chrono::steady_clock::now() > deadline) {
      throw Error("rank " + std::to_string(rank) +
                  " has written nothing there; start every rank under `wirelap record`, with a "
                  "folder that all hosts share");
    }
    while_waiting();
    std::this_thread::sleep_for(nap);
    const fs::directory_iterator afresh(folder.of_ranks());  // This makes NFS look again.
  }
  std::ostringstream bytes;
  bytes << std::ifstream(folder.file(rank, Folder::part), std::ios::binary).rdbuf();
  Part part;
  wire::unpack(bytes.str(), part);
  return part;
}

/// Numbers things in the order in which they first come.
template <class Key>
struct Numbered {
  std::uint32_t operator()(const Key& key) {
    const auto [place, is_new] = numbers.try_emplace(key, in_order.size());
    if (is_new) in_order.push_back(&place->first);
    return place->second;
  }
  std::map<Key, std::uint32_t> numbers;
  std::vector<const Key*> in_order;
};

class Definitions {
 public:
  Definitions(const fs::path& folder, int ranks)
      : archive_(
            open_archive(folder, std::clamp<std::uint64_t>(16 * static_cast<std::uint64_t>(ranks),
                                                           8 * chunk_bytes, OTF2_CHUNK_SIZE_MAX))) {
    check(OTF2_Archive_SetSerialCollectiveCallbacks(archive_));
    check(OTF2_Archive_SetCreator(archive_, trace_format::creator));
    check(OTF2_Archive_SetProperty(archive_, trace_format::version_property,
                                   std::to_string(trace_format::version).c_str(), true));
    // The program's arguments may hold secrets.
    check(OTF2_Archive_SetProperty(archive_, trace_format::program_property,
                                   program_invocation_short_name, true));
    check(OTF2_Archive_OpenDefFiles(archive_));
  }

  /// Writes the rank's own definitions, which map its numbers to the trace's. Ranks come in order.
  void add(Part part) {
    std::vector<std::uint32_t> regions;
    for (const Part::Region& region : part.regions)
      regions.push_back(regions_({region.name, region.role}));
    std::vector<std::uint32_t> members;
    for (const auto& [first, others] : part.members)
      members.push_back(
          members_({groups_(first), others.empty() ? Made::no_parent : groups_(others)}));
    std::vector<std::uint32_t> communicators;
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> counts;
    for (const Made& own : part.communicators) {
      const std::pair key(members.at(own.members), own.parent == Made::no_parent
                                                       ? own.parent
                                                       : communicators.at(own.parent));
      communicators.push_back(communicators_({key.first, key.second, counts[key]++}));
    }
    if (communicators_.in_order.size() > most_communicators)
      throw Error("its ranks made over a million communicators");
    OTF2_DefWriter* const writer = made(OTF2_Archive_GetDefWriter(archive_, ranks_.size()));
    for (const auto& [type, numbers] :
         {std::pair{OTF2_MAPPING_REGION, &regions}, {OTF2_MAPPING_COMM, &communicators}}) {
      OTF2_IdMap* const map =
          made(OTF2_IdMap_CreateFromUint32Array(numbers->size(), numbers->data(), false));
      check(OTF2_DefWriter_WriteMappingTable(writer, type, map));
      OTF2_IdMap_Free(map);
    }
    check(OTF2_Archive_CloseDefWriter(archive_, writer));
    part.members = {};
    part.communicators = {};
    std::erase_if(part.regions,
                  [](const Part::Region& region) { return region.on_other_threads == 0; });
    ranks_.push_back(std::move(part));
  }

  void close() {
    check(OTF2_Archive_CloseDefFiles(archive_));
    writer_ = made(OTF2_Archive_GetGlobalDefWriter(archive_));
    const std::uint64_t start = std::ranges::min(ranks_, {}, &Part::start).start;
    const std::uint64_t end = std::ranges::max(ranks_, {}, &Part::end).end;
    check(OTF2_GlobalDefWriter_WriteClockProperties(writer_, 1'000'000'000, start, end - start,
                                                    start));
    check(OTF2_GlobalDefWriter_WriteParadigm(writer_, OTF2_PARADIGM_MPI, text("MPI"),
                                             OTF2_PARADIGM_CLASS_PROCESS));
    write_ranks();
    for (std::uint32_t number = 0; const auto* region : regions_.in_order) {
      const std::uint32_t name = text(region->first);
      check(OTF2_GlobalDefWriter_WriteRegion(writer_, number++, name, name, text(""),
                                             region->second, OTF2_PARADIGM_MPI,
                                             OTF2_REGION_FLAG_NONE, text("MPI"), 0, 0));
    }
    for (std::uint32_t number = 0; const char* name : trace_format::parameter_names)
      check(OTF2_GlobalDefWriter_WriteParameter(writer_, number++, text(name),
                                                OTF2_PARAMETER_TYPE_UINT64));
    write_communicators();
    check(OTF2_Archive_Close(archive_));
  }

 private:
  std::uint32_t text(const std::string& own) {
    const std::size_t known = strings_.in_order.size();
    const std::uint32_t number = strings_(own);
    if (number == known) check(OTF2_GlobalDefWriter_WriteString(writer_, number, own.c_str()));
    return number;
  }

  void write_ranks() {
    check(OTF2_GlobalDefWriter_WriteSystemTreeNode(writer_, 0, text("job"), text("machine"),
                                                   OTF2_UNDEFINED_SYSTEM_TREE_NODE));
    Numbered<std::string> hosts;
    for (const Part& rank : ranks_) hosts(rank.host);
    for (std::uint32_t node = 1; const std::string* host : hosts.in_order)
      check(
          OTF2_GlobalDefWriter_WriteSystemTreeNode(writer_, node++, text(*host), text("node"), 0));
    for (std::uint32_t number = 0; number < ranks_.size(); ++number) {
      const Part& rank = ranks_[number];
      check(OTF2_GlobalDefWriter_WriteLocationGroup(
          writer_, number, text("MPI Rank " + std::to_string(number)),
          OTF2_LOCATION_GROUP_TYPE_PROCESS, hosts(rank.host) + 1, OTF2_UNDEFINED_LOCATION_GROUP));
      check(OTF2_GlobalDefWriter_WriteLocation(writer_, number, text("Main thread"),
                                               OTF2_LOCATION_TYPE_CPU_THREAD, rank.events, number));
      if (!rank.why_stopped.empty()) {
        check(OTF2_GlobalDefWriter_WriteLocationProperty(
            writer_, number, text(trace_format::stopped_property), OTF2_TYPE_STRING,
            {.stringRef = text(rank.why_stopped)}));
      }
      for (const Part::Region& region : rank.regions) {
        check(OTF2_GlobalDefWriter_WriteLocationProperty(
            writer_, number, text(trace_format::other_threads_property + region.name),
            OTF2_TYPE_UINT64, {.uint64 = region.on_other_threads}));
      }
    }
  }

  /// The first group lists the ranks' locations, so each other one has its number plus one.
  void write_communicators() {
    std::uint32_t groups = 0;
    const auto write_group = [&](OTF2_GroupType type, const std::vector<int>& ranks) {
      const std::vector<std::uint64_t> members(ranks.begin(), ranks.end());
      check(OTF2_GlobalDefWriter_WriteGroup(
          writer_, groups++, text(""), type, OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE,
          static_cast<std::uint32_t>(members.size()), members.data()));
    };
    write_group(OTF2_GROUP_TYPE_COMM_LOCATIONS, *groups_.in_order.front());
    for (const std::vector<int>* ranks : groups_.in_order)
      write_group(OTF2_GROUP_TYPE_COMM_GROUP, *ranks);
    for (std::uint32_t number = 0; const auto* communicator : communicators_.in_order) {
      const auto [members, parent, count] = *communicator;
      const auto [first, others] = *members_.in_order[members];
      const std::uint32_t name = text(number == 0 ? "MPI_COMM_WORLD" : "");
      check(others == Made::no_parent
                ? OTF2_GlobalDefWriter_WriteComm(writer_, number, name, first + 1, parent,
                                                 OTF2_COMM_FLAG_NONE)
                : OTF2_GlobalDefWriter_WriteInterComm(writer_, number, name, first + 1, others + 1,
                                                      OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
      ++number;
    }
  }

  OTF2_Archive* archive_;
  OTF2_GlobalDefWriter* writer_ = nullptr;
  std::vector<Part> ranks_;
  Numbered<std::string> strings_;
  Numbered<std::pair<std::string, std::uint8_t>> regions_;
  Numbered<std::vector<int>> groups_;
  Numbered<std::pair<std::uint32_t, std::uint32_t>> members_;
  /// Their members, their parent, and how many such came before.
  Numbered<std::array<std::uint32_t, 3>> communicators_;
};

}  // namespace

bool save_part(const Folder& folder, int rank, const Part& part) {
  std::ofstream file(folder.file(rank, Folder::open), std::ios::binary);
  file << wire::pack(part);
  file.close();
  std::error_code failed;
  if (file) fs::rename(folder.file(rank, Folder::open), folder.file(rank, Folder::part), failed);
  return file && !failed;
}

void finish_trace(const Folder& folder, int ranks, const std::function<void()>& while_waiting) {
  // OTF2 wants a new folder. The anchor file is moved last, so a trace that has one is whole.
  const Folder draft{folder.path / ".definitions"};
  fs::remove_all(draft.path);
  Definitions definitions(draft.path, ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    definitions.add(await_part(folder, rank, while_waiting));
    fs::rename(draft.file(rank, ".def"), folder.file(rank, ".def"));
    fs::remove(folder.file(rank, Folder::part));
  }
  definitions.close();
  fs::rename(draft.anchor().replace_extension(".def"), folder.anchor().replace_extension(".def"));
  fs::rename(draft.anchor(), folder.anchor());
  fs::remove_all(draft.path);
}

void warn(const std::string& text) {
  std::fputs(("wirelap: warning: " + text + "\n").c_str(), stderr);
}

}  // namespace wirelap::record
