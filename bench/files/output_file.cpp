#include "files/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <wirelap/error.hpp>

#include "base/words.hpp"

namespace wirelap {
namespace {

namespace fs = std::filesystem;

/// A link is written through, not replaced.
fs::path target_of(const fs::path& file) {
  std::error_code error;
  const fs::path target = fs::weakly_canonical(file, error);
  return error ? file : target;
}

/// Devices and pipes cannot be renamed over.
bool is_special(const fs::path& file) {
  std::error_code error;
  return fs::is_other(fs::status(file, error));
}

fs::path draft_of(const fs::path& target) {
  return target.parent_path() / fmt::format(".wirelap-{}.tmp", ::getpid());
}

/// Returns errno, or 0 on success.
int write_all(const fs::path& file, std::string_view content) {
  const int descriptor = ::open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor < 0) return errno;
  int error = 0;
  while (!content.empty() && error == 0) {
    const ssize_t written = ::write(descriptor, content.data(), content.size());
    if (written >= 0) {
      content.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EINTR) {
      error = errno;
    }
  }
  return ::close(descriptor) != 0 && error == 0 ? errno : error;
}

std::string complaint(const fs::path& file, int error) {
  return fmt::format("cannot write '{}': {}", file.string(), std::strerror(error));
}

}  // namespace

std::string format_of(const fs::path& file, std::span<const std::string> known) {
  std::string extension = lower_case(file.extension().string());
  if (std::ranges::count(known, extension) == 0) {
    throw UsageError(fmt::format("cannot tell the format of '{}'; end its name with one of {}",
                                 file.string(), join(known)));
  }
  return extension;
}

void check_writable(const fs::path& file) {
  const fs::path target = target_of(file);
  std::error_code ignored;
  int error = 0;
  if (fs::is_directory(target, ignored)) {
    error = EISDIR;
  } else if (::access(target.c_str(), W_OK) != 0 && errno != ENOENT) {
    error = errno;
  } else if (!is_special(target)) {
    error = write_all(draft_of(target), "");
    ::unlink(draft_of(target).c_str());
  }
  if (error != 0) throw UsageError(complaint(file, error) + "; choose another place");
}

fs::path kept_file(const fs::path& file) { return target_of(file) += ".kept"; }

void remove_file(const fs::path& file) {
  if (!is_special(file)) ::unlink(target_of(file).c_str());
}

void replace_file(const fs::path& file, std::string_view content, OldFile old) {
  const fs::path target = target_of(file);
  const fs::path draft = is_special(target) ? target : draft_of(target);
  int error = write_all(draft, content);
  if (draft != target) {
    if (error == 0 && old == OldFile::keep &&
        ::rename(target.c_str(), kept_file(file).c_str()) != 0)
      error = errno;
    if (error == 0 && ::rename(draft.c_str(), target.c_str()) != 0) error = errno;
    if (error != 0) ::unlink(draft.c_str());
  }
  if (error != 0) throw Error(complaint(file, error));
}

}  // namespace wirelap
