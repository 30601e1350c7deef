// What `get_info` can ask of a platform, a device or a context.
#pragma once

#include "context.hpp"
#include "range.hpp"

namespace sycl {
inline namespace rust_v1 {

enum class memory_order { relaxed, acquire, release, acq_rel, seq_cst };
enum class memory_scope { work_item, sub_group, work_group, device, system };

// The name of a built-in kernel. No device has one here, so there is no object of this class.
class kernel_id {
public:
  kernel_id() = delete;
  const char *get_name() const noexcept { return name_; }

private:
  const char *name_;
};

namespace info {
// The values of these three are the C interface's: two lists of numbers, and one of bits.
enum class local_mem_type { none, local, global };
enum class global_mem_cache_type { none, read_only, read_write };
enum class fp_config {
  denorm,
  inf_nan,
  round_to_nearest,
  round_to_zero,
  round_to_inf,
  fma,
  soft_float,
  correctly_rounded_divide_sqrt,
};
enum class execution_capability { exec_kernel, exec_native_kernel };
} // namespace info

namespace detail {

template <class Class, class Answer> struct descriptor {
  using subject = Class;
  using return_type = Answer;
};

template <sycl_number_t What, class Number = std::uint32_t>
using device_number = number_info<device, What, Number>;

// The answer about something that the runtime has no interface for: zero, false or an empty list.
template <class Answer> struct absent : descriptor<device, Answer> {
  static Answer ask(const device &) { return {}; }
};

template <aspect Aspect> struct aspect_info : descriptor<device, bool> {
  static bool ask(const device &it) { return it.has(Aspect); }
};

template <class Class> struct extensions_info : descriptor<Class, std::vector<std::string>> {
  static std::vector<std::string> ask(const Class &it) { return extensions_of(it); }
};

inline void expect_opencl(backend actual) {
  if (actual != backend::opencl) {
    fail(errc::invalid, "only OpenCL has this descriptor. Check `get_backend()` first.");
  }
}

template <class Descriptor> struct only_opencl : Descriptor {
  static typename Descriptor::return_type ask(const typename Descriptor::subject &it) {
    expect_opencl(it.get_backend());
    return Descriptor::ask(it);
  }
};

// Those of the `choices` that are paired with a bit of `bits`.
template <class Enum>
std::vector<Enum> chosen_by(std::uint64_t bits,
                            std::initializer_list<std::pair<Enum, unsigned>> choices) {
  std::vector<Enum> chosen;
  for (const auto &[choice, mask] : choices) {
    if ((bits & mask) != 0) {
      chosen.push_back(choice);
    }
  }
  return chosen;
}

template <sycl_number_t What> struct fp_info : descriptor<device, std::vector<info::fp_config>> {
  static std::vector<info::fp_config> ask(const device &it) {
    std::vector<info::fp_config> had;
    const std::uint64_t bits = number(it.ext_rust_handle(), What);
    for (int each = 0; each <= static_cast<int>(info::fp_config::correctly_rounded_divide_sqrt);
         each++) {
      if ((bits >> each & 1) != 0) {
        had.push_back(static_cast<info::fp_config>(each));
      }
    }
    return had;
  }
};

inline std::uint64_t common_bits(const device &it, sycl_number_t what) {
  return number(it.ext_rust_handle(), what);
}

// The bits that all of the context's devices have.
inline std::uint64_t common_bits(const context &all, sycl_number_t what) {
  std::uint64_t bits = ~std::uint64_t{0};
  for (const device &it : all.get_devices()) {
    bits &= common_bits(it, what);
  }
  return bits;
}

template <class Class, sycl_number_t What>
struct orders_info : descriptor<Class, std::vector<memory_order>> {
  static std::vector<memory_order> ask(const Class &it) {
    using order = memory_order;
    return chosen_by<order>(common_bits(it, What), {{order::relaxed, 1},
                                                    {order::acquire, 2},
                                                    {order::release, 2},
                                                    {order::acq_rel, 2},
                                                    {order::seq_cst, 4}});
  }
};

// What holds within a work-group holds within its parts too.
template <class Class, sycl_number_t What>
struct scopes_info : descriptor<Class, std::vector<memory_scope>> {
  static std::vector<memory_scope> ask(const Class &it) {
    using scope = memory_scope;
    return chosen_by<scope>(common_bits(it, What), {{scope::work_item, 16},
                                                    {scope::sub_group, 16},
                                                    {scope::work_group, 16},
                                                    {scope::device, 32},
                                                    {scope::system, 64}});
  }
};

inline constexpr sycl_number_t atomics = SYCL_NUMBER_ATOMIC_MEMORY_CAPABILITIES,
                               fences = SYCL_NUMBER_ATOMIC_FENCE_CAPABILITIES;

// `Type` counts the types of number as sycl.h does.
template <sycl_number_t Type>
using preferred_width = device_number<SYCL_NUMBER_PREFERRED_VECTOR_WIDTHS + Type>;
template <sycl_number_t Type>
using native_width = device_number<SYCL_NUMBER_NATIVE_VECTOR_WIDTHS + Type>;

} // namespace detail

namespace info::platform {
struct name : detail::text_info<sycl::platform, SYCL_TEXT_NAME> {};
struct vendor : detail::text_info<sycl::platform, SYCL_TEXT_VENDOR> {};
struct version : detail::text_info<sycl::platform, SYCL_TEXT_VERSION> {};
struct profile : detail::only_opencl<detail::text_info<sycl::platform, SYCL_TEXT_PROFILE>> {};
struct extensions : detail::extensions_info<sycl::platform> {};
} // namespace info::platform

namespace info::device {

// What the device is.
struct name : detail::text_info<sycl::device, SYCL_TEXT_NAME> {};
struct vendor : detail::text_info<sycl::device, SYCL_TEXT_VENDOR> {};
struct vendor_id : detail::device_number<SYCL_NUMBER_VENDOR_ID> {};
struct version : detail::text_info<sycl::device, SYCL_TEXT_VERSION> {};
struct driver_version : detail::text_info<sycl::device, SYCL_TEXT_DRIVER_VERSION> {};
struct profile : detail::only_opencl<detail::text_info<sycl::device, SYCL_TEXT_PROFILE>> {};
struct extensions : detail::extensions_info<sycl::device> {};
struct platform : detail::method_info<sycl::device, sycl::platform, &sycl::device::get_platform> {};

struct backend_version : detail::descriptor<sycl::device, std::string> {
  static return_type ask(const subject &it) {
    return it.get_platform().get_info<info::platform::version>();
  }
};

struct device_type : detail::descriptor<sycl::device, info::device_type> {
  static return_type ask(const subject &it) { return detail::type_of(it); }
};

struct aspects : detail::descriptor<sycl::device, std::vector<aspect>> {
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

// A driver lists only the devices that it can use.
struct is_available : detail::descriptor<sycl::device, bool> {
  static bool ask(const subject &) { return true; }
};

// The runtime copies numbers between the host and a device as they are, so it serves only devices
// with the host's byte order.
struct is_endian_little : detail::descriptor<sycl::device, bool> {
  static bool ask(const subject &) {
    const std::uint16_t one = 1;
    return *reinterpret_cast<const unsigned char *>(&one) == 1;
  }
};

struct is_compiler_available : detail::aspect_info<aspect::online_compiler> {};
struct is_linker_available : detail::aspect_info<aspect::online_linker> {};
struct queue_profiling : detail::aspect_info<aspect::queue_profiling> {};
struct profiling_timer_resolution
    : detail::device_number<SYCL_NUMBER_PROFILING_TIMER_RESOLUTION, std::size_t> {};
struct preferred_interop_user_sync
    : detail::only_opencl<detail::device_number<SYCL_NUMBER_PREFERRED_INTEROP_USER_SYNC, bool>> {};

// Kernels.
struct max_compute_units : detail::device_number<SYCL_NUMBER_MAX_COMPUTE_UNITS> {};
struct max_clock_frequency : detail::device_number<SYCL_NUMBER_MAX_CLOCK_FREQUENCY> {};
struct max_work_group_size : detail::device_number<SYCL_NUMBER_MAX_WORK_GROUP_SIZE, std::size_t> {};
struct max_parameter_size : detail::device_number<SYCL_NUMBER_MAX_PARAMETER_SIZE, std::size_t> {};
struct printf_buffer_size : detail::device_number<SYCL_NUMBER_PRINTF_BUFFER_SIZE, std::size_t> {};

struct max_work_item_dimensions : detail::descriptor<sycl::device, std::uint32_t> {
  static return_type ask(const subject &) { return std::extent_v<decltype(sycl_launch_t::global)>; }
};

template <int Dimensions = 3>
struct max_work_item_sizes : detail::descriptor<sycl::device, range<Dimensions>> {
  static range<Dimensions> ask(const sycl::device &it) {
    range<Dimensions> most;
    sycl_number_t axis = SYCL_NUMBER_MAX_WORK_ITEMS_X;
    for (int each = Dimensions - 1; each >= 0; each--) {
      most[each] = detail::number(it.ext_rust_handle(), axis++);
    }
    return most;
  }
};

struct sub_group_sizes : detail::descriptor<sycl::device, std::vector<std::size_t>> {
  static return_type ask(const subject &it) {
    return detail::list_from<std::size_t>(sycl_device_get_sub_group_sizes, it.ext_rust_handle());
  }
};

struct max_num_sub_groups : detail::descriptor<sycl::device, std::uint32_t> {
  static return_type ask(const subject &it) {
    const std::vector<std::size_t> sizes = sub_group_sizes::ask(it);
    if (sizes.empty()) {
      detail::fail(errc::feature_not_supported, "the driver does not tell the sizes of sub-groups. "
                                                "Handle this error, and use a default.");
    }
    const std::size_t least = *std::min_element(sizes.begin(), sizes.end());
    return static_cast<return_type>((max_work_group_size::ask(it) + least - 1) / least);
  }
};

struct execution_capabilities
    : detail::descriptor<sycl::device, std::vector<execution_capability>> {
  static return_type ask(const subject &it) {
    detail::expect_opencl(it.get_backend());
    return_type had{execution_capability::exec_kernel};
    if (detail::number(it.ext_rust_handle(), SYCL_NUMBER_EXECUTES_NATIVE_KERNELS) != 0) {
      had.push_back(execution_capability::exec_native_kernel);
    }
    return had;
  }
};

// Numbers.
struct preferred_vector_width_char : detail::preferred_width<0> {};
struct preferred_vector_width_short : detail::preferred_width<1> {};
struct preferred_vector_width_int : detail::preferred_width<2> {};
struct preferred_vector_width_long : detail::preferred_width<3> {};
struct preferred_vector_width_long_long : detail::preferred_width<3> {};
struct preferred_vector_width_half : detail::preferred_width<4> {};
struct preferred_vector_width_float : detail::preferred_width<5> {};
struct preferred_vector_width_double : detail::preferred_width<6> {};
struct native_vector_width_char : detail::native_width<0> {};
struct native_vector_width_short : detail::native_width<1> {};
struct native_vector_width_int : detail::native_width<2> {};
struct native_vector_width_long : detail::native_width<3> {};
struct native_vector_width_long_long : detail::native_width<3> {};
struct native_vector_width_half : detail::native_width<4> {};
struct native_vector_width_float : detail::native_width<5> {};
struct native_vector_width_double : detail::native_width<6> {};
struct half_fp_config : detail::fp_info<SYCL_NUMBER_HALF_FP_CONFIG> {};
struct single_fp_config : detail::fp_info<SYCL_NUMBER_SINGLE_FP_CONFIG> {};
struct double_fp_config : detail::fp_info<SYCL_NUMBER_DOUBLE_FP_CONFIG> {};

// Memory.
struct address_bits : detail::device_number<SYCL_NUMBER_ADDRESS_BITS> {};
struct mem_base_addr_align : detail::device_number<SYCL_NUMBER_MEM_BASE_ADDR_ALIGN> {};
struct max_mem_alloc_size : detail::device_number<SYCL_NUMBER_MAX_MEM_ALLOC_SIZE, std::uint64_t> {};
struct global_mem_size : detail::device_number<SYCL_NUMBER_GLOBAL_MEM_SIZE, std::uint64_t> {};
struct global_mem_cache_type
    : detail::device_number<SYCL_NUMBER_GLOBAL_MEM_CACHE_TYPE, info::global_mem_cache_type> {};
struct global_mem_cache_line_size : detail::device_number<SYCL_NUMBER_GLOBAL_MEM_CACHE_LINE_SIZE> {
};
struct global_mem_cache_size
    : detail::device_number<SYCL_NUMBER_GLOBAL_MEM_CACHE_SIZE, std::uint64_t> {};
struct local_mem_size : detail::device_number<SYCL_NUMBER_LOCAL_MEM_SIZE, std::uint64_t> {};
struct local_mem_type : detail::device_number<SYCL_NUMBER_LOCAL_MEM_TYPE, info::local_mem_type> {};
struct max_constant_buffer_size
    : detail::device_number<SYCL_NUMBER_MAX_CONSTANT_BUFFER_SIZE, std::uint64_t> {};
struct max_constant_args : detail::device_number<SYCL_NUMBER_MAX_CONSTANT_ARGS> {};
struct error_correction_support
    : detail::device_number<SYCL_NUMBER_ERROR_CORRECTION_SUPPORT, bool> {};
struct host_unified_memory : detail::device_number<SYCL_NUMBER_HOST_UNIFIED_MEMORY, bool> {};
struct atomic_memory_order_capabilities : detail::orders_info<sycl::device, detail::atomics> {};
struct atomic_fence_order_capabilities : detail::orders_info<sycl::device, detail::fences> {};
struct atomic_memory_scope_capabilities : detail::scopes_info<sycl::device, detail::atomics> {};
struct atomic_fence_scope_capabilities : detail::scopes_info<sycl::device, detail::fences> {};

// The runtime has no images and no built-in kernels, and partitions no device.
struct image_support : detail::aspect_info<aspect::image> {};
struct max_read_image_args : detail::absent<std::uint32_t> {};
struct max_write_image_args : detail::absent<std::uint32_t> {};
struct max_samplers : detail::absent<std::uint32_t> {};
struct image2d_max_width : detail::absent<std::size_t> {};
struct image2d_max_height : detail::absent<std::size_t> {};
struct image3d_max_width : detail::absent<std::size_t> {};
struct image3d_max_height : detail::absent<std::size_t> {};
struct image3d_max_depth : detail::absent<std::size_t> {};
struct image_max_buffer_size : detail::absent<std::size_t> {};
struct built_in_kernel_ids : detail::absent<std::vector<kernel_id>> {};
struct built_in_kernels : detail::absent<std::vector<std::string>> {};
struct partition_max_sub_devices : detail::absent<std::uint32_t> {};
struct partition_properties : detail::absent<std::vector<partition_property>> {};
struct partition_affinity_domains : detail::absent<std::vector<partition_affinity_domain>> {};
struct partition_type_property : detail::absent<partition_property> {};
struct partition_type_affinity_domain : detail::absent<partition_affinity_domain> {};

struct parent_device : detail::descriptor<sycl::device, sycl::device> {
  static return_type ask(const subject &it) {
    return subject(
        detail::handle<sycl_device_t>::from(sycl_device_get_parent, it.ext_rust_handle()));
  }
};

} // namespace info::device

namespace info::context {
struct devices
    : detail::method_info<sycl::context, std::vector<sycl::device>, &sycl::context::get_devices> {};
struct platform : detail::method_info<sycl::context, sycl::platform, &sycl::context::get_platform> {
};
struct atomic_memory_order_capabilities : detail::orders_info<sycl::context, detail::atomics> {};
struct atomic_fence_order_capabilities : detail::orders_info<sycl::context, detail::fences> {};
struct atomic_memory_scope_capabilities : detail::scopes_info<sycl::context, detail::atomics> {};
struct atomic_fence_scope_capabilities : detail::scopes_info<sycl::context, detail::fences> {};
} // namespace info::context

} // namespace rust_v1
} // namespace sycl
