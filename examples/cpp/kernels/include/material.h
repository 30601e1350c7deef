// One of the application's headers, which knows nothing of Rust.
#pragma once

// The material conducts less heat as it gets warmer.
__host__ __device__ inline float conductivity(float temperature) {
  return 0.25F / (1 + temperature / 100);
}
