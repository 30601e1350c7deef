// Generated from Rust kernels. Do not edit.

#ifndef SYCL_KERNEL_INFO_DECLARED
#define SYCL_KERNEL_INFO_DECLARED
#include <cstddef>

namespace sycl {
inline namespace rust_v1 {
enum class kernel_param_kind : int {
  invalid = 0,
  value = 1,
  element = 2,
  element_mut = 3,
  slice = 4,
  row = 5,
  scatter = 6,
  atomics = 7,
  local = 8,
  reducer = 9,
  objects = 10,
};

struct kernel_param_desc {
  const char *name;
  kernel_param_kind kind;
  std::size_t size;
  std::size_t offset;
  std::size_t element_size;
};

template <class Name> struct KernelInfo;
} // namespace rust_v1
} // namespace sycl
#endif

#ifndef SYCL_KERNEL_INFO_sycl_saxpy_1b5f215d73be5834
#define SYCL_KERNEL_INFO_sycl_saxpy_1b5f215d73be5834 0x6a7e28256b291da3u
struct sycl_saxpy_1b5f215d73be5834;

namespace sycl {
inline namespace rust_v1 {
template <> struct KernelInfo<::sycl_saxpy_1b5f215d73be5834> {
  static constexpr const char *getName() { return "sycl_saxpy_1b5f215d73be5834"; }
  static constexpr const char *getFunctionName() { return "sycl_ffi_tests::saxpy"; }
  static constexpr const char *getInstanceName() { return "sycl_ffi_tests::saxpy"; }
  static constexpr const char *getFileName() { return "tests/ffi/kernels.rs"; }
  static constexpr unsigned getLineNumber() { return 9u; }
  static constexpr unsigned getColumnNumber() { return 4u; }
  static constexpr std::size_t getDimensions() { return 0u; }
  static constexpr bool hasGroups() { return false; }
  static constexpr unsigned getNumParams() { return 3u; }
  static constexpr kernel_param_desc getParamDesc(unsigned i) {
    return i == 0 ? kernel_param_desc{"a", kernel_param_kind(1), 4u, 0u, 4u}
         : i == 1 ? kernel_param_desc{"x", kernel_param_kind(2), 8u, 8u, 4u}
         : i == 2 ? kernel_param_desc{"y", kernel_param_kind(3), 8u, 16u, 4u}
         : kernel_param_desc{nullptr, kernel_param_kind::invalid, 0, 0, 0};
  }
  static constexpr unsigned getNumAspects() { return 0u; }
  static constexpr const char *getAspectName(unsigned) {
    return nullptr;
  }
  static constexpr std::size_t getReqdWorkGroupSize(unsigned) {
    return 0u;
  }
  static constexpr std::size_t getReqdSubGroupSize() { return 0u; }
};
} // namespace rust_v1
} // namespace sycl
#elif SYCL_KERNEL_INFO_sycl_saxpy_1b5f215d73be5834 != 0x6a7e28256b291da3u
#error "Two headers disagree about sycl_saxpy_1b5f215d73be5834. Write both again."
#endif

#ifndef SYCL_KERNEL_INFO_sycl_gather_01a4ebf93e7eb923
#define SYCL_KERNEL_INFO_sycl_gather_01a4ebf93e7eb923 0x0e877e318cf6a29bu
struct sycl_gather_01a4ebf93e7eb923;

namespace sycl {
inline namespace rust_v1 {
template <> struct KernelInfo<::sycl_gather_01a4ebf93e7eb923> {
  static constexpr const char *getName() { return "sycl_gather_01a4ebf93e7eb923"; }
  static constexpr const char *getFunctionName() { return "sycl_ffi_tests::gather"; }
  static constexpr const char *getInstanceName() { return "sycl_ffi_tests::gather"; }
  static constexpr const char *getFileName() { return "tests/ffi/kernels.rs"; }
  static constexpr unsigned getLineNumber() { return 14u; }
  static constexpr unsigned getColumnNumber() { return 4u; }
  static constexpr std::size_t getDimensions() { return 0u; }
  static constexpr bool hasGroups() { return false; }
  static constexpr unsigned getNumParams() { return 3u; }
  static constexpr kernel_param_desc getParamDesc(unsigned i) {
    return i == 0 ? kernel_param_desc{"indices", kernel_param_kind(2), 8u, 0u, 4u}
         : i == 1 ? kernel_param_desc{"from", kernel_param_kind(4), 16u, 8u, 4u}
         : i == 2 ? kernel_param_desc{"to", kernel_param_kind(3), 8u, 24u, 4u}
         : kernel_param_desc{nullptr, kernel_param_kind::invalid, 0, 0, 0};
  }
  static constexpr unsigned getNumAspects() { return 0u; }
  static constexpr const char *getAspectName(unsigned) {
    return nullptr;
  }
  static constexpr std::size_t getReqdWorkGroupSize(unsigned) {
    return 0u;
  }
  static constexpr std::size_t getReqdSubGroupSize() { return 0u; }
};
} // namespace rust_v1
} // namespace sycl
#elif SYCL_KERNEL_INFO_sycl_gather_01a4ebf93e7eb923 != 0x0e877e318cf6a29bu
#error "Two headers disagree about sycl_gather_01a4ebf93e7eb923. Write both again."
#endif

#ifndef SYCL_KERNEL_INFO_sycl_convert_f16_89a6e5e7824d0f25
#define SYCL_KERNEL_INFO_sycl_convert_f16_89a6e5e7824d0f25 0xbcfe3c6f651e5b03u
struct sycl_convert_f16_89a6e5e7824d0f25;

namespace sycl {
inline namespace rust_v1 {
template <> struct KernelInfo<::sycl_convert_f16_89a6e5e7824d0f25> {
  static constexpr const char *getName() { return "sycl_convert_f16_89a6e5e7824d0f25"; }
  static constexpr const char *getFunctionName() { return "sycl_ffi_tests::convert"; }
  static constexpr const char *getInstanceName() { return "sycl_ffi_tests::convert<half::binary16::f16>"; }
  static constexpr const char *getFileName() { return "tests/ffi/kernels.rs"; }
  static constexpr unsigned getLineNumber() { return 19u; }
  static constexpr unsigned getColumnNumber() { return 4u; }
  static constexpr std::size_t getDimensions() { return 0u; }
  static constexpr bool hasGroups() { return false; }
  static constexpr unsigned getNumParams() { return 4u; }
  static constexpr kernel_param_desc getParamDesc(unsigned i) {
    return i == 0 ? kernel_param_desc{"wide", kernel_param_kind(2), 8u, 0u, 4u}
         : i == 1 ? kernel_param_desc{"narrow", kernel_param_kind(3), 8u, 8u, 2u}
         : i == 2 ? kernel_param_desc{"other", kernel_param_kind(2), 8u, 16u, 2u}
         : i == 3 ? kernel_param_desc{"widened", kernel_param_kind(3), 8u, 24u, 4u}
         : kernel_param_desc{nullptr, kernel_param_kind::invalid, 0, 0, 0};
  }
  static constexpr unsigned getNumAspects() { return 0u; }
  static constexpr const char *getAspectName(unsigned) {
    return nullptr;
  }
  static constexpr std::size_t getReqdWorkGroupSize(unsigned) {
    return 0u;
  }
  static constexpr std::size_t getReqdSubGroupSize() { return 0u; }
};
} // namespace rust_v1
} // namespace sycl
#elif SYCL_KERNEL_INFO_sycl_convert_f16_89a6e5e7824d0f25 != 0xbcfe3c6f651e5b03u
#error "Two headers disagree about sycl_convert_f16_89a6e5e7824d0f25. Write both again."
#endif

#ifndef SYCL_KERNEL_INFO_sycl_convert_bf16_bfcc8365b7cca966
#define SYCL_KERNEL_INFO_sycl_convert_bf16_bfcc8365b7cca966 0xa0a335ac931f27f3u
struct sycl_convert_bf16_bfcc8365b7cca966;

namespace sycl {
inline namespace rust_v1 {
template <> struct KernelInfo<::sycl_convert_bf16_bfcc8365b7cca966> {
  static constexpr const char *getName() { return "sycl_convert_bf16_bfcc8365b7cca966"; }
  static constexpr const char *getFunctionName() { return "sycl_ffi_tests::convert"; }
  static constexpr const char *getInstanceName() { return "sycl_ffi_tests::convert<half::bfloat::bf16>"; }
  static constexpr const char *getFileName() { return "tests/ffi/kernels.rs"; }
  static constexpr unsigned getLineNumber() { return 19u; }
  static constexpr unsigned getColumnNumber() { return 4u; }
  static constexpr std::size_t getDimensions() { return 0u; }
  static constexpr bool hasGroups() { return false; }
  static constexpr unsigned getNumParams() { return 4u; }
  static constexpr kernel_param_desc getParamDesc(unsigned i) {
    return i == 0 ? kernel_param_desc{"wide", kernel_param_kind(2), 8u, 0u, 4u}
         : i == 1 ? kernel_param_desc{"narrow", kernel_param_kind(3), 8u, 8u, 2u}
         : i == 2 ? kernel_param_desc{"other", kernel_param_kind(2), 8u, 16u, 2u}
         : i == 3 ? kernel_param_desc{"widened", kernel_param_kind(3), 8u, 24u, 4u}
         : kernel_param_desc{nullptr, kernel_param_kind::invalid, 0, 0, 0};
  }
  static constexpr unsigned getNumAspects() { return 0u; }
  static constexpr const char *getAspectName(unsigned) {
    return nullptr;
  }
  static constexpr std::size_t getReqdWorkGroupSize(unsigned) {
    return 0u;
  }
  static constexpr std::size_t getReqdSubGroupSize() { return 0u; }
};
} // namespace rust_v1
} // namespace sycl
#elif SYCL_KERNEL_INFO_sycl_convert_bf16_bfcc8365b7cca966 != 0xa0a335ac931f27f3u
#error "Two headers disagree about sycl_convert_bf16_bfcc8365b7cca966. Write both again."
#endif

#ifndef SYCL_KERNEL_INFO_sycl_tally_22d2c9aee375cce9
#define SYCL_KERNEL_INFO_sycl_tally_22d2c9aee375cce9 0x16d2cb9c4fd26c12u
struct sycl_tally_22d2c9aee375cce9;

namespace sycl {
inline namespace rust_v1 {
template <> struct KernelInfo<::sycl_tally_22d2c9aee375cce9> {
  static constexpr const char *getName() { return "sycl_tally_22d2c9aee375cce9"; }
  static constexpr const char *getFunctionName() { return "sycl_ffi_tests::tally"; }
  static constexpr const char *getInstanceName() { return "sycl_ffi_tests::tally"; }
  static constexpr const char *getFileName() { return "tests/ffi/kernels.rs"; }
  static constexpr unsigned getLineNumber() { return 25u; }
  static constexpr unsigned getColumnNumber() { return 4u; }
  static constexpr std::size_t getDimensions() { return 0u; }
  static constexpr bool hasGroups() { return false; }
  static constexpr unsigned getNumParams() { return 3u; }
  static constexpr kernel_param_desc getParamDesc(unsigned i) {
    return i == 0 ? kernel_param_desc{"value", kernel_param_kind(2), 8u, 0u, 4u}
         : i == 1 ? kernel_param_desc{"bins", kernel_param_kind(7), 16u, 8u, 4u}
         : i == 2 ? kernel_param_desc{"total", kernel_param_kind(9), 16u, 24u, 4u}
         : kernel_param_desc{nullptr, kernel_param_kind::invalid, 0, 0, 0};
  }
  static constexpr unsigned getNumAspects() { return 0u; }
  static constexpr const char *getAspectName(unsigned) {
    return nullptr;
  }
  static constexpr std::size_t getReqdWorkGroupSize(unsigned) {
    return 0u;
  }
  static constexpr std::size_t getReqdSubGroupSize() { return 0u; }
};
} // namespace rust_v1
} // namespace sycl
#elif SYCL_KERNEL_INFO_sycl_tally_22d2c9aee375cce9 != 0x16d2cb9c4fd26c12u
#error "Two headers disagree about sycl_tally_22d2c9aee375cce9. Write both again."
#endif

#ifndef SYCL_KERNEL_INFO_sycl_reverse_groups_7fca0d64ed3e0b77
#define SYCL_KERNEL_INFO_sycl_reverse_groups_7fca0d64ed3e0b77 0xf7819d80becac8f7u
struct sycl_reverse_groups_7fca0d64ed3e0b77;

namespace sycl {
inline namespace rust_v1 {
template <> struct KernelInfo<::sycl_reverse_groups_7fca0d64ed3e0b77> {
  static constexpr const char *getName() { return "sycl_reverse_groups_7fca0d64ed3e0b77"; }
  static constexpr const char *getFunctionName() { return "sycl_ffi_tests::reverse_groups"; }
  static constexpr const char *getInstanceName() { return "sycl_ffi_tests::reverse_groups"; }
  static constexpr const char *getFileName() { return "tests/ffi/kernels.rs"; }
  static constexpr unsigned getLineNumber() { return 31u; }
  static constexpr unsigned getColumnNumber() { return 4u; }
  static constexpr std::size_t getDimensions() { return 1u; }
  static constexpr bool hasGroups() { return true; }
  static constexpr unsigned getNumParams() { return 2u; }
  static constexpr kernel_param_desc getParamDesc(unsigned i) {
    return i == 0 ? kernel_param_desc{"x", kernel_param_kind(3), 8u, 0u, 4u}
         : i == 1 ? kernel_param_desc{"tile", kernel_param_kind(8), 16u, 8u, 4u}
         : kernel_param_desc{nullptr, kernel_param_kind::invalid, 0, 0, 0};
  }
  static constexpr unsigned getNumAspects() { return 0u; }
  static constexpr const char *getAspectName(unsigned) {
    return nullptr;
  }
  static constexpr std::size_t getReqdWorkGroupSize(unsigned) {
    return 0u;
  }
  static constexpr std::size_t getReqdSubGroupSize() { return 0u; }
};
} // namespace rust_v1
} // namespace sycl
#elif SYCL_KERNEL_INFO_sycl_reverse_groups_7fca0d64ed3e0b77 != 0xf7819d80becac8f7u
#error "Two headers disagree about sycl_reverse_groups_7fca0d64ed3e0b77. Write both again."
#endif

#ifndef SYCL_KERNEL_INFO_sycl_number_a0ab62db8dc80255
#define SYCL_KERNEL_INFO_sycl_number_a0ab62db8dc80255 0x4b3bc5579e4f2aa4u
struct sycl_number_a0ab62db8dc80255;

namespace sycl {
inline namespace rust_v1 {
template <> struct KernelInfo<::sycl_number_a0ab62db8dc80255> {
  static constexpr const char *getName() { return "sycl_number_a0ab62db8dc80255"; }
  static constexpr const char *getFunctionName() { return "sycl_ffi_tests::number"; }
  static constexpr const char *getInstanceName() { return "sycl_ffi_tests::number"; }
  static constexpr const char *getFileName() { return "tests/ffi/kernels.rs"; }
  static constexpr unsigned getLineNumber() { return 38u; }
  static constexpr unsigned getColumnNumber() { return 4u; }
  static constexpr std::size_t getDimensions() { return 2u; }
  static constexpr bool hasGroups() { return false; }
  static constexpr unsigned getNumParams() { return 1u; }
  static constexpr kernel_param_desc getParamDesc(unsigned i) {
    return i == 0 ? kernel_param_desc{"id", kernel_param_kind(3), 8u, 0u, 8u}
         : kernel_param_desc{nullptr, kernel_param_kind::invalid, 0, 0, 0};
  }
  static constexpr unsigned getNumAspects() { return 0u; }
  static constexpr const char *getAspectName(unsigned) {
    return nullptr;
  }
  static constexpr std::size_t getReqdWorkGroupSize(unsigned) {
    return 0u;
  }
  static constexpr std::size_t getReqdSubGroupSize() { return 0u; }
};
} // namespace rust_v1
} // namespace sycl
#elif SYCL_KERNEL_INFO_sycl_number_a0ab62db8dc80255 != 0x4b3bc5579e4f2aa4u
#error "Two headers disagree about sycl_number_a0ab62db8dc80255. Write both again."
#endif

#ifndef SYCL_KERNEL_INFO_sycl_double_ae18387581667a74
#define SYCL_KERNEL_INFO_sycl_double_ae18387581667a74 0x9618cda71bb90141u
struct sycl_double_ae18387581667a74;

namespace sycl {
inline namespace rust_v1 {
template <> struct KernelInfo<::sycl_double_ae18387581667a74> {
  static constexpr const char *getName() { return "sycl_double_ae18387581667a74"; }
  static constexpr const char *getFunctionName() { return "sycl_ffi_tests::double"; }
  static constexpr const char *getInstanceName() { return "sycl_ffi_tests::double"; }
  static constexpr const char *getFileName() { return "tests/ffi/kernels.rs"; }
  static constexpr unsigned getLineNumber() { return 58u; }
  static constexpr unsigned getColumnNumber() { return 4u; }
  static constexpr std::size_t getDimensions() { return 0u; }
  static constexpr bool hasGroups() { return false; }
  static constexpr unsigned getNumParams() { return 3u; }
  static constexpr kernel_param_desc getParamDesc(unsigned i) {
    return i == 0 ? kernel_param_desc{"class", kernel_param_kind(1), 16u, 0u, 16u}
         : i == 1 ? kernel_param_desc{"new", kernel_param_kind(3), 8u, 16u, 8u}
         : i == 2 ? kernel_param_desc{"range", kernel_param_kind(3), 8u, 24u, 4u}
         : kernel_param_desc{nullptr, kernel_param_kind::invalid, 0, 0, 0};
  }
  static constexpr unsigned getNumAspects() { return 0u; }
  static constexpr const char *getAspectName(unsigned) {
    return nullptr;
  }
  static constexpr std::size_t getReqdWorkGroupSize(unsigned) {
    return 0u;
  }
  static constexpr std::size_t getReqdSubGroupSize() { return 0u; }
};
} // namespace rust_v1
} // namespace sycl
#elif SYCL_KERNEL_INFO_sycl_double_ae18387581667a74 != 0x9618cda71bb90141u
#error "Two headers disagree about sycl_double_ae18387581667a74. Write both again."
#endif

#ifndef SYCL_KERNEL_INFO_sycl_ask_fbfcff0683e9b98a
#define SYCL_KERNEL_INFO_sycl_ask_fbfcff0683e9b98a 0x3c448a8746005af7u
struct sycl_ask_fbfcff0683e9b98a;

namespace sycl {
inline namespace rust_v1 {
template <> struct KernelInfo<::sycl_ask_fbfcff0683e9b98a> {
  static constexpr const char *getName() { return "sycl_ask_fbfcff0683e9b98a"; }
  static constexpr const char *getFunctionName() { return "sycl_ffi_tests::ask"; }
  static constexpr const char *getInstanceName() { return "sycl_ffi_tests::ask"; }
  static constexpr const char *getFileName() { return "tests/ffi/kernels.rs"; }
  static constexpr unsigned getLineNumber() { return 64u; }
  static constexpr unsigned getColumnNumber() { return 4u; }
  static constexpr std::size_t getDimensions() { return 0u; }
  static constexpr bool hasGroups() { return false; }
  static constexpr unsigned getNumParams() { return 1u; }
  static constexpr kernel_param_desc getParamDesc(unsigned i) {
    return i == 0 ? kernel_param_desc{"answer", kernel_param_kind(3), 8u, 0u, 4u}
         : kernel_param_desc{nullptr, kernel_param_kind::invalid, 0, 0, 0};
  }
  static constexpr unsigned getNumAspects() { return 0u; }
  static constexpr const char *getAspectName(unsigned) {
    return nullptr;
  }
  static constexpr std::size_t getReqdWorkGroupSize(unsigned) {
    return 0u;
  }
  static constexpr std::size_t getReqdSubGroupSize() { return 0u; }
};
} // namespace rust_v1
} // namespace sycl
#elif SYCL_KERNEL_INFO_sycl_ask_fbfcff0683e9b98a != 0x3c448a8746005af7u
#error "Two headers disagree about sycl_ask_fbfcff0683e9b98a. Write both again."
#endif

#ifndef SYCL_KERNEL_INFO_sycl_offset_6d882565033caa7e
#define SYCL_KERNEL_INFO_sycl_offset_6d882565033caa7e 0x9c96449085a411deu
struct sycl_offset_6d882565033caa7e;

namespace sycl {
inline namespace rust_v1 {
template <> struct KernelInfo<::sycl_offset_6d882565033caa7e> {
  static constexpr const char *getName() { return "sycl_offset_6d882565033caa7e"; }
  static constexpr const char *getFunctionName() { return "sycl_ffi_tests::offset"; }
  static constexpr const char *getInstanceName() { return "sycl_ffi_tests::offset"; }
  static constexpr const char *getFileName() { return "tests/ffi/kernels.rs"; }
  static constexpr unsigned getLineNumber() { return 70u; }
  static constexpr unsigned getColumnNumber() { return 4u; }
  static constexpr std::size_t getDimensions() { return 0u; }
  static constexpr bool hasGroups() { return false; }
  static constexpr unsigned getNumParams() { return 2u; }
  static constexpr kernel_param_desc getParamDesc(unsigned i) {
    return i == 0 ? kernel_param_desc{"by", kernel_param_kind(1), 4u, 0u, 4u}
         : i == 1 ? kernel_param_desc{"x", kernel_param_kind(3), 8u, 8u, 4u}
         : kernel_param_desc{nullptr, kernel_param_kind::invalid, 0, 0, 0};
  }
  static constexpr unsigned getNumAspects() { return 0u; }
  static constexpr const char *getAspectName(unsigned) {
    return nullptr;
  }
  static constexpr std::size_t getReqdWorkGroupSize(unsigned) {
    return 0u;
  }
  static constexpr std::size_t getReqdSubGroupSize() { return 0u; }
};
} // namespace rust_v1
} // namespace sycl
#elif SYCL_KERNEL_INFO_sycl_offset_6d882565033caa7e != 0x9c96449085a411deu
#error "Two headers disagree about sycl_offset_6d882565033caa7e. Write both again."
#endif

#ifndef SYCL_KERNEL_INFO_sycl_greet_ccc8770d520be71b
#define SYCL_KERNEL_INFO_sycl_greet_ccc8770d520be71b 0x7de41020c68e8bb7u
struct sycl_greet_ccc8770d520be71b;

namespace sycl {
inline namespace rust_v1 {
template <> struct KernelInfo<::sycl_greet_ccc8770d520be71b> {
  static constexpr const char *getName() { return "sycl_greet_ccc8770d520be71b"; }
  static constexpr const char *getFunctionName() { return "sycl_ffi_tests::greet"; }
  static constexpr const char *getInstanceName() { return "sycl_ffi_tests::greet"; }
  static constexpr const char *getFileName() { return "tests/ffi/kernels.rs"; }
  static constexpr unsigned getLineNumber() { return 75u; }
  static constexpr unsigned getColumnNumber() { return 4u; }
  static constexpr std::size_t getDimensions() { return 0u; }
  static constexpr bool hasGroups() { return false; }
  static constexpr unsigned getNumParams() { return 0u; }
  static constexpr kernel_param_desc getParamDesc(unsigned) {
    return kernel_param_desc{nullptr, kernel_param_kind::invalid, 0, 0, 0};
  }
  static constexpr unsigned getNumAspects() { return 0u; }
  static constexpr const char *getAspectName(unsigned) {
    return nullptr;
  }
  static constexpr std::size_t getReqdWorkGroupSize(unsigned) {
    return 0u;
  }
  static constexpr std::size_t getReqdSubGroupSize() { return 0u; }
};
} // namespace rust_v1
} // namespace sycl
#elif SYCL_KERNEL_INFO_sycl_greet_ccc8770d520be71b != 0x7de41020c68e8bb7u
#error "Two headers disagree about sycl_greet_ccc8770d520be71b. Write both again."
#endif

namespace kernels {
inline namespace sycl_ask_fbfcff0683e9b98a_alias { using ask_kernel = ::sycl_ask_fbfcff0683e9b98a; }
inline namespace sycl_convert_bf16_bfcc8365b7cca966_alias { using convert_bf16_kernel = ::sycl_convert_bf16_bfcc8365b7cca966; }
inline namespace sycl_convert_f16_89a6e5e7824d0f25_alias { using convert_f16_kernel = ::sycl_convert_f16_89a6e5e7824d0f25; }
inline namespace sycl_double_ae18387581667a74_alias { using double_kernel = ::sycl_double_ae18387581667a74; }
inline namespace sycl_gather_01a4ebf93e7eb923_alias { using gather_kernel = ::sycl_gather_01a4ebf93e7eb923; }
inline namespace sycl_greet_ccc8770d520be71b_alias { using greet_kernel = ::sycl_greet_ccc8770d520be71b; }
inline namespace sycl_number_a0ab62db8dc80255_alias { using number_kernel = ::sycl_number_a0ab62db8dc80255; }
inline namespace sycl_offset_6d882565033caa7e_alias { using offset_kernel = ::sycl_offset_6d882565033caa7e; }
inline namespace sycl_reverse_groups_7fca0d64ed3e0b77_alias { using reverse_groups_kernel = ::sycl_reverse_groups_7fca0d64ed3e0b77; }
inline namespace sycl_saxpy_1b5f215d73be5834_alias { using saxpy_kernel = ::sycl_saxpy_1b5f215d73be5834; }
inline namespace sycl_tally_22d2c9aee375cce9_alias { using tally_kernel = ::sycl_tally_22d2c9aee375cce9; }
}

#if __cplusplus >= 201703L
#if __has_include(<sycl/ext/rust/kernels.hpp>)
#include <sycl/ext/rust/kernels.hpp>

namespace kernels {

#ifndef SYCL_DEFINED_v26bbf7140d939859
#define SYCL_DEFINED_v26bbf7140d939859
inline namespace v26bbf7140d939859 {
[[gnu::visibility("hidden")]] inline ::sycl::event saxpy(
    ::sycl::ext::rust::target on,
    const ::sycl::ext::rust::any_range &range,
    const float &a,
    ::sycl::ext::rust::span<const float> x,
    ::sycl::ext::rust::span<float> y) {
  static const auto &kernel = ::sycl::ext::rust::keep_kernel("sycl_saxpy_1b5f215d73be5834", "value f32, element f32, element_mut f32");
  return on.launch(kernel, range, a, x, y);
}
}
#endif

#ifndef SYCL_DEFINED_vc44953b302564cd3
#define SYCL_DEFINED_vc44953b302564cd3
inline namespace vc44953b302564cd3 {
[[gnu::visibility("hidden")]] inline ::sycl::event gather(
    ::sycl::ext::rust::target on,
    const ::sycl::ext::rust::any_range &range,
    ::sycl::ext::rust::span<const ::std::uint32_t> indices,
    ::sycl::ext::rust::span<const ::std::uint32_t> from,
    ::sycl::ext::rust::span<::std::uint32_t> to) {
  static const auto &kernel = ::sycl::ext::rust::keep_kernel("sycl_gather_01a4ebf93e7eb923", "element u32, slice u32, element_mut u32");
  return on.launch(kernel, range, indices, from, to);
}
}
#endif

#ifndef SYCL_DEFINED_v01928d98bca6fd28
#define SYCL_DEFINED_v01928d98bca6fd28
inline namespace v01928d98bca6fd28 {
[[gnu::visibility("hidden")]] inline ::sycl::event convert_f16(
    ::sycl::ext::rust::target on,
    const ::sycl::ext::rust::any_range &range,
    ::sycl::ext::rust::span<const float> wide,
    ::sycl::ext::rust::span<::sycl::half> narrow,
    ::sycl::ext::rust::span<const ::sycl::half> other,
    ::sycl::ext::rust::span<float> widened) {
  static const auto &kernel = ::sycl::ext::rust::keep_kernel("sycl_convert_f16_89a6e5e7824d0f25", "element f32, element_mut f16, element f16, element_mut f32");
  return on.launch(kernel, range, wide, narrow, other, widened);
}
}
#endif

#ifndef SYCL_DEFINED_v0b2eb9d0676b00b8
#define SYCL_DEFINED_v0b2eb9d0676b00b8
inline namespace v0b2eb9d0676b00b8 {
[[gnu::visibility("hidden")]] inline ::sycl::event convert_bf16(
    ::sycl::ext::rust::target on,
    const ::sycl::ext::rust::any_range &range,
    ::sycl::ext::rust::span<const float> wide,
    ::sycl::ext::rust::span<::sycl::ext::oneapi::bfloat16> narrow,
    ::sycl::ext::rust::span<const ::sycl::ext::oneapi::bfloat16> other,
    ::sycl::ext::rust::span<float> widened) {
  static const auto &kernel = ::sycl::ext::rust::keep_kernel("sycl_convert_bf16_bfcc8365b7cca966", "element f32, element_mut bf16, element bf16, element_mut f32");
  return on.launch(kernel, range, wide, narrow, other, widened);
}
}
#endif

#ifndef SYCL_DEFINED_vfca961c3a82f6859
#define SYCL_DEFINED_vfca961c3a82f6859
inline namespace vfca961c3a82f6859 {
[[gnu::visibility("hidden")]] inline ::sycl::event tally(
    ::sycl::ext::rust::target on,
    const ::sycl::ext::rust::any_range &range,
    ::sycl::ext::rust::span<const ::std::uint32_t> value,
    ::sycl::ext::rust::span<::std::uint32_t> bins,
    ::sycl::ext::rust::result<::std::uint32_t> total) {
  static const auto &kernel = ::sycl::ext::rust::keep_kernel("sycl_tally_22d2c9aee375cce9", "element u32, atomics u32, reducer u32");
  return on.launch(kernel, range, value, bins, total);
}
}
#endif

#ifndef SYCL_DEFINED_v3b28c2a26082bc62
#define SYCL_DEFINED_v3b28c2a26082bc62
inline namespace v3b28c2a26082bc62 {
[[gnu::visibility("hidden")]] inline ::sycl::event reverse_groups(
    ::sycl::ext::rust::target on,
    const ::sycl::nd_range<1> &range,
    ::sycl::ext::rust::span<::std::uint32_t> x,
    ::sycl::ext::rust::local<::std::uint32_t> tile) {
  static const auto &kernel = ::sycl::ext::rust::keep_kernel("sycl_reverse_groups_7fca0d64ed3e0b77", "NdItem<1>, element_mut u32, local u32");
  return on.launch(kernel, range, x, tile);
}
}
#endif

#ifndef SYCL_DEFINED_v5d5bad4a7242cb69
#define SYCL_DEFINED_v5d5bad4a7242cb69
inline namespace v5d5bad4a7242cb69 {
[[gnu::visibility("hidden")]] inline ::sycl::event number(
    ::sycl::ext::rust::target on,
    const ::sycl::range<2> &range,
    ::sycl::ext::rust::span<::std::array<::std::uint32_t, 2>> id) {
  static const auto &kernel = ::sycl::ext::rust::keep_kernel("sycl_number_a0ab62db8dc80255", "Item<2>, element_mut [u32; 2]");
  return on.launch(kernel, range, id);
}
}
#endif

#ifndef SYCL_DEFINED_ve40754f49008050b
#define SYCL_DEFINED_ve40754f49008050b
inline namespace ve40754f49008050b {
struct alignas(4) Point {
  float _0;
  float _1;
};
static_assert(sizeof(Point) == 8 && alignof(Point) == 4 &&
              offsetof(Point, _0) == 0 &&
              offsetof(Point, _1) == 4,
              "this compiler lays the struct out unlike Rust");
}
#endif

#ifndef SYCL_DEFINED_v4c229f22a82c34c5
#define SYCL_DEFINED_v4c229f22a82c34c5
inline namespace v4c229f22a82c34c5 {
struct alignas(16) Motion {
  ::kernels::ve40754f49008050b::Point by;
  ::std::array<::std::uint16_t, 2> default_;
  float gr_e;
};
static_assert(sizeof(Motion) == 16 && alignof(Motion) == 16 &&
              offsetof(Motion, by) == 0 &&
              offsetof(Motion, default_) == 8 &&
              offsetof(Motion, gr_e) == 12,
              "this compiler lays the struct out unlike Rust");
}
#endif

#ifndef SYCL_DEFINED_v1dd362e637e5e708
#define SYCL_DEFINED_v1dd362e637e5e708
inline namespace v1dd362e637e5e708 {
[[gnu::visibility("hidden")]] inline ::sycl::event double_(
    ::sycl::ext::rust::target on,
    const ::sycl::ext::rust::any_range &range_2,
    const ::kernels::v4c229f22a82c34c5::Motion &class_,
    ::sycl::ext::rust::span<::kernels::ve40754f49008050b::Point> new_,
    ::sycl::ext::rust::span<::std::uint32_t> range) {
  static const auto &kernel = ::sycl::ext::rust::keep_kernel("sycl_double_ae18387581667a74", "value {by: {0: f32, 1: f32}, default: [u16; 2], gr\303\266\303\237e: f32}, element_mut {0: f32, 1: f32}, element_mut u32");
  return on.launch(kernel, range_2, class_, new_, range);
}
}
#endif

#ifndef SYCL_DEFINED_v03acd956144ae228
#define SYCL_DEFINED_v03acd956144ae228
inline namespace v03acd956144ae228 {
[[gnu::visibility("hidden")]] inline ::sycl::event ask(
    ::sycl::ext::rust::target on,
    const ::sycl::ext::rust::any_range &range,
    ::sycl::ext::rust::span<::std::uint32_t> answer) {
  static const auto &kernel = ::sycl::ext::rust::keep_kernel("sycl_ask_fbfcff0683e9b98a", "element_mut u32");
  return on.launch(kernel, range, answer);
}
}
#endif

#ifndef SYCL_DEFINED_vfb499a503be723b6
#define SYCL_DEFINED_vfb499a503be723b6
inline namespace vfb499a503be723b6 {
[[gnu::visibility("hidden")]] inline ::sycl::event offset(
    ::sycl::ext::rust::target on,
    const ::sycl::ext::rust::any_range &range,
    ::sycl::ext::rust::integer<::std::uint32_t> by,
    ::sycl::ext::rust::span<::std::uint32_t> x) {
  static const auto &kernel = ::sycl::ext::rust::keep_kernel("sycl_offset_6d882565033caa7e", "value u32, element_mut u32");
  return on.launch(kernel, range, by, x);
}
}
#endif

#ifndef SYCL_DEFINED_v41f4ebef11d8a2d1
#define SYCL_DEFINED_v41f4ebef11d8a2d1
inline namespace v41f4ebef11d8a2d1 {
[[gnu::visibility("hidden")]] inline ::sycl::event greet(
    ::sycl::ext::rust::target on,
    const ::sycl::ext::rust::any_range &range) {
  static const auto &kernel = ::sycl::ext::rust::keep_kernel("sycl_greet_ccc8770d520be71b", "");
  return on.launch(kernel, range);
}
}
#endif

} // namespace kernels
#endif
#endif
