from pathlib import Path

import cceinterp as ci

ci.compile(Path(__file__).with_name("registers.cce"), core="vector", target="dav-3510").count[1]()
