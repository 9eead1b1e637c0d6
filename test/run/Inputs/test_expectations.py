"""Tests the checker of the execution tests on traces that it must accept or reject."""

import tempfile
import unittest
from pathlib import Path

from cases import compare_output
from expectations import Site, check_trace, read_sites


def format_launch(line=10, device="sim32", block="64,1,1"):
    return f"loopgrid: launch src/a.c:{line} device={device} grid=1,1,1 block={block}\n"


def is_accepted(expectation, trace):
    sites = [Site("a.c", 10, [expectation]), Site("a.c", 20, ["any"])]
    return not list(check_trace(sites, trace, "sim32"))


class ExpectationTest(unittest.TestCase):
    def test_parallel(self):
        self.assertTrue(is_accepted("parallel", format_launch(line=19)))
        for trace in ("", format_launch(block="1,1,1"), format_launch(device="cpu"),
                      format_launch(9), format_launch(20)):
            self.assertFalse(is_accepted("parallel", trace), trace)
        self.assertFalse(is_accepted("parallel", format_launch() + format_launch(device="cpu")))

    def test_serial(self):
        self.assertTrue(is_accepted("serial", format_launch(block="1,1,1")))
        self.assertFalse(is_accepted("serial", format_launch(device="cpu")))

    def test_counts(self):
        trace = format_launch() + format_launch() + "loopgrid: copy a.c:10 to=device bytes=40\n" * 2
        for expectation in ("launches=2", "nests=1", "in=80", "in<=80", "out=0", "dimensions=1"):
            self.assertTrue(is_accepted(expectation, trace), expectation)
        for expectation in ("launches=1", "nests=2", "in<=79", "out>=1", "dimensions>=2"):
            self.assertFalse(is_accepted(expectation, trace), expectation)

    def test_misspelled_expectation(self):
        self.assertRaises(KeyError, is_accepted, "paralel", format_launch())

    def test_read_sites(self):
        with tempfile.TemporaryDirectory() as directory:
            source = Path(directory, "a.c")
            source.write_text("#pragma acc parallel\n#pragma acc loop\n"
                              "#pragma loopgrid \\\n  copy(a) // expect: serial in=4\n")
            sites = [(site.line, site.expectations) for site in read_sites(source)]
        self.assertEqual(sites, [(1, ["parallel"]), (3, ["serial", "in=4"])])

    def test_output(self):
        self.assertFalse(list(compare_output("x 1.0001\n", "x 1\n", 1e-3)))
        for actual, tolerance in (("x 1.0001", 0), ("x nan", 1), ("y 1", 1), ("x", 1), ("", 1)):
            self.assertTrue(list(compare_output(actual, "x 1\n", tolerance)), actual)


unittest.main()
