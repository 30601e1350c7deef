// SYCL's buffers, accessors, descriptors and lifetimes, on the default device. With an argument,
// the kernels come from that bundle file.
#include <future>
#include <list>
#include <numeric>
#include <random>

#include <kernels.hpp>

#include "expect.h"

using numbers = std::vector<int>;
using sycl::handler;

#if !SYCL_EXT_ONEAPI_ENQUEUE_NATIVE_COMMAND || !SYCL_EXT_ONEAPI_ENQUEUE_BARRIER
#error "a feature macro is missing"
#endif

namespace {

template <class Buffer> numbers contents(Buffer &of) {
  const sycl::host_accessor all(of, sycl::read_only);
  return {all.begin(), all.end()};
}

sycl::event add(const sycl::queue &queue, sycl::buffer<int> &to, int step) {
  return queue.submit([&](handler &group) {
    const sycl::accessor all(to, group);
    group.host_task([=] { std::for_each(all.begin(), all.end(), [=](int &it) { it += step; }); });
  });
}

bool is_complete(const sycl::event &it) {
  return it.get_info<sycl::info::event::command_execution_status>() ==
         sycl::info::event_command_status::complete;
}

// Holds up the host tasks that it makes, until it is opened.
struct gate {
  std::promise<void> opener;
  std::shared_future<void> opened = opener.get_future().share();

  auto task() const {
    return [opened = opened](handler &group) { group.host_task([=] { opened.wait(); }); };
  }
};

void ids() {
  const sycl::id<2> sum = sycl::id(1, 2) * 3 + sycl::range(10, 20);
  EXPECT(sum == sycl::id(13, 26) && (sum % 10 < 5) == sycl::id(1, 0) && sycl::id<3>()[2] == 0);
  sycl::id one(4);
  EXPECT(one++ == 4 && 5 == one && numbers(6, 7)[one] == 7 && ((10 - one) << 1) == 10);
}

void write_back(const sycl::queue &queue) {
  numbers plain{1, 2}, kept{1, 2}, elsewhere(2), appended;
  const numbers constant{1, 2};
  const auto shared = std::make_shared<int>(1);
  {
    sycl::buffer a(plain), b(kept), c(constant), d(kept.begin(), kept.end());
    sycl::buffer<int> e(shared, 1), zeros(2);
    b.set_write_back(false);
    c.set_final_data(elsewhere.data());
    d.set_final_data(std::back_inserter(appended));
    for (sycl::buffer<int> *it : {&a, &b, &c, &d, &e, &zeros}) {
      add(queue, *it, 10);
    }
    EXPECT(contents(zeros) == numbers{10, 10});
  }
  EXPECT(plain == numbers{11, 12} && kept == numbers{1, 2} && constant == numbers{1, 2});
  EXPECT(elsewhere == plain && appended == plain && *shared == 11);

  // No command uses these, and only the first is written.
  {
    sycl::buffer written(constant), only_read(constant);
    written.set_final_data(plain.data());
    only_read.set_final_data(elsewhere.data());
    written.get_host_access()[1] = 5;
    EXPECT(contents(only_read) == constant);
  }
  EXPECT(plain == numbers{1, 5} && constant == numbers{1, 2} && elsewhere == numbers{11, 12});

  // The last copy of this buffer goes inside a command that uses it.
  gate before;
  std::promise<int> written;
  int lone = 0;
  queue.submit(before.task());
  queue.submit([&](handler &group) {
    sycl::buffer<int> last(
        std::shared_ptr<int>(&lone, [&](const int *it) { written.set_value(*it); }), 1);
    const sycl::accessor all(last, group);
    group.host_task([all, last] { all[0] = 8; });
  });
  before.opener.set_value();
  EXPECT(written.get_future().get() == 8);
}

void host_accessors(const sycl::queue &queue) {
  // The first round begins before any command has used the buffer, and the second after.
  sycl::buffer<int> x(2);
  for (const int round : {1, 2}) {
    sycl::event later;
    {
      const sycl::host_accessor all(x);
      const sycl::host_accessor again(x, sycl::read_only);
      all[0] = round;
      EXPECT(again[0] == round);
      later = add(queue, x, 10);
      all[1] = round;
      EXPECT(!is_complete(later));
      EXPECT_THROW(invalid, "wait for ever", sycl::host_accessor(x, sycl::read_only))
    }
    EXPECT(contents(x) == numbers(2, round + 10) && is_complete(later));
  }
  {
    // Readers do not wait for each other.
    const sycl::host_accessor reader(x, sycl::read_only);
    int seen = 0;
    queue
        .submit([&](handler &group) {
          group.copy(sycl::accessor(x, group, 1, sycl::read_only), &seen);
        })
        .wait();
    int array[2] = {};
    queue.copy(sycl::accessor(x, sycl::read_only), array).wait();
    EXPECT(seen == reader[0] && array[1] == reader[1]);
    EXPECT_THROW(invalid, "wait for ever", x.get_host_access())
  }

  numbers own{1, 2};
  sycl::buffer pinned(own, {sycl::property::buffer::use_host_ptr()});
  add(queue, pinned, 1);
  EXPECT(pinned.get_host_access().get_pointer() == own.data() && own == numbers{2, 3});
  const sycl::host_accessor<int, 0> first(pinned);
  first = first + 5;
  EXPECT(own[0] == 7);
}

void threads_take_turns(const sycl::queue &queue) {
  sycl::buffer<int> total(1);
  const auto count = [&] {
    const sycl::queue own(queue.get_context(), queue.get_device());
    for (int each = 0; each < 10; each++) {
      total.get_host_access()[0]++;
      add(own, total, 100);
    }
  };
  std::thread other(count);
  count();
  other.join();
  EXPECT(contents(total) == numbers{2020});
}

// Fills and copies of random boxes, against plain loops.
void boxes(const sycl::queue &queue) {
  const sycl::range whole(3, 4, 5);
  std::mt19937 random(1); // NOLINT(cert-msc32-c, cert-msc51-cpp): the test is to repeat.
  numbers model(whole.size());
  std::iota(model.begin(), model.end(), 0);
  sycl::buffer<int, 3> x(std::as_const(model).data(), whole);
  sycl::buffer<int> line(whole.size());
  for (int round = 0; round < 24; round++) {
    sycl::range<3> size;
    sycl::id<3> start;
    for (int each = 0; each < 3; each++) {
      size[each] = random() % 2 == 0 ? whole[each] : random() % whole[each];
      start[each] = random() % (whole[each] - size[each] + 1);
    }
    std::vector<std::size_t> positions;
    for (std::size_t at = 0; at < model.size(); at++) {
      const sycl::id<3> index = sycl::id<3>(at / 20, at / 5 % 4, at % 5) - start;
      if ((index < size) == sycl::id(1, 1, 1)) {
        positions.push_back(at);
      }
    }
    numbers fresh(size.size()), old(size.size()), copied(size.size());
    std::iota(fresh.begin(), fresh.end(), 100 * round);
    const sycl::accessor part(x, size, start);
    queue.copy(part, old.data());
    queue.copy(part, sycl::accessor(line, sycl::write_only, sycl::no_init));
    queue.copy(sycl::accessor(line, size.size(), sycl::read_only), copied.data());
    (round % 2 == 0 ? queue.copy(fresh.data(), part) : queue.fill(part, round)).wait();
    const sycl::host_accessor after(x, size, start, sycl::read_only);
    for (std::size_t each = 0; each < positions.size(); each++) {
      EXPECT(old[each] == model[positions[each]] && copied[each] == old[each]);
      model[positions[each]] = round % 2 == 0 ? fresh[each] : round;
    }
    EXPECT(contents(x) == model);
    EXPECT(after.empty() ||
           (after[0][0][0] == model[positions.front()] &&
            after[size - 1] == model[positions.back()] && *after.rbegin() == after[size - 1]));
  }
}

void parts_and_other_types(const sycl::queue &queue) {
  numbers host{0, 1, 2, 3, 4, 5};
  sycl::buffer<int, 2> grid(host.data(), {3, 2});
  sycl::buffer<int> all = grid.reinterpret<int, 1>(), low(all, 0, 3), high(all, 3, 3);
  EXPECT(high.is_sub_buffer() && grid.reinterpret<char, 1>().size() == 6 * sizeof(int));
  {
    // Sub-buffers that are apart do not wait for each other.
    const sycl::host_accessor held(low);
    add(queue, high, 10).wait();
    held[0] = 7;
  }
  queue.submit([&](handler &group) {
    const sycl::accessor wide(grid, group, sycl::read_only);
    const sycl::accessor narrow(high, group, 2, 1, sycl::write_only_host_task);
    group.host_task([=] { narrow[0] = wide[0][0] + wide[{2, 1}] + narrow.get_pointer()[0]; });
  });
  queue.update_host(sycl::accessor(grid, sycl::read_only)).wait();
  EXPECT(host == numbers{7, 1, 2, 13, 35, 15});

  EXPECT_THROW(invalid, "no sub-buffers", sycl::buffer<int>(low, 0, 1))
  EXPECT_THROW(invalid, "outside its parent", sycl::buffer<int>(all, 4, SIZE_MAX - 2))
  EXPECT_THROW(invalid, "consecutive", sycl::buffer<int, 2>(grid, {0, 0}, {2, 1}))
  EXPECT_THROW(invalid, "sizes equal", low.reinterpret<double>())
  EXPECT_THROW(invalid, "outside its buffer", sycl::accessor(low, 2, 2))
  EXPECT_THROW(invalid, "no_init", sycl::accessor(low, sycl::read_only, sycl::no_init))
  EXPECT_THROW(invalid, "fewer bytes", queue.copy(sycl::accessor(low), sycl::accessor(high, 2)))
  EXPECT_THROW(accessor, "not on the host", low.get_access()[0] = 1)
  EXPECT_THROW(memory_allocation, "range", sycl::buffer<int, 2>({SIZE_MAX / 2, 4}))
  sycl::buffer<int> bound(1, {sycl::property::buffer::context_bound(queue.get_context())});
  const sycl::queue apart(sycl::context(queue.get_device()), queue.get_device());
  if (apart.get_context() != queue.get_context()) {
    EXPECT_THROW(invalid, "another context", add(apart, bound, 1))
  }
}

void launches(const sycl::queue &queue) {
  std::vector<float> x{1, 2, 3, 4}, y(4, 10);
  std::uint32_t sum = 5;
  {
    sycl::buffer<float, 2> rows(x.data(), {2, 2});
    sycl::buffer ys(y);
    const auto saxpy = [&](handler &group) {
      kernels::saxpy(
          group, 2, 2,
          sycl::accessor(rows, group, sycl::range(1, 2), sycl::id(1, 0), sycl::read_only),
          sycl::accessor(ys, group, 2, 1));
    };
    queue.submit(saxpy);
    sycl::queue(sycl::context(queue.get_device()), queue.get_device()).submit(saxpy);
    EXPECT_THROW(kernel_argument, "not consecutive", queue.submit([&](handler &group) {
      group.set_arg(0, rows.get_access(group, {2, 1}));
    }))
    // The second column goes to a row of another buffer, and is then added to the first column.
    sycl::buffer<float, 2> flipped({1, 2});
    queue.submit([&](handler &group) {
      kernels::flip(group, {2, 1}, rows.get_access(group, {2, 1}, {0, 1}),
                    flipped.get_access(group));
    });
    queue.submit([&](handler &group) {
      kernels::saxpy(group, sycl::range(2, 1), 1, flipped.get_access(group),
                     rows.get_access(group, {2, 1}));
    });
    EXPECT_THROW(kernel_argument, "`require`", queue.submit([&](handler &group) {
      kernels::saxpy(group, 4, 2, rows.get_access(group), sycl::accessor(ys));
    }))

    const std::list<std::uint32_t> listed{1, 2, 6};
    sycl::buffer values(listed.begin(), listed.end());
    sycl::buffer<std::uint32_t> bins(4), total(&sum, 1);
    queue.submit([&](handler &group) {
      kernels::tally(group, 3, values.get_access(group), bins.get_access(group),
                     total.get_access(group));
    });
    EXPECT(contents(bins) == numbers{0, 1, 2, 0});
  }
  EXPECT(x == std::vector<float>{3, 2, 7, 4} && y == std::vector<float>{10, 22, 26, 10});
  EXPECT(sum == 14);

  // An accessor orders its command even if the command does not use it.
  sycl::buffer<int> token(1);
  const sycl::queue other(queue.get_context(), queue.get_device());
  gate first;
  queue.submit([&](handler &group) {
    token.get_access(group);
    first.task()(group);
  });
  const sycl::event second = other.submit([&](handler &group) {
    token.get_access(group);
    group.ext_oneapi_barrier();
  });
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
  EXPECT(!is_complete(second));
  first.opener.set_value();
}

void events_outlive_their_queues(const sycl::device &device) {
  gate first;
  int handled = 0;
  sycl::event held, failed;
  {
    const sycl::queue brief(device, [&](const sycl::exception_list &) { handled++; });
    held = brief.submit(first.task());
    failed = brief.submit([&](handler &group) {
      group.depends_on(held);
      group.host_task([] { throw 1; });
    });
  }
  EXPECT(!is_complete(held) && failed.get_wait_list() == std::vector{held});
  first.opener.set_value();
  failed.wait_and_throw();
  EXPECT(handled == 1 && sycl::event() != sycl::event());
}

void descriptors(const sycl::device &device) {
  namespace info = sycl::info::device;
  const sycl::range<3> sizes = device.get_info<info::max_work_item_sizes<3>>();
  EXPECT(sizes[2] == device.get_info<info::max_work_item_sizes<1>>()[0] && sizes[2] >= sizes[0] &&
         sizes[0] > 1);
  EXPECT(device.get_info<info::address_bits>() == 8 * sizeof(void *));
  EXPECT(device.get_info<info::half_fp_config>().empty() != device.has(sycl::aspect::fp16));
  EXPECT((device.get_info<info::native_vector_width_double>() != 0) ==
         device.has(sycl::aspect::fp64));
  const auto floats = device.get_info<info::single_fp_config>();
  EXPECT(std::count(floats.begin(), floats.end(), sycl::info::fp_config::round_to_nearest) == 1);
  EXPECT(device.get_info<info::atomic_memory_order_capabilities>().at(0) ==
         sycl::memory_order::relaxed);
  switch (device.get_backend()) {
  case sycl::backend::opencl:
    EXPECT(device.has_extension("cl_khr_fp64") == device.has(sycl::aspect::fp64));
    EXPECT(device.get_info<info::profile>().find("_PROFILE") != std::string::npos);
    return;
  case sycl::backend::ext_oneapi_cuda:
    EXPECT(device.get_info<info::vendor_id>() == 0x10de && sizes == sycl::range(64, 1024, 1024));
    break;
  case sycl::backend::ext_oneapi_hip:
    EXPECT(device.get_info<info::vendor_id>() == 0x1002);
    break;
  default:
    break;
  }
  EXPECT_THROW(invalid, "only OpenCL", device.get_info<info::profile>())
  EXPECT_THROW(feature_not_supported, "does not tell", device.get_info<info::max_constant_args>())
}

void messages(const sycl::queue &queue) {
  const sycl::event plain = queue.ext_oneapi_submit_barrier();
  EXPECT_THROW(invalid, "that has `property::queue::enable_profiling`",
               plain.get_profiling_info<sycl::info::event_profiling::command_end>())
  std::uint64_t time = 0;
  EXPECT(sycl_get_number(plain.ext_rust_handle(), SYCL_NUMBER_ENDED_NANOSECONDS, &time) != 0 &&
         strstr(sycl_last_error(), "that has the flag SYCL_QUEUE_PROFILING"));

  EXPECT(sycl::malloc(8, queue, sycl::usm::alloc::unknown) == nullptr);
  EXPECT(sycl::device([&](auto &it) { return it == queue.get_device() ? 1 : -1; }) ==
         queue.get_device());
  for (const sycl::device &other : sycl::device::get_devices()) {
    if (other != queue.get_device()) {
      EXPECT_THROW(invalid, "`context.get_devices()`", sycl::queue(queue.get_context(), other))
      const auto only_other = [&](const sycl::device &it) { return it == other ? 1 : -1; };
      EXPECT_THROW(invalid, "`context.get_devices()`", sycl::queue(queue.get_context(), only_other))
    }
  }
}

} // namespace

int main(int count, char **arguments) try {
  if (count > 1) {
    sycl::ext::rust::install_bundle(arguments[1]);
  }
  const sycl::queue queue;
  ids();
  write_back(queue);
  host_accessors(queue);
  threads_take_turns(queue);
  boxes(queue);
  parts_and_other_types(queue);
  launches(queue);
  events_outlive_their_queues(queue.get_device());
  descriptors(queue.get_device());
  messages(queue);
  queue.wait_and_throw();
} catch (const std::exception &error) {
  expect_at(false, "an exception escaped", error.what(), __LINE__);
}
