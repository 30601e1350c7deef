// The code of growth/curve.rs, with the same functions.

typedef unsigned long long u64;
struct Field {
  unsigned w[8];
};
struct Point {
  Field x, y, z;
};

__device__ const Field MODULUS = {{0xd87cfd47, 0x3c208c16, 0x6871ca8d, 0x97816a91, 0x8181585d,
                                   0xb85045b6, 0xe131a029, 0x30644e72}};
constexpr unsigned INVERSE = 0xe4866389;

__device__ unsigned mac(unsigned a, unsigned b, unsigned c, unsigned *carry) {
  const u64 wide = a + (u64)b * c + *carry;
  *carry = wide >> 32;
  return wide;
}

__device__ unsigned adc(unsigned a, unsigned b, unsigned *carry) {
  const u64 wide = (u64)a + b + *carry;
  *carry = wide >> 32;
  return wide;
}

__device__ unsigned sbb(unsigned a, unsigned b, unsigned *borrow) {
  const u64 wide = (u64)a - b - *borrow;
  *borrow = wide >> 63;
  return wide;
}

__device__ Field sub(Field a, Field b) {
  Field out;
  unsigned borrow = 0, carry = 0;
  for (int i = 0; i < 8; i++) {
    out.w[i] = sbb(a.w[i], b.w[i], &borrow);
  }
  for (int i = 0; i < 8; i++) {
    out.w[i] = adc(out.w[i], MODULUS.w[i] & -borrow, &carry);
  }
  return out;
}

__device__ Field add(Field a, Field b) {
  Field out;
  unsigned carry = 0;
  for (int i = 0; i < 8; i++) {
    out.w[i] = adc(a.w[i], b.w[i], &carry);
  }
  return sub(out, MODULUS);
}

// Left to itself, NVRTC inlines the product twenty times, and takes four times as long.
__device__ __noinline__ Field mul(Field a, Field b) {
  Field out = {};
  for (int i = 0; i < 8; i++) {
    unsigned top = 0, carry = 0;
    for (int j = 0; j < 8; j++) {
      out.w[j] = mac(out.w[j], a.w[j], b.w[i], &top);
    }
    const unsigned factor = out.w[0] * INVERSE;
    mac(out.w[0], factor, MODULUS.w[0], &carry);
    for (int j = 1; j < 8; j++) {
      out.w[j - 1] = mac(out.w[j], factor, MODULUS.w[j], &carry);
    }
    out.w[7] = top + carry;
  }
  return sub(out, MODULUS);
}

__device__ Field times_3(Field a) { return add(add(a, a), a); }

__device__ Field cross(Field a1, Field b1, Field a2, Field b2, Field aa, Field bb) {
  return sub(mul(add(a1, b1), add(a2, b2)), add(aa, bb));
}

__device__ Point sum(Point p, Point q) {
  const Field xx = mul(p.x, q.x), yy = mul(p.y, q.y), zz = mul(p.z, q.z);
  const Field xy = cross(p.x, p.y, q.x, q.y, xx, yy);
  const Field yz = cross(p.y, p.z, q.y, q.z, yy, zz);
  const Field xz9 = times_3(times_3(cross(p.x, p.z, q.x, q.z, xx, zz)));
  const Field xx3 = times_3(xx), zz9 = times_3(times_3(zz));
  const Field plus = add(yy, zz9), minus = sub(yy, zz9);
  return {sub(mul(xy, minus), mul(yz, xz9)), add(mul(plus, minus), mul(xx3, xz9)),
          add(mul(yz, plus), mul(xx3, xy))};
}

__device__ Point twice(Point p) {
  const Field yy = mul(p.y, p.y), zz9 = times_3(times_3(mul(p.z, p.z))), xy = mul(p.x, p.y);
  const Field yy2 = add(yy, yy), yy4 = add(yy2, yy2);
  const Field yy8 = add(yy4, yy4), minus = sub(yy, times_3(zz9));
  return {mul(add(xy, xy), minus), add(mul(minus, add(yy, zz9)), mul(yy8, zz9)),
          mul(yy8, mul(p.y, p.z))};
}

extern "C" __global__ void multiple(int n, const Point *points, Point *out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    const Point p = points[i];
    const Point p3 = sum(twice(p), p);
    const Point p13 = sum(twice(twice(p3)), p);
    const Point p27 = sum(twice(p13), p);
    out[i] = sum(twice(twice(p27)), p);
  }
}
