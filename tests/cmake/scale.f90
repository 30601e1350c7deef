! Binds a C launcher, and prints what its kernel made of 1, 2 and 3.
program launch
  use, intrinsic :: iso_c_binding
  implicit none

  interface
    integer(c_int32_t) function scale_by(queue, global, a, x, x_count, event) bind(c, name="my_kernels_saxpy")
      import
      type(c_ptr), value :: queue, event
      integer(c_size_t), value :: global, x_count
      real(c_float), value :: a
      real(c_float) :: x(*)
    end function

    integer(c_int32_t) function sycl_queue_wait(queue) bind(c)
      import
      type(c_ptr), value :: queue
    end function

    logical(c_bool) function start(bytes, queue, memory) bind(c)
      import
      integer(c_size_t), value :: bytes
      type(c_ptr), intent(out) :: queue, memory
    end function
  end interface

  integer(c_size_t), parameter :: n = 3
  type(c_ptr) :: queue, memory
  real(c_float), pointer, contiguous :: x(:)

  if (.not. start(n * c_sizeof(0.0_c_float), queue, memory)) error stop "there is no queue"
  call c_f_pointer(memory, x, [n])
  x = [1, 2, 3]
  if (scale_by(queue, n, 2.0, x, n, c_null_ptr) /= 0) error stop "the launch failed"
  if (sycl_queue_wait(queue) /= 0) error stop "the kernel faulted"
  print "(*(i0, :, ' '))", nint(x)
end program
