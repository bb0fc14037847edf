#pragma once

#include <otf2/otf2.h>

#include <exception>
#include <wirelap/suites/trace/trace.hpp>

namespace wirelap::detail {

/// An OTF2 archive that is open for reading. The library's errors become the trace's refusals.
class Archive {
 public:
  Archive(const Trace& trace, const std::filesystem::path& anchor) : trace_(trace) {
    // Otherwise the library prints lines of its own source.
    OTF2_Error_RegisterCallback([](void*, const char*, std::uint64_t, const char*,
                                   OTF2_ErrorCode code, const char*, va_list) { return code; },
                                nullptr);
    reader_.reset(OTF2_Reader_Open(anchor.c_str()));
    if (!reader_) trace.refuse("has an anchor file that OTF2 cannot read");
    check(OTF2_Reader_SetSerialCollectiveCallbacks(get()), "its anchor file");
  }

  [[nodiscard]] OTF2_Reader* get() const { return reader_.get(); }

  void check(OTF2_ErrorCode code, const std::string& part) {
    if (error_) std::rethrow_exception(error_);
    if (code != OTF2_SUCCESS)
      trace_.refuse("is cut or damaged in " + part + " (OTF2: " + OTF2_Error_GetDescription(code) +
                    ")");
  }

  /// Runs the body of a callback. An exception must not pass through the library, so `check` throws
  /// it later.
  OTF2_CallbackCode guarded(auto body) {
    try {
      body();
      return OTF2_CALLBACK_SUCCESS;
    } catch (...) {
      error_ = std::current_exception();
      return OTF2_CALLBACK_INTERRUPT;
    }
  }

 private:
  const Trace& trace_;
  std::unique_ptr<OTF2_Reader, decltype(&OTF2_Reader_Close)> reader_{nullptr, OTF2_Reader_Close};
  std::exception_ptr error_;
};

}  // namespace wirelap::detail
