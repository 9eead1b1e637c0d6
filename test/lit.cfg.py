"""The lit suite. docs/testing.md lists its substitutions and parameters."""

import os
import re
import shlex
import sys
from pathlib import Path

import lit.formats

config, params = globals()["config"], globals()["lit_config"].params
source = Path(__file__).resolve().parent.parent
build, llvm = Path(config.loopgrid_build), Path(config.llvm_tools)

config.name = "Loopgrid"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cpp", ".ll", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(source / "test")
config.test_exec_root = str(build / "test")

path = [str(build / "bin"), str(llvm), config.environment["PATH"]]
config.environment["PATH"] = os.pathsep.join(path)
for name in ("ROCM_PATH", "CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX",
             "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"):
    if name in os.environ:
        config.environment[name] = os.environ[name]
# Use several threads even on one core, and do not spin-wait while other tests need the core.
config.environment.update(OMP_NUM_THREADS="3", OMP_WAIT_POLICY="passive")

execute = [sys.executable, str(source / "utils/testing/execute.py")]
execute += [f"--{n}={params[n]}" for n in ("devices", "targets", "launcher", "pack") if n in params]

paths = {
    "%loopgrid-c++": build / "bin/loopgrid-c++",
    "%loopgrid-cc": build / "bin/loopgrid-cc",
    "%clangxx": llvm / "clang++",
    "%clang": llvm / "clang",
    "%plugin": build / "lib/loopgrid-plugin.so",
    "%build": build,
    "%root": source,
    "%python": Path(sys.executable),
}
config.substitutions.append(("%execute", shlex.join(execute) + ' --work="%t"'))
config.substitutions += [(re.escape(name), shlex.quote(str(value)))
                         for name, value in paths.items()]

if Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "nvvm/libdevice").is_dir():
    config.available_features.add("libdevice")
if "rebuild" in params:
    config.available_features.add("rebuild")
