#include "recorder.hpp"

#include <algorithm>

#include "measure/planner.hpp"
#include "results/files.hpp"
#include "results/formats.hpp"

namespace wirelap::cli {
namespace {

const Words& formats() {
  static const Words known{".json", ".csv", ".html"};
  return known;
}

}  // namespace

void check_outputs(const Words& files) {
  for (const std::string& file : files) {
    check_writable(file);
    format_of(file, formats());
  }
}

std::string render(const std::string& file, const Results& results, const Registry& registry) {
  const std::string format = format_of(file, formats());
  if (format == ".html") return write_html(results, registry);
  return format == ".json" ? write_json(results) : write_csv({&results, 1});
}

Recorder::Recorder(const Registry& registry, Context context, Words files,
                   std::function<void(const Results&)> show)
    : registry_(registry), files_(std::move(files)), show_(std::move(show)) {
  results_.context = std::move(context);
}

void Recorder::add(std::vector<Row> rows) {
  const std::scoped_lock lock(mutex_);
  std::ranges::move(rows, std::back_inserter(results_.rows));
}

void Recorder::describe(const std::map<std::string, Fields>& backends) {
  const std::scoped_lock lock(mutex_);
  results_.context.backends = backends;
}

void Recorder::conclude() {
  const std::scoped_lock lock(mutex_);
  conclude_tests(registry_, results_.rows);
}

Words Recorder::save() {
  Words errors;
  for (const std::string& file : files_) {
    try {
      replace_file(file, render(file, results_, registry_));
    } catch (const Error& error) {
      errors.emplace_back(error.what());
    }
  }
  return errors;
}

// A failure here is not reported: the disk may have room again at the end, which is what counts.
void Recorder::save_now_and_then() {
  const std::scoped_lock lock(mutex_);
  const Duration start = monotonic_now();
  if (start < next_save_ || finished_) return;
  save();
  const Duration end = monotonic_now();
  next_save_ = end + std::max<Duration>(std::chrono::seconds(1), 19 * (end - start));
}

bool Recorder::finish(bool complete) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(finished_, true)) return true;
  results_.complete = complete;
  Words errors = save();
  try {
    if (!results_.rows.empty()) show_(results_);
  } catch (const Error& error) {
    errors.emplace_back(error.what());
  }
  for (const std::string& error : errors) complain(error);
  return errors.empty();
}

}  // namespace wirelap::cli
