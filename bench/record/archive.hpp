#pragma once

#include <otf2/otf2.h>

#include <filesystem>
#include <wirelap/error.hpp>

#include "trace/format.hpp"

namespace wirelap::record {

inline constexpr std::uint64_t chunk_bytes = 1 << 20;

inline void check(OTF2_ErrorCode code) {
  if (code != OTF2_SUCCESS) [[unlikely]] {
    throw Error(OTF2_Error_GetDescription(code));
  }
}

/// Returns what an OTF2 function has made.
template <class T>
T* made(T* object) {
  check(object != nullptr ? OTF2_SUCCESS : OTF2_ERROR_FILE_CAN_NOT_OPEN);
  return object;
}

/// Opens the archive in `folder` for writing. After an error it must not be closed, since the
/// library may then free a buffer twice.
inline OTF2_Archive* open_archive(const std::filesystem::path& folder,
                                  std::uint64_t definition_bytes,
                                  OTF2_PostFlushCallback after_flush = nullptr,
                                  void* user = nullptr) {
  // Otherwise the library prints lines of its own source among the program's output.
  OTF2_Error_RegisterCallback([](void*, const char*, std::uint64_t, const char*,
                                 OTF2_ErrorCode code, const char*, va_list) { return code; },
                              nullptr);
  OTF2_Archive* const archive = made(
      OTF2_Archive_Open(folder.c_str(), trace_format::archive, OTF2_FILEMODE_WRITE, chunk_bytes,
                        definition_bytes, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE));
  // The library keeps the pointer, and a process has one archive open at a time.
  static OTF2_FlushCallbacks flushes;
  flushes = {[](void*, OTF2_FileType, OTF2_LocationRef, void*, bool) -> OTF2_FlushType {
               return OTF2_FLUSH;
             },
             after_flush};
  check(OTF2_Archive_SetFlushCallbacks(archive, &flushes, user));
  return archive;
}

}  // namespace wirelap::record
