// Platforms, devices and selectors.
#pragma once

#include <algorithm>

#include "handle.hpp"

namespace sycl {
inline namespace rust_v1 {

enum class aspect : sycl_aspect_t {
  cpu = SYCL_ASPECT_CPU,
  gpu = SYCL_ASPECT_GPU,
  accelerator = SYCL_ASPECT_ACCELERATOR,
  custom = SYCL_ASPECT_CUSTOM,
  emulated = SYCL_ASPECT_EMULATED,
  host_debuggable = SYCL_ASPECT_HOST_DEBUGGABLE,
  fp16 = SYCL_ASPECT_FP16,
  fp64 = SYCL_ASPECT_FP64,
  atomic64 = SYCL_ASPECT_ATOMIC64,
  online_compiler = SYCL_ASPECT_ONLINE_COMPILER,
  native = SYCL_ASPECT_NATIVE,
  offload = SYCL_ASPECT_OFFLOAD,
  queue_profiling = SYCL_ASPECT_QUEUE_PROFILING,
  usm_device_allocations = SYCL_ASPECT_USM_DEVICE_ALLOCATIONS,
  usm_host_allocations = SYCL_ASPECT_USM_HOST_ALLOCATIONS,
  usm_shared_allocations = SYCL_ASPECT_USM_SHARED_ALLOCATIONS,
  image = SYCL_ASPECT_IMAGE,
  online_linker = SYCL_ASPECT_ONLINE_LINKER,
  usm_atomic_host_allocations = SYCL_ASPECT_USM_ATOMIC_HOST_ALLOCATIONS,
  usm_atomic_shared_allocations = SYCL_ASPECT_USM_ATOMIC_SHARED_ALLOCATIONS,
  usm_system_allocations = SYCL_ASPECT_USM_SYSTEM_ALLOCATIONS,
};

namespace info {
enum class device_type { cpu, gpu, accelerator, custom, automatic, host, all };
} // namespace info

class device;
class platform;

namespace detail {

template <class Selector>
using if_selector = std::enable_if_t<std::is_invocable_r_v<int, Selector &, const device &>>;

template <class Selector> handle<sycl_device_t> select(const Selector &selector);

} // namespace detail

class device : public detail::object<device, sycl_device_t> {
public:
  using object::object;
  device() : object(detail::handle<c_type>::from(sycl_select_device, nullptr)) {}
  template <class Selector, class = detail::if_selector<Selector>>
  explicit device(const Selector &selector) : object(detail::select(selector)) {}

  static std::vector<device> get_devices(info::device_type type = info::device_type::all);

  bool has(aspect wanted) const {
    bool answer = false;
    detail::check(sycl_device_has(ext_rust_handle(), static_cast<sycl_aspect_t>(wanted), &answer));
    return answer;
  }
  bool is_cpu() const { return has(aspect::cpu); }
  bool is_gpu() const { return has(aspect::gpu); }
  bool is_accelerator() const { return has(aspect::accelerator); }
  platform get_platform() const;
};

namespace detail {

// No exception may cross the C interface, so one from the selector waits until the call is over.
template <class Selector> handle<sycl_device_t> select(const Selector &selector) {
  struct call {
    std::decay_t<const Selector> selector;
    std::exception_ptr thrown;
  } state{selector, nullptr};
  sycl_selector_t wish{};
  wish.size = sizeof wish;
  wish.data = &state;
  wish.score = [](void *data, const sycl_device_t *lent) noexcept -> std::int32_t {
    call &it = *static_cast<call *>(data);
    try {
      return it.thrown ? -1 : static_cast<int>(it.selector(device::ext_rust_from_handle(lent)));
    } catch (...) {
      it.thrown = std::current_exception();
      return -1;
    }
  };
  sycl_device_t *raw = nullptr;
  const sycl_status_t status = sycl_select_device(&wish, &raw);
  handle<sycl_device_t> chosen(raw);
  if (state.thrown) {
    std::rethrow_exception(state.thrown);
  }
  check(status);
  return chosen;
}

inline info::device_type type_of(const device &it) {
  using type = info::device_type;
  if (it.is_cpu() || it.is_gpu()) {
    return it.is_cpu() ? type::cpu : type::gpu;
  }
  return it.is_accelerator() ? type::accelerator : type::custom;
}

inline std::vector<sycl_device_t *> handles_of(const std::vector<device> &devices) {
  std::vector<sycl_device_t *> lent(devices.size());
  std::transform(devices.begin(), devices.end(), lent.begin(),
                 std::mem_fn(&device::ext_rust_handle));
  return lent;
}

inline std::vector<device> devices_of(const sycl_object_t *object) {
  return objects_from<device>(sycl_get_devices, object);
}

} // namespace detail

class platform : public detail::object<platform, sycl_platform_t> {
public:
  using object::object;
  platform() : platform(device().get_platform()) {}
  template <class Selector, class = detail::if_selector<Selector>>
  explicit platform(const Selector &selector) : platform(device(selector).get_platform()) {}

  static std::vector<platform> get_platforms() {
    return detail::objects_from<platform>(sycl_get_platforms, sycl_backend_t{SYCL_BACKEND_ID_ALL});
  }

  std::vector<device> get_devices(info::device_type type = info::device_type::all) const {
    std::vector<device> chosen;
    for (const device &it : detail::devices_of(ext_rust_handle())) {
      if (type == info::device_type::all || type == detail::type_of(it) ||
          (type == info::device_type::automatic && chosen.empty())) {
        chosen.push_back(it);
      }
    }
    return chosen;
  }

  bool has(aspect wanted) const {
    const std::vector<device> all = get_devices();
    return std::all_of(all.begin(), all.end(), [=](const device &it) { return it.has(wanted); });
  }
};

inline platform device::get_platform() const {
  return platform(
      detail::handle<sycl_platform_t>::from(sycl_device_get_platform, ext_rust_handle()));
}

inline std::vector<device> device::get_devices(info::device_type type) {
  std::vector<device> all;
  for (const platform &it : platform::get_platforms()) {
    const std::vector<device> own = it.get_devices(type);
    all.insert(all.end(), own.begin(), own.end());
  }
  return all;
}

// Equal scores go to the device that the runtime prefers.
inline int default_selector_v(const device &it) {
  return it.is_gpu() ? 500 : it.is_cpu() ? 300 : 75;
}
inline int cpu_selector_v(const device &it) { return it.is_cpu() ? 300 : -1; }
inline int gpu_selector_v(const device &it) { return it.is_gpu() ? 500 : -1; }
inline int accelerator_selector_v(const device &it) { return it.is_accelerator() ? 75 : -1; }

inline auto aspect_selector(const std::vector<aspect> &required,
                            const std::vector<aspect> &denied = {}) {
  return [=](const device &it) {
    const auto has = [&](aspect one) { return it.has(one); };
    const bool suits = std::all_of(required.begin(), required.end(), has) &&
                       std::none_of(denied.begin(), denied.end(), has);
    return suits ? default_selector_v(it) : -1;
  };
}

template <class... Aspects> auto aspect_selector(aspect first, Aspects... others) {
  return aspect_selector(std::vector<aspect>{first, others...});
}

template <aspect... Required> auto aspect_selector() {
  return aspect_selector(std::vector<aspect>{Required...});
}

namespace info::platform {
struct name : detail::text_info<sycl::platform, SYCL_TEXT_NAME> {};
struct vendor : detail::text_info<sycl::platform, SYCL_TEXT_VENDOR> {};
struct version : detail::text_info<sycl::platform, SYCL_TEXT_VERSION> {};
} // namespace info::platform

namespace detail {
template <sycl_number_t What, class Number> using device_number = number_info<device, What, Number>;
} // namespace detail

namespace info::device {
struct name : detail::text_info<sycl::device, SYCL_TEXT_NAME> {};
struct vendor : detail::text_info<sycl::device, SYCL_TEXT_VENDOR> {};
struct version : detail::text_info<sycl::device, SYCL_TEXT_VERSION> {};
struct driver_version : detail::text_info<sycl::device, SYCL_TEXT_DRIVER_VERSION> {};
struct max_compute_units : detail::device_number<SYCL_NUMBER_MAX_COMPUTE_UNITS, std::uint32_t> {};
struct max_work_group_size : detail::device_number<SYCL_NUMBER_MAX_WORK_GROUP_SIZE, std::size_t> {};
struct global_mem_size : detail::device_number<SYCL_NUMBER_GLOBAL_MEM_SIZE, std::uint64_t> {};
struct local_mem_size : detail::device_number<SYCL_NUMBER_LOCAL_MEM_SIZE, std::uint64_t> {};
struct max_mem_alloc_size : detail::device_number<SYCL_NUMBER_MAX_MEM_ALLOC_SIZE, std::uint64_t> {};
struct platform : detail::method_info<sycl::device, sycl::platform, &sycl::device::get_platform> {};

struct device_type {
  using subject = sycl::device;
  using return_type = info::device_type;
  static return_type ask(const subject &it) { return detail::type_of(it); }
};

struct sub_group_sizes {
  using subject = sycl::device;
  using return_type = std::vector<std::size_t>;
  static return_type ask(const subject &it) {
    return detail::list_from<std::size_t>(sycl_device_get_sub_group_sizes, it.ext_rust_handle());
  }
};

struct aspects {
  using subject = sycl::device;
  using return_type = std::vector<aspect>;
  static return_type ask(const subject &it) {
    return_type had;
    for (sycl_aspect_t each = SYCL_ASPECT_CPU; each <= SYCL_ASPECT_USM_SYSTEM_ALLOCATIONS; each++) {
      if (it.has(static_cast<aspect>(each))) {
        had.push_back(static_cast<aspect>(each));
      }
    }
    return had;
  }
};
} // namespace info::device

} // namespace rust_v1
} // namespace sycl

template <> struct std::hash<sycl::device> : sycl::detail::hasher {};
template <> struct std::hash<sycl::platform> : sycl::detail::hasher {};
