// The heat problem that the CUDA and the HIP program solve, and its solution on the host.
#pragma once

#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernels/include/material.h"

namespace plate {

constexpr std::size_t rows = 200, columns = 301, row_bytes = columns * sizeof(float);

// Each round sets this row to zero, and then takes two steps of diffusion.
constexpr std::size_t cooled_row = 80;
constexpr int rounds = 10;

inline std::vector<float> initial() {
  std::vector<float> all(rows * columns);
  for (std::size_t at = 0; at < all.size(); at++) {
    all[at] = static_cast<float>(at * 37 % 100);
  }
  return all;
}

inline std::vector<float> diffused(const std::vector<float> &old) {
  std::vector<float> next = old;
  for (std::size_t row = 1; row + 1 < rows; row++) {
    for (std::size_t at = row * columns + 1; at + 1 < (row + 1) * columns; at++) {
      const float around = old[at - columns] + old[at + columns] + old[at - 1] + old[at + 1];
      next[at] += conductivity(old[at]) * (around - 4 * old[at]);
    }
  }
  return next;
}

inline void expect_solution(const std::vector<float> &found) {
  std::vector<float> right = initial();
  for (int round = 0; round < rounds; round++) {
    for (std::size_t column = 1; column + 1 < columns; column++) {
      right[cooled_row * columns + column] = 0;
    }
    right = diffused(diffused(right));
  }
  for (std::size_t at = 0; at < right.size(); at++) {
    if (!(std::abs(found[at] - right[at]) < 1e-3F)) {
      throw std::runtime_error("the plate is wrong at " + std::to_string(at));
    }
  }
}

} // namespace plate
