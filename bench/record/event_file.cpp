#include "record/event_file.hpp"

#include <sys/resource.h>

#include <chrono>
#include <cstring>
#include <utility>

namespace wirelap::record {
namespace {

/// OTF2 collects 4 MiB before it writes, and a chunk or two come on top.
constexpr std::uint64_t most_unwritten = 6 << 20;
/// What the disk keeps for the program's own output.
constexpr std::uint64_t room_for_program = 32 << 20;

template <class Clock>
std::int64_t nanoseconds_by() {
  return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count();
}

/// Writing past `ulimit -f` would kill the program.
std::uint64_t largest_file() {
  rlimit limit{};
  return ::getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

/// Makes the archive that of a rank other than the first, which writes only its own events and
/// waits for nobody. A broadcast from the first would tell that the folder has been made.
constexpr OTF2_CollectiveCallbacks as_other_rank() {
  const auto done = [](auto...) { return OTF2_CALLBACK_SUCCESS; };
  const auto two = [](void*, OTF2_CollectiveContext*, std::uint32_t* size) {
    return *size = 2, OTF2_CALLBACK_SUCCESS;
  };
  const auto one = [](void*, OTF2_CollectiveContext*, std::uint32_t* rank) {
    return *rank = 1, OTF2_CALLBACK_SUCCESS;
  };
  const auto zeros = [](void*, OTF2_CollectiveContext*, void* data, std::uint32_t count,
                        OTF2_Type type, std::uint32_t) {
    // The types of whole numbers come in two rows of 1, 2, 4 and 8 bytes.
    std::memset(data, OTF2_SUCCESS, std::size_t{count} << (type - OTF2_TYPE_UINT8) % 4);
    return OTF2_CALLBACK_SUCCESS;
  };
  return {nullptr, two, one, nullptr, nullptr, done, zeros, done, done, done, done};
}

}  // namespace

EventFile::EventFile(Folder folder, int rank, int ranks, std::uint64_t most_bytes)
    : folder_(std::move(folder)),
      rank_(rank),
      most_bytes_(std::min(most_bytes, largest_file())),
      room_to_leave_(room_for_program + static_cast<std::uint64_t>(ranks) * most_unwritten),
      epoch_(nanoseconds_by<std::chrono::system_clock>() -
             nanoseconds_by<std::chrono::steady_clock>()),
      chunk_(std::make_unique<std::array<char, chunk_bytes>>()) {
  if (most_bytes_ < 2 * chunk_bytes) throw Error("`ulimit -f` allows no file of 2 MiB");
  archive_ = open_archive(
      folder_.path, chunk_bytes,
      [](void* self, OTF2_FileType, OTF2_LocationRef) {
        return static_cast<EventFile*>(self)->now();
      },
      this);
  static constexpr OTF2_MemoryCallbacks memory{
      [](void* self, OTF2_FileType, OTF2_LocationRef, void**, std::uint64_t) {
        return static_cast<EventFile*>(self)->next_chunk();
      },
      [](void* self, OTF2_FileType, OTF2_LocationRef, void**, bool) {
        static_cast<EventFile*>(self)->is_chunk_in_use_ = false;
      }};
  static constexpr OTF2_CollectiveCallbacks collectives = as_other_rank();
  check(OTF2_Archive_SetMemoryCallbacks(archive_, &memory, this));
  check(OTF2_Archive_SetCollectiveCallbacks(archive_, &collectives, nullptr, nullptr, nullptr));
  check(OTF2_Archive_OpenEvtFiles(archive_));
  writer_ = made(OTF2_Archive_GetEvtWriter(archive_, static_cast<OTF2_LocationRef>(rank)));
}

std::uint64_t EventFile::now() const {
  return static_cast<std::uint64_t>(nanoseconds_by<std::chrono::steady_clock>() + epoch_);
}

// Returning nothing makes OTF2 write the chunk out, free it, and ask again.
void* EventFile::next_chunk() {
  if (std::exchange(is_chunk_in_use_, true)) return nullptr;
  // One call may write more than the room that `why_full` leaves.
  if (bytes_ + chunk_bytes > largest_file()) return nullptr;
  bytes_ += chunk_bytes;
  std::error_code unknown;
  if (bytes_ + chunk_bytes > most_bytes_) {
    why_full_ = "its file reached the limit of " + std::to_string(most_bytes_ >> 20) + " MiB";
  } else if (const auto space = std::filesystem::space(folder_.path, unknown);
             !unknown && space.available < room_to_leave_) {
    why_full_ = "the disk was nearly full";
  }
  return chunk_->data();
}

std::uint64_t EventFile::close() {
  std::uint64_t events = 0;
  check(OTF2_EvtWriter_GetNumberOfEvents(writer_, &events));
  check(OTF2_Archive_CloseEvtWriter(archive_, writer_));
  check(OTF2_Archive_CloseEvtFiles(archive_));
  check(OTF2_Archive_Close(archive_));
  return events;
}

// The library still has the file open, so removing it would free nothing.
void EventFile::discard() const {
  std::error_code absent;
  std::filesystem::resize_file(folder_.file(rank_, ".evt"), 0, absent);
}

}  // namespace wirelap::record
