// The part of the ROCm HSA runtime (ROCr 5.2 and later) that Loopgrid uses.
#pragma once

#include "host/backends/common/Library.h"

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <vector>

namespace loopgrid::hsa {

/// Holds one reference to ROCr, which the user's own HIP or OpenMP code may be using too.
struct Runtime final : DriverLibrary {
  /// Throws `Error` if there is no library or no kernel driver.
  Runtime();
  ~Runtime() override;
  std::string describeStatus(int status) const override;

// Each member has the name and the type that the header gives the function.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define LOOPGRID_CALL(name) DriverCall<decltype(::name)> name{*this, #name}
#define LOOPGRID_INFALLIBLE(name) decltype(::name) *name = findFunction<decltype(::name)>(#name)
  // NOLINTEND(bugprone-macro-parentheses)
  LOOPGRID_CALL(hsa_init);
  LOOPGRID_CALL(hsa_shut_down);
  LOOPGRID_CALL(hsa_status_string);
  LOOPGRID_CALL(hsa_system_get_major_extension_table);
  LOOPGRID_CALL(hsa_amd_register_system_event_handler);

  LOOPGRID_CALL(hsa_iterate_agents);
  LOOPGRID_CALL(hsa_agent_get_info);
  LOOPGRID_CALL(hsa_isa_get_info_alt);

  LOOPGRID_CALL(hsa_amd_agent_iterate_memory_pools);
  LOOPGRID_CALL(hsa_amd_memory_pool_get_info);
  LOOPGRID_CALL(hsa_amd_agent_memory_pool_get_info);
  LOOPGRID_CALL(hsa_amd_memory_pool_allocate);
  LOOPGRID_CALL(hsa_amd_memory_pool_free);
  LOOPGRID_CALL(hsa_amd_agents_allow_access);
  LOOPGRID_CALL(hsa_amd_memory_async_copy);

  LOOPGRID_CALL(hsa_code_object_reader_create_from_memory);
  LOOPGRID_CALL(hsa_code_object_reader_destroy);
  LOOPGRID_CALL(hsa_executable_create_alt);
  LOOPGRID_CALL(hsa_executable_load_agent_code_object);
  LOOPGRID_CALL(hsa_executable_freeze);
  LOOPGRID_CALL(hsa_executable_destroy);
  LOOPGRID_CALL(hsa_executable_get_symbol_by_name);
  LOOPGRID_CALL(hsa_executable_symbol_get_info);

  LOOPGRID_CALL(hsa_signal_create);
  LOOPGRID_CALL(hsa_signal_destroy);
  LOOPGRID_INFALLIBLE(hsa_signal_load_scacquire);
  LOOPGRID_INFALLIBLE(hsa_signal_silent_store_relaxed);
  LOOPGRID_INFALLIBLE(hsa_signal_store_screlease);

  LOOPGRID_CALL(hsa_queue_create);
  LOOPGRID_CALL(hsa_queue_destroy);
  LOOPGRID_INFALLIBLE(hsa_queue_load_read_index_scacquire);
  LOOPGRID_INFALLIBLE(hsa_queue_load_write_index_relaxed);
  LOOPGRID_INFALLIBLE(hsa_queue_cas_write_index_relaxed);
#undef LOOPGRID_CALL
#undef LOOPGRID_INFALLIBLE
};

/// Returns the items that `iterate` visits. `owner` is its leading argument, if it has one.
template <class Item, class Iterate, class... Owner>
std::vector<Item> collectItems(const Iterate &iterate, Owner... owner) {
  std::vector<Item> items;
  const auto appendItem = [](Item item, void *list) {
    static_cast<std::vector<Item> *>(list)->push_back(item);
    return HSA_STATUS_SUCCESS;
  };
  iterate(owner..., appendItem, &items);
  return items;
}

/// The value that a `get_info` function writes through its last argument.
template <class Value, class GetInfo, class... Args>
Value queryValue(const GetInfo &getInfo, Args... args) {
  Value value{};
  getInfo(args..., &value);
  return value;
}

/// Owns an HSA handle.
template <class Handle>
class UniqueHandle {
public:
  using Destroy = DriverCall<hsa_status_t(Handle)>;

  UniqueHandle(const Destroy &destroy, Handle handle) : destroy(destroy), handle(handle) {}
  UniqueHandle(const UniqueHandle &) = delete;
  UniqueHandle &operator=(const UniqueHandle &) = delete;
  ~UniqueHandle() { destroy.callUnchecked(handle); }

  Handle operator*() const { return handle; }

private:
  const Destroy &destroy;
  Handle handle;
};

} // namespace loopgrid::hsa
