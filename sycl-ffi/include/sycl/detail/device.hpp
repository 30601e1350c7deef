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

// Any driver may be installed, so only what the runtime itself decides is known at compile time.
template <aspect Aspect>
struct any_device_has
    : std::bool_constant<!(Aspect >= aspect::image && Aspect <= aspect::usm_system_allocations)> {};
template <aspect Aspect>
struct all_devices_have : std::bool_constant<Aspect == aspect::queue_profiling> {};
template <aspect Aspect> inline constexpr bool any_device_has_v = any_device_has<Aspect>::value;
template <aspect Aspect> inline constexpr bool all_devices_have_v = all_devices_have<Aspect>::value;

namespace info {
enum class device_type { cpu, gpu, accelerator, custom, automatic, host, all };
enum class partition_property {
  no_partition,
  partition_equally,
  partition_by_counts,
  partition_by_affinity_domain,
};
enum class partition_affinity_domain {
  not_applicable,
  numa,
  L4_cache,
  L3_cache,
  L2_cache,
  L1_cache,
  next_partitionable,
};
} // namespace info

class device;
class platform;

namespace detail {

template <class Selector>
using if_selector = std::enable_if_t<std::is_invocable_r_v<int, Selector &, const device &>>;

template <class Selector> handle<sycl_device_t> select(const Selector &selector);

template <class Class> std::vector<std::string> extensions_of(const Class &it) {
  const std::string text = text_info<Class, SYCL_TEXT_EXTENSIONS>::ask(it);
  std::vector<std::string> names;
  for (std::size_t end = 0, start = 0;
       (start = text.find_first_not_of(' ', end)) != std::string::npos;) {
    end = text.find(' ', start);
    names.push_back(text.substr(start, end - start));
  }
  return names;
}

template <class Class> bool has_extension(const Class &it, const std::string &name) {
  const std::vector<std::string> names = extensions_of(it);
  return std::find(names.begin(), names.end(), name) != names.end();
}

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
  bool has_extension(const std::string &name) const { return detail::has_extension(*this, name); }
  platform get_platform() const;

  template <info::partition_property, class How>
  std::vector<device> create_sub_devices(const How &) const {
    detail::fail(errc::feature_not_supported, "the runtime partitions no device. Partition it with "
                                              "the driver, and import the parts.");
  }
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
      const device candidate = device::ext_rust_from_handle(lent);
      return it.thrown ? -1 : static_cast<int>(it.selector(candidate));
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
  bool has_extension(const std::string &name) const { return detail::has_extension(*this, name); }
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

} // namespace rust_v1
} // namespace sycl

template <> struct std::hash<sycl::device> : sycl::detail::hasher {};
template <> struct std::hash<sycl::platform> : sycl::detail::hasher {};
