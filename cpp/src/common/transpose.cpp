#include "genetide/common/transpose.hpp"

#if defined(__GNUC__)
#pragma GCC diagnostic ignored "-Wignored-attributes"  // of packets as template arguments
#endif

namespace genetide {

// Only Eigen's packet layer can transpose in registers for every instruction set.
[[gnu::flatten]] void transpose(const std::array<const float*, kLanes>& columns, int size,
                                float* rows, int stride) {
    namespace packets = Eigen::internal;
    using Packet = packets::packet_traits<float>::type;
    constexpr int kSize = packets::packet_traits<float>::size;
    for (std::ptrdiff_t row = 0; row < size; row += kSize) {
        for (int lane = 0; lane < kLanes; lane += kSize) {
            packets::PacketBlock<Packet, kSize> tile;
            for (int i = 0; i < kSize; ++i)
                tile.packet[i] = packets::ploadu<Packet>(columns[lane + i] + row);
            packets::ptranspose(tile);
            for (int i = 0; i < kSize; ++i)
                packets::pstoreu(rows + (row + i) * stride + lane, tile.packet[i]);
        }
    }
}

}  // namespace genetide
