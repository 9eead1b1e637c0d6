"""Checks the amdgcn disassembly on stdin: each buffer_wbl2 completes before the next write."""

import re
import sys

WAIT = re.compile(r"s_waitcnt .*vmcnt\(0\)")
WRITE_OR_BRANCH = re.compile(r"(global|flat)_(store|atomic)|s_(c?branch|endpgm|barrier)")

instructions = [line.strip() for line in sys.stdin]
write_backs = [index for index, text in enumerate(instructions) if text.startswith("buffer_wbl2")]
if not write_backs:
    sys.exit("the disassembly has no buffer_wbl2")
for index in write_backs:
    for text in instructions[index:]:
        if WAIT.match(text):
            break
        if WRITE_OR_BRANCH.match(text):
            sys.exit(f"no s_waitcnt vmcnt(0) between '{instructions[index]}' and '{text}'")
