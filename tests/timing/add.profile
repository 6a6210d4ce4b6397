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
    3%  V     kernels.py:30  vadd(c, a, b, TILE // 64, 1, 1, 1, 8, 8, 8)
    1%  other lines

Instructions: 68 on V, 52 on MTE2, 40 on MTE3
Bytes moved
  GM -> UB                 196,608
  UB -> GM                  98,304
Peak use of buffers
  UB                        49,152 of 196,608 bytes (25%), below 0xc000

advice: bank conflicts cost vadd an estimated 384 cycles over all cores
  kernels.py:30  vadd(c, a, b, TILE // 64, 1, 1, 1, 8, 8, 8)
  src0 at 0x0, src1 at 0x2000 and dst at 0x4000 meet in the same banks: move src1 to 0x10100, which is free
  src0 at 0x6000, src1 at 0x8000 and dst at 0xa000 meet in the same banks: move src1 to 0x12100, which is free
