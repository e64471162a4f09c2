// Random numbers, sixteen at a time.
#pragma once

#include "genetide/common/uniforms.hpp"
#include "lanes.hpp"

namespace genetide::cluster {

Lanes draw_normals(Random& random);

/// For shapes of 1 or more.
Lanes draw_gammas(const Lanes& shapes, Random& random);

}  // namespace genetide::cluster
