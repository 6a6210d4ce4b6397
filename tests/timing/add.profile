Profile of add[2] on dav-c220: an estimated 2,697 cycles, or 1.46 us at 1850 MHz

Vector core 0, from start to end                                 busy  mean of 2 cores
  V     ···········▃█▃····▁▇▇·····▄█▃····▁█▇·····▄█▂····▁█▆·····  19%   19%
  MTE2  ▇████████████████████████████████████████████████·······  87%   87%
  MTE3  ·············▅████▅·▁█████▁·▅████▄·▁█████▁·▅████▄·▂█████  56%   56%

Bottleneck: MTE2, with 87% of the critical path
Critical path
   47%  MTE2  kernels.py:26  copy_gm_to_ubuf(b, y + offset, 0, 1, TILE // 8, 0, 0)
   40%  MTE2  kernels.py:25  copy_gm_to_ubuf(a, x + offset, 0, 1, TILE // 8, 0, 0)
    9%  MTE3  kernels.py:34  copy_ubuf_to_gm(z + offset, c, 0, 1, TILE // 8, 0, 0)
              waits for V at kernels.py:30, idle 44% of the time
    3%  V     kernels.py:30  vadd(c, a, b, TILE // 64, 1, 1, 1, 8, 8, 8)
              waits for MTE2 at kernels.py:26, idle 72% of the time
    1%  other lines

Against the whole chip's peaks
  GM, first reads            134.9 GB/s, 9.1% of 1,489
  GM and L2, all             202.3 GB/s, 4.0% of 4,995
  Vector                      16.9 GFLOP/s, 0.3% of 5,683
Lower bound: 245 cycles (GM, first reads); the estimate is 11.0 times that
Load balance: 2 of 48 cores at work; the first ends at 100% of the last one's time, the mean at 100%

Instructions: 68 on V, 52 on MTE2, 40 on MTE3
Bytes moved
  GM -> UB                 196,608
  UB -> GM                  98,304
Peak use of buffers
  UB                        49,152 of 196,608 bytes (25%), below 0xc000

For add[2], best first
advice: use the idle cores: the launch has 2 blocks for 48 cores
  saves an estimated 1,801 cycles (67%)
  kernels.py:34  copy_ubuf_to_gm(z + offset, c, 0, 1, TILE // 8, 0, 0)
      launch 12 blocks, and let get_block_idx() choose each one's share of the rounds that end here
advice: bank conflicts cost vadd an estimated 384 cycles over all cores
  saves an estimated 32 cycles (1%)
  kernels.py:30  vadd(c, a, b, TILE // 64, 1, 1, 1, 8, 8, 8)
      src0 at 0x0, src1 at 0x2000 and dst at 0x4000 meet in the same banks: move src1 to 0x10100, which is free
      src0 at 0x6000, src1 at 0x8000 and dst at 0xa000 meet in the same banks: move src1 to 0x12100, which is free
Each of these holds while the rest stays: follow or remove one at a time, and profile again.
