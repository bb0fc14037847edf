#include "command/recorder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <wirelap/results/facts.hpp>

#include "files/launches.hpp"
#include "files/output_file.hpp"
#include "files/write.hpp"
#include "launch/launch.hpp"
#include "reports/formats.hpp"

namespace wirelap::cli {
namespace {

namespace fs = std::filesystem;

const Words& formats() {
  static const Words known{".json", ".csv", ".html", ".prom"};
  return known;
}

/// `results` in the format that `file`'s name tells.
std::string render(const std::string& file, const Results& results, const Registry& registry) {
  const std::string format = format_of(file, formats());
  if (format == ".html") return write_html(results, registry);
  if (format == ".prom") return write_prometheus({&results, 1}, file);
  return format == ".json" ? write_json(results) : write_csv({&results, 1});
}

/// Only JSON tells whether it is finished. Another file is unfinished if one is kept beside it.
bool is_worth_keeping(const std::string& file) {
  std::error_code absent;
  if (!fs::is_regular_file(file, absent) || fs::is_empty(file, absent)) return false;
  return format_of(file, formats()) == ".json" ? !is_unfinished(file)
                                               : !fs::exists(kept_file(file), absent);
}

void stamp(Results& results) {
  Fields& run = results.context.run;
  if (const auto launches = planned_launches()) facts::run::planned_launches.set(run, *launches);
  if (!results.complete) return;
  facts::run::cases.set(run, count_cases(results.rows));
}

}  // namespace

bool is_unfinished(const fs::path& file) {
  constexpr std::string_view ending = "\"complete\": false\n}\n";
  std::string last(ending.size(), '\0');
  std::ifstream stream(file, std::ios::binary);
  stream.seekg(-std::ssize(last), std::ios::end).read(last.data(), std::ssize(last));
  return last == ending;
}

void tell_of_kept_files(const Words& files) {
  for (const std::string& file : files) {
    if (std::error_code absent; !fs::exists(kept_file(file), absent)) continue;
    print_warning(fmt::format("'{}' is unfinished; the earlier run's file is kept as '{}'", file,
                              kept_file(file).string()));
  }
}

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
  if (std::ranges::none_of(rows, &Row::has_wrong_data)) return;
  std::error_code absent;
  for (const std::string& file : files_)
    fs::rename(file + right_data_ending, file + wrong_data_ending, absent);
}

Words Recorder::save() {
  stamp(so_far_);
  Words errors;
  for (const std::string& file : files_) {
    // A collector reads its file at any moment, and would take half a run for a whole one.
    const bool is_collected = format_of(file, formats()) == ".prom";
    if (is_collected && !finished_) continue;
    try {
      const bool keeps =
          !so_far_.complete && !is_collected && !replaced_.contains(file) && is_worth_keeping(file);
      replace_file(file, render(file, so_far_, registry_), keeps ? OldFile::keep : OldFile::drop);
      replaced_.insert(file);
      if (std::error_code absent; so_far_.complete) fs::remove(kept_file(file), absent);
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
  if (make) so_far_ = make();
  save();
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
  for (const std::string& file : replaced_)
    fs::last_write_time(file, fs::file_time_type::clock::now(), absent);
}

bool Recorder::finish(const Results* whole) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(finished_, true)) return true;
  if (whole != nullptr) so_far_ = *whole;
  Words errors = save();
  try {
    show_(so_far_);
  } catch (const Error& error) {
    errors.emplace_back(error.what());
  }
  for (const std::string& error : errors) print_error(error);
  // The process that started the ranks says it, since it outlives a rank that is killed.
  if (!self_launched()) tell_of_kept_files(files_);
  return errors.empty();
}

}  // namespace wirelap::cli
