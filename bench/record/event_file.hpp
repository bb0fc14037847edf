#pragma once

#include <otf2/otf2.h>

#include <array>
#include <memory>

#include "record/archive.hpp"
#include "record/folder.hpp"

namespace wirelap::record {

/// One rank's file of events, with a buffer of fixed size. Its members throw `Error`, and after
/// that only `discard` may be called.
class EventFile {
 public:
  EventFile(Folder folder, int rank, int ranks, std::uint64_t most_bytes);
  EventFile(const EventFile&) = delete;
  EventFile& operator=(const EventFile&) = delete;

  /// Nanoseconds since 1970. They never go back, and hosts agree as well as their clocks did when
  /// the recording began.
  [[nodiscard]] std::uint64_t now() const;

  template <class... Arguments>
  [[gnu::always_inline]] void write(OTF2_ErrorCode (*event)(OTF2_EvtWriter*, OTF2_AttributeList*,
                                                            OTF2_TimeStamp, Arguments...),
                                    std::uint64_t time,
                                    std::type_identity_t<Arguments>... arguments) {
    check(event(writer_, nullptr, time, arguments...));
  }

  /// Why no further call should be written. Empty while there is room.
  [[nodiscard]] const std::string& why_full() const { return why_full_; }

  /// Returns the number of events.
  std::uint64_t close();
  /// Gives the file's room back to the program.
  void discard() const;

 private:
  void* next_chunk();

  Folder folder_;
  int rank_;
  std::uint64_t most_bytes_;
  std::uint64_t room_to_leave_;
  std::int64_t epoch_;
  OTF2_Archive* archive_ = nullptr;
  OTF2_EvtWriter* writer_ = nullptr;
  std::unique_ptr<std::array<char, chunk_bytes>> chunk_;
  bool is_chunk_in_use_ = false;
  std::uint64_t bytes_ = 0;
  std::string why_full_;
};

}  // namespace wirelap::record
