"""The page, as headless Chromium builds it."""

import os
import re
import shutil
import subprocess
from html import unescape
from pathlib import Path

import pytest

HOSTILE = '</pre></svg><script>document.title="taken"</script><img src=x onerror="document.title=1">{{ 7 * 7 }}'
QUIET = ("--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update")


@pytest.fixture
def page(cli, racy):
    racy.write_text(racy.read_text().replace("0, 0)\n", f"0, 0)  # {HOSTILE}\n"))
    assert cli("run", racy.rename("<b>&.py"), "--keep-going", "--html", "page.html").status == 1
    return Path("page.html").absolute()


def test_it_has_the_source_the_race_the_buffers_and_the_profile(page):
    text = page.read_text()
    assert "error[race]" in text
    assert re.findall(r'class="racing"><title>(.*?)<', text) == ["copy_gm_to_ubuf, line 7", "copy_ubuf_to_gm, line 15"]
    assert (text.count('<path class="ordered"'), text.count('<path class="unordered"')) == (1, 1)
    assert re.findall(r'class="(written|raced)".*?<title>(.*?),', text) == [
        ("written", "0x0:0x20"),
        ("raced", "0x0:0x20"),
    ]
    assert "Critical path" in text


def test_in_chromium_it_loads_nothing_and_the_users_text_stays_text(page, tmp_path):
    if (chromium := os.environ.get("CHROMIUM") or shutil.which("chromium")) is None:
        pytest.skip("there is no chromium")
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    options = ["--headless", "--disable-gpu", "--disable-sync", *QUIET, *as_root, f"--user-data-dir={tmp_path / 'own'}"]
    done = subprocess.run(
        [chromium, *options, "--dump-dom", page.as_uri()], capture_output=True, text=True, timeout=300
    )
    tags = re.findall(r"<(\w+)([^>]*)>", re.sub(r'"[^"]*"', "", done.stdout))
    assert {"svg", "pre", "table"} <= {name for name, _ in tags}
    assert not [tag for tag in tags if tag[0] in ("script", "img", "link", "b") or re.search("src|href| on", tag[1])]
    assert "url(" not in done.stdout
    assert "<title>&lt;b&gt;&amp;.py: cceinterp</title>" in done.stdout
    assert HOSTILE in unescape(done.stdout)


def test_a_long_gap_between_the_two_sides_is_folded(cli, racy):
    filler = "    for _ in range(100):\n        pipe_barrier(PIPE_V)\n    copy_ubuf"
    racy.write_text(racy.read_text().replace("    copy_ubuf", filler))
    cli("run", racy, "--html", "page.html")
    text = Path("page.html").read_text()
    assert ("⋮ 96 instructions ⋮" in text, text.count('<g class="')) == (True, 8)
    assert "There is no profile" in text
