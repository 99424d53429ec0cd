"""What pyproject.toml cannot state: machine code, and an editable install that starts quickly."""

import compileall
import copy
import os
import runpy
import shutil
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py
from setuptools.command.editable_wheel import editable_wheel
from setuptools.errors import CompileError
from setuptools.modified import newer_group

COMPILED = runpy.run_path("fircg/support/compiled.py")

# Annotations stay hints, as in Python: Cython would refuse a subclass of dict for a `dict`.
CYTHON = [sys.executable, "-m", "cython", "-3", "-X", "annotation_typing=False"]
C_FLAGS = ["-O2", "-g0", "-w", "-fno-plt"]
SLOTS = Path("fircg/support/slots.h")

# Each package's folder has the last part of the package's name.
FINDER = """\
import sys
from importlib.machinery import PathFinder


class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name in ("fircg", "fircg.passes", "fircg.runtime_stubs"):
            return PathFinder.find_spec(name, [{root!r}])


sys.meta_path.append(Finder)
"""


def with_known_slots(code):
    """Cython's output, made to reach attributes and items through slots.h."""
    python = '#include "Python.h"\n'
    code = code.replace(python, python + SLOTS.read_text(), 1)
    for verb in ("get", "set"):
        code = code.replace(
            f"tp->tp_{verb}attro(obj, attr_name", f"{verb}_attribute(obj, attr_name"
        )
    return code.replace("sm->sq_item(o, i)", "get_item(o, i)")


class HotModule(Extension):
    """It is optional: without a C compiler or Python's headers, the source serves."""

    def __init__(self, module):
        source = module.replace("fircg.passes.", "passes.").replace(".", "/") + ".py"
        name = f"fircg.compiled.{COMPILED['stem_of'](module, source)}"
        super().__init__(name, [source], extra_compile_args=C_FLAGS, optional=True)
        self.module = module


class BuildHotModules(build_ext):
    def run(self):
        self.parallel = self.parallel or len(os.sched_getaffinity(0))
        installed = Path(COMPILED["FOLDER"])
        folder = installed if self.inplace else Path(self.build_lib, "fircg", "compiled")
        folder.mkdir(parents=True, exist_ok=True)
        stems = {extension.name.rpartition(".")[2] for extension in self.extensions}
        for file in folder.iterdir():
            if file.name.partition(".")[0] not in stems:
                file.unlink()
        super().run()

    def build_extension(self, extension):
        product = Path(self.get_ext_fullpath(extension.name))
        product.parent.mkdir(parents=True, exist_ok=True)
        earlier = Path(COMPILED["FOLDER"], product.name)
        written = Path(extension.sources[0]).with_suffix(".c")
        if self.editable_mode and not newer_group([written, SLOTS], earlier, missing="ignore"):
            shutil.copy(earlier, product)
            return
        translated = copy.copy(extension)
        translated.sources = [str(written if written.exists() else self.translate(extension))]
        super().build_extension(translated)

    def translate(self, extension):
        code = Path(self.build_temp, f"{extension.module}.c")
        code.parent.mkdir(parents=True, exist_ok=True)
        command = [*CYTHON, "--module-name", extension.module, *extension.sources, "-o", code]
        if subprocess.run(command).returncode:
            raise CompileError(f"Cython could not translate {extension.module}")
        code.write_text(with_known_slots(code.read_text()))
        return code


class BuildSources(build_py):
    """Byte-compile the sources of an editable install, as pip does for any other.

    Otherwise, where Python may not write bytecode, each run of a tool would compile them all again.
    """

    def run(self):
        super().run()
        if self.editable_mode:
            for folder in self.package_dir.values():
                compileall.compile_dir(folder, quiet=1)


class QuickFinder(nullcontext):
    """Every Python of the environment loads an editable install's finder. That of setuptools
    imports `pathlib`, which takes as long as the rest of a run under fircg-warm."""

    def __call__(self, wheel, files, mapping):
        wheel.writestr("__editable__fircg.py", FINDER.format(root=os.getcwd()))
        wheel.writestr("__editable__fircg.pth", "import __editable__fircg\n")


class EditableWheel(editable_wheel):
    def _select_strategy(self, *names):  # It is private, so pyproject.toml bounds the version.
        return super()._select_strategy(*names) if self.mode else QuickFinder()


setup(
    cmdclass={
        "build_py": BuildSources,
        "build_ext": BuildHotModules,
        "editable_wheel": EditableWheel,
    },
    ext_modules=[] if os.environ.get("FIRCG_PLAIN") else list(map(HotModule, COMPILED["MODULES"])),
)
