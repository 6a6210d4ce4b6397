"""assert_close passes where NumPy's check does, and names the pattern where it does not."""

import ml_dtypes
import numpy as np
import pytest

import cceinterp as ci
from cceinterp.cce import *
from cceinterp.testing import assert_close

WANT = np.random.default_rng(0).normal(size=(64, 48)).astype(np.float32)


def failure(got, want=WANT, **how):
    with pytest.raises(AssertionError) as caught:
        assert_close(got, want, **how)
    return " ".join(str(caught.value).split())


def spoilt(chosen, want=WANT):
    got = want.copy()
    got[chosen] += np.random.default_rng(1).uniform(1, 2, got[chosen].shape).astype(np.float32)
    return got


@pytest.mark.parametrize(
    ("got", "want", "how"),
    [
        ([1.0, np.nan, np.inf], [1.0, np.nan, np.inf], {}),
        ([np.nan], [np.nan], {"equal_nan": False}),
        ([np.inf], [-np.inf], {}),
        ([1.0, 1.0], 1, {}),
        (1.0, [1.0, 1.1], {}),
        (2, 2.1, {"rtol": 0.048}),
        (2.1, 2, {"rtol": 0.048}),
        ([0.01], [0], {"atol": 0.1}),
        (np.zeros((2, 3)), np.zeros((3, 2)), {}),
        (np.zeros((0, 3)), np.zeros((0, 3)), {}),
        (np.array([1, 2], np.uint8), np.array([2, 2], np.uint8), {"atol": 1}),
        (np.array([True, False]), np.array([True, True]), {}),
        ([1j], [2j], {}),
    ],
)
def test_it_fails_just_where_numpy_does(got, want, how):
    outcomes = []
    for check in (assert_close, np.testing.assert_allclose):
        try:
            outcomes.append(check(got, want, **how))
        except AssertionError:
            outcomes.append("fails")
    assert outcomes[0] == outcomes[1]


@pytest.mark.parametrize(
    ("got", "words"),
    [
        (spoilt(np.s_[:, 43:]), "the tail: the last 5 columns"),
        (spoilt(np.s_[63:]), "the tail: the last row"),
        (spoilt(np.s_[16:]), "every row after the first tile of 16"),
        (spoilt(np.s_[24:32]), "rows 24 to 31: part 3 of 8 equal parts, as one core's share"),
        (spoilt(np.s_[:, np.arange(48) % 16 > 12]), "the tail of each tile: the last 3 of every 16 columns"),
        (WANT.T.reshape(WANT.shape), "it holds the transpose"),
        (WANT.reshape(4, 16, 3, 16).swapaxes(1, 3).reshape(WANT.shape), "a transposition of each 16 x 16 block"),
        (ci.layouts.to_nz(WANT, c0=16).reshape(WANT.shape), "in NZ fractals"),
        (np.roll(WANT, 8), "a shift: each holds what is wanted 8 elements earlier"),
        (np.roll(WANT, -2, axis=0), "a shift: each holds what is wanted 2 rows further on"),
        (np.tile(WANT[:16], (4, 1)), "repeats of the first 768 elements"),
        (WANT[::-1].copy(), "the right values in other places"),
        (WANT * 0.5, "each is 0.5 times what is wanted"),
        (WANT - 3, "each is 3 less than"),
        (np.where(WANT > 0, WANT, 0), "all of them are 0"),
        (np.where(WANT > 0, WANT, np.nan), "all of them are nan"),
        (WANT.astype(np.float16), "within rounding of half"),
        (WANT.astype(ml_dtypes.bfloat16), "within rounding of bfloat16"),
    ],
)
def test_a_pattern_is_named(got, words):
    text = failure(got, atol=1e-5)
    assert words in text and text.count("pattern:") <= 2 and "record=True" in text


def test_scattered_errors_have_no_pattern():
    assert "pattern" not in failure(spoilt(np.random.default_rng(2).random(WANT.shape) < 0.3))


def test_the_advised_tolerance_passes():
    rtol, atol = (
        float(each.split()[0]) for each in failure(WANT.astype(np.float16)).replace(",", "").split("tol=")[-2:]
    )
    assert_close(WANT.astype(np.float16), WANT, rtol, atol)
    assert rtol < 0.01


def test_the_map_shows_where():
    with pytest.raises(AssertionError, match=r"^in the test") as caught:
        assert_close(spoilt(np.s_[8:20, 45:]), WANT, err_msg="in the test")
    assert str(caught.value).splitlines()[-8:-3] == [
        "one mark per 8 x 2 block: . equal, + some differ, # all differ",
        "    0:8 | ........................",
        "   8:16 | ......................+#",
        "  16:24 | ......................++",
        "  24:64 | ........................",
    ]


@ci.kernel(core="vector")
def copy(x, y, fault):
    """Four tiles of 64 on each core."""
    tile, narrow = ubuf(float32, 0), ubuf(half, 512)
    for n in range(4):
        offset, wrong = 64 * (4 * get_block_idx() + n), fault(get_block_idx(), n)
        copy_gm_to_ubuf(tile, x + offset, 0, 1, 8, 0, 0)
        pipe_barrier(PIPE_ALL)
        if wrong == "rounded":
            vconv_f322f16(narrow, tile, 1, 1, 1, 4, 8)
            pipe_barrier(PIPE_ALL)
            vconv_f162f32(tile, narrow, 1, 1, 1, 8, 4)
        elif wrong is True:
            vexp(tile, tile, 1, 1, 1, 8, 8)
        pipe_barrier(PIPE_ALL)
        copy_ubuf_to_gm(y + offset, tile, 0, 1, 4 if wrong == "short" else 8, 0, 0)
        pipe_barrier(PIPE_ALL)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (lambda block, tile: block == 2, "one core's share: all were stored by block 2, vector core"),
        (lambda block, tile: block > 0, "the shares of 2 of the 3 cores, in blocks 1 and 2"),
        (lambda block, tile: tile > 0, "every tile after the first that a core stores"),
        (lambda block, tile: tile == 3, "only the last tile that a core stores"),
        (lambda block, tile: "rounded", "within rounding of half, the narrowest type on the way"),
        (lambda block, tile: "short", "pattern: never written"),
        (lambda block, tile: "short", "the nearest store is this one, of got[0:32]"),
    ],
)
def test_a_record_tells_who_stored_them(fault, words):
    x, y = WANT.reshape(-1)[:768], ci.empty(768, float32)
    with ci.options(record=True):
        copy[3](x, y, fault)
    assert words in failure(y, x) and "record=True" not in failure(y, x)


def test_a_copy_is_explained_by_its_original():
    x, y = WANT.reshape(-1)[:256], ci.empty(256, float32)
    with ci.options(record=True):
        copy[1](x, y, lambda block, tile: tile == 2)
    assert "y[128] = " in failure(y.astype(np.float64), x) and "record=True" in failure(y + 1, x)


def test_unwritten_elements_are_named_without_a_record():
    x, y = WANT.reshape(-1)[:256], ci.empty(256, float32)
    copy[1](x, y, lambda block, tile: "short")
    assert "pattern: never written pattern: the tail of each tile: the last 32 of every 64" in failure(y, x)


def test_tensors_are_compared_and_explained():
    torch = pytest.importorskip("torch")
    x, y = torch.from_numpy(WANT.reshape(-1)[:256].copy()), torch.zeros(4, 64)
    with ci.options(record=True):
        copy[1](x, y, lambda block, tile: tile == 1)
    assert "y[1, 0] =" in failure(y, x.reshape(4, 64)) and ci.why(y.T, (0, 1)).sites[1].intrinsic == "vexp"
    assert_close(x.bfloat16(), x, rtol=0.01)
