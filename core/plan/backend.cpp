#include <sys/mman.h>

#include <algorithm>
#include <wirelap/plan/backend.hpp>

#include "job/host.hpp"
#include "transport/staging.hpp"

namespace wirelap {
namespace {

/// Fills `buffer`, and not with zeros, which some processors and networks move faster than other
/// data.
void write_all(Buffer buffer, Pulse& pulse) {
  constexpr std::size_t piece = std::size_t{64} << 20;
  for (std::size_t start = 0; start < buffer.size; start += piece) {
    const Buffer part = buffer.slice(start, std::min(piece, buffer.size - start));
#ifdef MADV_POPULATE_WRITE
    // This is quicker than a fault for each page.
    if (!detail::is_on_device(part)) ::madvise(part.data, part.size, MADV_POPULATE_WRITE);
#endif
    fill_memory(part, std::byte{0x3f});
    pulse.beat();
  }
}

bool serves(const Memory* memory, std::size_t bytes, MemoryKind kind) {
  return memory != nullptr && memory->buffer().size >= bytes &&
         detail::kind_of(memory->buffer()) == kind;
}

}  // namespace

std::shared_ptr<Memory> Backend::workspace(std::size_t bytes, MemoryKind kind) {
  if (!serves(workspace_.get(), bytes, kind)) {
    workspace_.reset();
    workspace_ = allocate_in(kind, std::max(bytes, history.local));
    history.local = workspace_->buffer().size;
    workspace_is_new_ = true;
    rotation = 0;
  }
  return workspace_;
}

std::shared_ptr<Region> Backend::exposed_workspace(std::size_t bytes, MemoryKind kind) {
  if (job_.any(!serves(exposed_.get(), bytes, kind))) {
    exposed_.reset();
    exposed_ = expose_in(kind, std::max(bytes, history.exposed));
    history.exposed = exposed_->buffer().size;
    exposed_is_new_ = true;
    rotation = 0;
  }
  return exposed_;
}

void Backend::write_new_workspaces() {
  if (std::exchange(workspace_is_new_, false) && workspace_)
    write_all(workspace_->buffer(), job_.pulse());
  if (std::exchange(exposed_is_new_, false) && exposed_)
    write_all(exposed_->buffer(), job_.pulse());
}

void Backend::drop_workspaces() {
  exposed_.reset();
  workspace_.reset();
}

void Backend::note_numa_nodes(Buffer buffer) {
  if (detail::is_on_device(buffer)) return;
  for (const int node : numa_nodes_of(buffer.as())) numa_nodes_.insert(node);
}

const std::set<int>& Backend::numa_nodes() {
  if (workspace_) note_numa_nodes(workspace_->buffer());
  if (exposed_) note_numa_nodes(exposed_->buffer());
  return numa_nodes_;
}

}  // namespace wirelap
