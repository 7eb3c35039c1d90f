#!/usr/bin/env python3
import sys
import time

held = b"x" * (60 << 20)
while time.process_time() < 0.3:
    sum(range(10_000))
open("busy", "w").close()
for name in sys.argv[1:]:
    with open(name) as part:
        sys.stdout.write(part.read())
