"""A matrix product on the coupled core, in Ascend C's five stages: CopyIn, Split, Compute, Aggregate and CopyOut.

Each stage runs on its own pipe, and the queues between them issue all the flags.
"""

import numpy as np

import cceinterp as ci
from cceinterp.ascendc import *
from cceinterp.cce import float32, half, sizeof


class KernelMatmul:
    """c = a @ b, with b and c in parts of 16 columns. m, k and n are multiples of 16."""

    def __init__(self, m: int = 32, k: int = 32, n: int = 32) -> None:
        self.pipe = TPipe()
        self.inQueueA1 = TQue[TPosition.A1, 1]()
        self.inQueueA2 = TQue[TPosition.A2, 1]()
        self.inQueueB1 = TQue[TPosition.B1, 1]()
        self.inQueueB2 = TQue[TPosition.B2, 2]()
        self.outQueueCO1 = TQue[TPosition.CO1, 2]()
        self.outQueueCO2 = TQue[TPosition.CO2, 1]()
        self.aGM, self.bGM, self.cGM = GlobalTensor[half](), GlobalTensor[half](), GlobalTensor[float32]()
        self.m, self.k, self.n = m, k, n
        self.aSize, self.bSize, self.cSize = m * k, k * n, m * n
        self.mBlocks, self.kBlocks, self.nBlocks = m // 16, k // 16, n // 16

    def Init(self, a: ci.Pointer, b: ci.Pointer, c: ci.Pointer) -> None:
        self.aGM.SetGlobalBuffer(a.cast(half))
        self.bGM.SetGlobalBuffer(b.cast(half))
        self.cGM.SetGlobalBuffer(c.cast(float32))
        self.pipe.InitBuffer(self.inQueueA1, 1, self.aSize * sizeof(half))
        self.pipe.InitBuffer(self.inQueueA2, 1, self.aSize * sizeof(half))
        self.pipe.InitBuffer(self.inQueueB1, 1, self.bSize * sizeof(half))
        self.pipe.InitBuffer(self.inQueueB2, 2, self.bSize * sizeof(half) // self.nBlocks)
        self.pipe.InitBuffer(self.outQueueCO1, 2, self.cSize * sizeof(float32) // self.nBlocks)
        self.pipe.InitBuffer(self.outQueueCO2, 1, self.cSize * sizeof(float32))

    def Process(self) -> None:
        self.CopyIn()
        self.SplitA()
        b1Local = self.inQueueB1.DeQue[half]()
        a2Local = self.inQueueA2.DeQue[half]()
        c2Local = self.outQueueCO2.AllocTensor[float32]()
        for part in range(self.nBlocks):
            self.SplitB(b1Local, part)
            self.Compute(a2Local)
            self.Aggregate(c2Local, part)
        self.inQueueB1.FreeTensor(b1Local)
        self.inQueueA2.FreeTensor(a2Local)
        self.outQueueCO2.EnQue(c2Local)
        self.CopyOut()

    def CopyND2NZ(self, dst: LocalTensor, src: GlobalTensor, height: int, width: int) -> None:
        """One copy for each 16 columns, which takes 32 bytes from every row."""
        for i in range(width // 16):
            DataCopy(dst[i * 16 * height], src[i * 16], (height, 1, width // 16 - 1, 0))

    def CopyIn(self) -> None:
        a1Local = self.inQueueA1.AllocTensor[half]()
        b1Local = self.inQueueB1.AllocTensor[half]()
        self.CopyND2NZ(a1Local, self.aGM, self.m, self.k)
        self.CopyND2NZ(b1Local, self.bGM, self.k, self.n)
        self.inQueueA1.EnQue(a1Local)
        self.inQueueB1.EnQue(b1Local)

    def SplitA(self) -> None:
        """NZ to ZZ, one row of fractals at a time."""
        a1Local = self.inQueueA1.DeQue[half]()
        a2Local = self.inQueueA2.AllocTensor[half]()
        params = LoadData2DParams(repeatTimes=self.kBlocks, srcStride=self.mBlocks, ifTranspose=False)
        for i in range(self.mBlocks):
            LoadData(a2Local[i * 16 * self.k], a1Local[i * 16 * 16], params)
        self.inQueueA2.EnQue(a2Local)
        self.inQueueA1.FreeTensor(a1Local)

    def SplitB(self, b1Local: LocalTensor, bSplitIdx: int) -> None:
        """NZ to ZN: one column of fractals, each transposed."""
        b2Local = self.inQueueB2.AllocTensor[half]()
        params = LoadData2DParams(repeatTimes=self.kBlocks, srcStride=1, ifTranspose=True)
        LoadData(b2Local, b1Local[bSplitIdx * self.bSize // self.nBlocks], params)
        self.inQueueB2.EnQue(b2Local)

    def Compute(self, a2Local: LocalTensor) -> None:
        b2Local = self.inQueueB2.DeQue[half]()
        c1Local = self.outQueueCO1.AllocTensor[float32]()
        Mmad(c1Local, a2Local, b2Local, MmadParams(m=self.m, n=self.n // self.nBlocks, k=self.k))
        self.outQueueCO1.EnQue(c1Local)
        self.inQueueB2.FreeTensor(b2Local)

    def Aggregate(self, c2Local: LocalTensor, bSplitIdx: int) -> None:
        c1Local = self.outQueueCO1.DeQue[float32]()
        params = DataCopyParams(blockCount=1, blockLen=self.mBlocks)
        enhanced = DataCopyEnhancedParams(blockMode=BlockMode.BLOCK_MODE_MATRIX)
        DataCopy(c2Local[bSplitIdx * self.cSize // self.nBlocks], c1Local, params, enhanced)
        self.outQueueCO1.FreeTensor(c1Local)

    def CopyOut(self) -> None:
        """NZ to ND: each copy puts 16 floats, two blocks, into every row."""
        c2Local = self.outQueueCO2.DeQue[float32]()
        for i in range(self.nBlocks):
            DataCopy(self.cGM[i * 16], c2Local[i * self.m * 16], (self.m, 2, 0, (self.nBlocks - 1) * 2))
        self.outQueueCO2.FreeTensor(c2Local)


@ci.kernel(target="dav-m200")
def matmul_custom(a: ci.Pointer, b: ci.Pointer, c: ci.Pointer, m: int = 32, k: int = 32, n: int = 32) -> None:
    op = KernelMatmul(m, k, n)
    op.Init(a, b, c)
    op.Process()


if __name__ == "__main__":
    a, b = np.random.default_rng(0).uniform(-2, 2, (2, 32, 32)).astype(np.float16)
    c = ci.empty((32, 32), np.float32)
    matmul_custom[1](a, b, c)
    np.testing.assert_allclose(c, a.astype(np.float32) @ b.astype(np.float32), rtol=1e-4, atol=1e-4)
    print("the 32 x 32 product matches NumPy")
