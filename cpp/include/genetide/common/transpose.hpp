#pragma once

#include "genetide/common/lanes.hpp"

namespace genetide {

/// Lays `columns` side by side, in rows that start `stride` floats apart. It works in whole
/// vectors, so it reads and writes up to the next multiple of `kLanes` after `size`.
void transpose(const std::array<const float*, kLanes>& columns, int size, float* rows, int stride);

inline void transpose(const std::array<const float*, kLanes>& columns, int size, Lanes* rows) {
    transpose(columns, size, rows->data(), kLanes);
}

}  // namespace genetide
