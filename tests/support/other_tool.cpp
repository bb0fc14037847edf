#include "support/other_tool.hpp"

#include <cstdlib>
#include <numeric>

namespace wirelap::test {
namespace {

template <class... Parameters>
OtherTool::Event event(OTF2_ErrorCode (*write)(OTF2_EvtWriter*, OTF2_AttributeList*, OTF2_TimeStamp,
                                               Parameters...),
                       auto... arguments) {
  return [=](OTF2_EvtWriter* writer, OTF2_TimeStamp time) {
    write(writer, nullptr, time, static_cast<Parameters>(arguments)...);
  };
}

/// Locations are not numbered as ranks are.
std::uint64_t location_of(std::size_t rank) { return 100 + 7 * rank; }

}  // namespace

OtherTool::OtherTool(int ranks, std::string creator)
    : creator_(std::move(creator)), ranks_(static_cast<std::size_t>(ranks)) {
  std::string name = std::filesystem::temp_directory_path() / "wirelap-trace-XXXXXX";
  folder_ = ::mkdtemp(name.data());
  std::vector<std::uint64_t> all(ranks_.size());
  std::iota(all.begin(), all.end(), 0);
  add_communicator(all);
}

OtherTool::~OtherTool() { std::filesystem::remove_all(folder_); }

std::uint32_t OtherTool::add_communicator(std::vector<std::uint64_t> members) {
  communicators_.push_back(std::move(members));
  return static_cast<std::uint32_t>(communicators_.size() - 1);
}

void OtherTool::work(int rank, Duration time) { call(rank, "solve", {}, time); }

void OtherTool::call(int rank, const std::string& name, const std::vector<Event>& events,
                     Duration time) {
  Rank& own = ranks_.at(static_cast<std::size_t>(rank));
  const std::uint32_t region = regions_.try_emplace(name, regions_.size()).first->second;
  own.events.emplace_back(own.now, event(OTF2_EvtWriter_Enter, region));
  for (const Event& inner : events) own.events.emplace_back(own.now, inner);
  own.now += 10 * static_cast<std::uint64_t>(time.count());
  own.events.emplace_back(own.now, event(OTF2_EvtWriter_Leave, region));
}

using Event = OtherTool::Event;

Event OtherTool::send(int to, std::uint64_t bytes, std::uint32_t tag, std::uint32_t communicator) {
  return event(OTF2_EvtWriter_MpiSend, to, communicator, tag, bytes);
}
Event OtherTool::receive(int from, std::uint64_t bytes, std::uint32_t tag,
                         std::uint32_t communicator) {
  return event(OTF2_EvtWriter_MpiRecv, from, communicator, tag, bytes);
}
Event OtherTool::isend(int to, std::uint64_t bytes, std::uint32_t tag, std::uint64_t request) {
  return event(OTF2_EvtWriter_MpiIsend, to, 0, tag, bytes, request);
}
Event OtherTool::isend_done(std::uint64_t request) {
  return event(OTF2_EvtWriter_MpiIsendComplete, request);
}
Event OtherTool::irecv(std::uint64_t request) {
  return event(OTF2_EvtWriter_MpiIrecvRequest, request);
}
Event OtherTool::irecv_done(int from, std::uint64_t bytes, std::uint32_t tag,
                            std::uint64_t request) {
  return event(OTF2_EvtWriter_MpiIrecv, from, 0, tag, bytes, request);
}
Event OtherTool::collective(OTF2_CollectiveOp op, std::uint64_t sent, std::uint64_t received,
                            std::uint32_t communicator, std::uint32_t root) {
  return event(OTF2_EvtWriter_MpiCollectiveEnd, op, communicator, root, sent, received);
}
Event OtherTool::icollective(std::uint64_t request) {
  return event(OTF2_EvtWriter_NonBlockingCollectiveRequest, request);
}
Event OtherTool::icollective_done(OTF2_CollectiveOp op, std::uint64_t bytes,
                                  std::uint32_t communicator, std::uint32_t root,
                                  std::uint64_t request) {
  return event(OTF2_EvtWriter_NonBlockingCollectiveComplete, op, communicator, root, bytes, bytes,
               request);
}

std::string OtherTool::save() const {
  OTF2_Archive* const archive =
      OTF2_Archive_Open(folder_.c_str(), "run", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                        OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
  const OTF2_FlushCallbacks flushes{[](void*, OTF2_FileType, OTF2_LocationRef, void*,
                                       bool) -> OTF2_FlushType { return OTF2_FLUSH; },
                                    nullptr};
  OTF2_Archive_SetFlushCallbacks(archive, &flushes, nullptr);
  OTF2_Archive_SetSerialCollectiveCallbacks(archive);
  OTF2_Archive_SetCreator(archive, creator_.c_str());
  OTF2_Archive_OpenEvtFiles(archive);
  std::vector<std::uint64_t> locations;
  for (const Rank& rank : ranks_) {
    OTF2_EvtWriter* const writer =
        OTF2_Archive_GetEvtWriter(archive, locations.emplace_back(location_of(locations.size())));
    for (const auto& [time, write] : rank.events) write(writer, time);
    OTF2_Archive_CloseEvtWriter(archive, writer);
  }
  OTF2_Archive_CloseEvtFiles(archive);

  OTF2_GlobalDefWriter* const writer = OTF2_Archive_GetGlobalDefWriter(archive);
  OTF2_GlobalDefWriter_WriteClockProperties(writer, 10'000'000'000, 0, ranks_.front().now,
                                            OTF2_UNDEFINED_TIMESTAMP);
  for (const auto& [name, region] : regions_) {
    OTF2_GlobalDefWriter_WriteString(writer, region, name.c_str());
    OTF2_GlobalDefWriter_WriteRegion(writer, region, region, region, region,
                                     OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_USER,
                                     OTF2_REGION_FLAG_NONE, region, 0, 0);
  }
  for (std::uint32_t rank = 0; rank < ranks_.size(); ++rank)
    OTF2_GlobalDefWriter_WriteLocation(writer, locations[rank], 0, OTF2_LOCATION_TYPE_CPU_THREAD,
                                       ranks_[rank].events.size(), rank);
  const auto write_group = [&](std::uint32_t self, OTF2_GroupType type,
                               const std::vector<std::uint64_t>& members) {
    OTF2_GlobalDefWriter_WriteGroup(writer, self, 0, type, OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE,
                                    static_cast<std::uint32_t>(members.size()), members.data());
  };
  write_group(0, OTF2_GROUP_TYPE_COMM_LOCATIONS, locations);
  for (std::uint32_t number = 0; number < communicators_.size(); ++number) {
    write_group(number + 1, OTF2_GROUP_TYPE_COMM_GROUP, communicators_[number]);
    OTF2_GlobalDefWriter_WriteComm(writer, number, 0, number + 1, OTF2_UNDEFINED_COMM,
                                   OTF2_COMM_FLAG_NONE);
  }
  OTF2_Archive_Close(archive);
  return folder_;
}

}  // namespace wirelap::test
