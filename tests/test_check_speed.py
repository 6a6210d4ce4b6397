import pytest

from tools.check_speed import main


@pytest.mark.parametrize(
    ("runs", "status"),
    [
        (["23.9/12, 1.0/2"], 0),
        (["25/12, 1.0/2", "25/12, 1.0/2", "25/12, 1.0/2"], 1),
        (["25/12, 1.0/2", "25/12, 5.0/2", "12/12, 5.0/2"], 0),
        (["1/12; 1/0 dropped arrays alive"] * 3, 1),
    ],
)
def test_a_ratio_fails_only_above_twice_its_limit_in_every_try(runs, status, tmp_path):
    benchmark, tries = tmp_path / "benchmark.py", tmp_path / "tries"
    benchmark.write_text(
        f"with open({str(tries)!r}, 'a') as file:\n    print('ratios:', {runs}[file.tell()])\n    file.write('x')"
    )
    assert main([str(benchmark)]) == status and len(tries.read_text()) == len(runs)
