#include <wirelap/measure/backend.hpp>

namespace wirelap {

std::shared_ptr<Memory> Backend::workspace(std::size_t bytes) {
  if (!workspace_ || workspace_->buffer().size < bytes) {
    workspace_.reset();
    workspace_ = allocate(bytes);
  }
  return workspace_;
}

std::shared_ptr<Region> Backend::exposed_workspace(std::size_t bytes) {
  const std::size_t held = exposed_ ? exposed_->buffer().size : 0;
  if (job_.any(!exposed_ || held < bytes)) {
    exposed_.reset();
    exposed_ = expose(std::max(held, bytes));
  }
  return exposed_;
}

void Backend::drop_workspaces() {
  exposed_.reset();
  workspace_.reset();
}

}  // namespace wirelap
