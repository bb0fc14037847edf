#include "command/recorder.hpp"

#include <algorithm>

#include "files/output_file.hpp"
#include "files/write.hpp"
#include "reports/formats.hpp"

namespace wirelap::cli {
namespace {

const Words& formats() {
  static const Words known{".json", ".csv", ".html"};
  return known;
}

/// `results` in the format that `file`'s name tells.
std::string render(const std::string& file, const Results& results, const Registry& registry) {
  const std::string format = format_of(file, formats());
  if (format == ".html") return write_html(results, registry);
  return format == ".json" ? write_json(results) : write_csv({&results, 1});
}

}  // namespace

void check_outputs(const Words& files) {
  for (const std::string& file : files) {
    check_writable(file);
    format_of(file, formats());
  }
}

Recorder::Recorder(const Registry& registry, Words files, std::function<void(const Results&)> show)
    : registry_(registry), files_(std::move(files)), show_(std::move(show)) {}

void Recorder::set_context(const Context& context) {
  const std::scoped_lock lock(mutex_);
  so_far_.context = context;
}

void Recorder::add(std::span<const Row> rows) {
  const std::scoped_lock lock(mutex_);
  for (const Row& row : rows) {
    const auto [place, is_new] = place_of_case_.try_emplace(row.key.text(), so_far_.rows.size());
    (is_new ? so_far_.rows.emplace_back() : so_far_.rows[place->second]) = row;
  }
}

Words Recorder::save(const Results& results) {
  Words errors;
  for (const std::string& file : files_) {
    try {
      replace_file(file, render(file, results, registry_));
    } catch (const Error& error) {
      errors.emplace_back(error.what());
    }
  }
  return errors;
}

// A failure here is not reported: the disk may have room again at the end, which is what counts.
void Recorder::save_now_and_then(const std::function<Results()>& make) {
  const std::scoped_lock lock(mutex_);
  const Duration start = monotonic_now();
  if (start < next_save_ || finished_) return;
  make ? save(make()) : save(so_far_);
  const Duration end = last_touch_ = monotonic_now();
  next_save_ = end + std::max<Duration>(std::chrono::seconds(1), 19 * (end - start));
}

void Recorder::show_life() {
  constexpr std::chrono::seconds period(3);
  const std::unique_lock lock(mutex_, std::try_to_lock);
  const Duration now = monotonic_now();
  if (!lock || now < last_touch_ + period) return;
  last_touch_ = now;
  std::error_code absent;
  for (const std::string& file : files_)
    std::filesystem::last_write_time(file, std::filesystem::file_time_type::clock::now(), absent);
}

bool Recorder::finish(const Results* whole) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(finished_, true)) return true;
  const Results& results = whole != nullptr ? *whole : so_far_;
  Words errors = save(results);
  try {
    if (!results.rows.empty()) show_(results);
  } catch (const Error& error) {
    errors.emplace_back(error.what());
  }
  for (const std::string& error : errors) print_error(error);
  return errors.empty();
}

}  // namespace wirelap::cli
