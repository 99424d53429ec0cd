"""`--cuf-guard-host-access`: host statements that touch device, constant or managed data.

Flang gives their ordinary loads, stores and calls. A statement behaves as if each device operand
were copied to the host and its result copied back. Making each access a transfer does that for
every program; `expressions.py` does better where it has a proof. Managed data is used in place.
"""

from __future__ import annotations

import re

from fircg.analysis.cuda import host_functions, runs_on_device, source_name
from fircg.analysis.variables import is_descriptor
from fircg.dialects import builtin, cuf, fir, func, llvm
from fircg.passing.passes import Pass
from fircg.rewriting.walk import Patterns, rewrite_ops
from fircg.runtime_stubs.libraries.catalogue import CATALOGUE
from fircg.target.cuda import MEMORIES

from .. import routines
from ..rewriter import Rewriter, Unit
from . import accesses, placement
from .expressions import stage_expressions
from .library_calls import call_library
from .library_routines import library_name
from .temporaries import share_temporaries

_NAMES_PLACE = re.compile(
    "|".join(["fircg_cuda", *(f"{e.prefix}[A-Z]" for e in CATALOGUE.values())])
)
"""The routines of our modules, and the C names that a program may bind itself."""


def _store(op: fir.StoreOp, rewriter: Rewriter) -> None:
    (placement.allocate_in_line if is_descriptor(op.memref.type) else accesses.store)(op, rewriter)


def _call(op: fir.CallOp | fir.DispatchOp | cuf.KernelLaunchOp, rewriter: Rewriter) -> None:
    if isinstance(op, fir.CallOp) and library_name(op):
        return call_library(op, rewriter)
    share_temporaries(op, rewriter)
    if isinstance(op, cuf.KernelLaunchOp) or (
        isinstance(op, fir.CallOp) and _NAMES_PLACE.match(source_name(op.callee_name or ""))
    ):
        rewriter.runtime(routines.SET_LOCATION, *rewriter.place())


_PATTERNS: Patterns[Rewriter] = {
    fir.LoadOp: accesses.load,
    fir.StoreOp: _store,
    fir.CopyOp: accesses.copy,
    llvm.MemmoveOp: accesses.move_bytes,
    llvm.MemcpyOp: accesses.move_bytes,
    fir.CharConvertOp: accesses.convert_characters,
    fir.SaveResultOp: accesses.save_result,
    fir.FreeMemOp: placement.free,
    cuf.AllocateOp: placement.allocate,
    fir.CallOp: _call,
    fir.DispatchOp: _call,
    cuf.KernelLaunchOp: _call,
}


class GuardHostAccess(Pass):
    """Turn the host's loads, stores and library calls on device memory into transfers, and tell
    the runtime the place of each launch, and of each call of `cudafor` or a library."""

    name = "cuf-guard-host-access"

    def run(self, module: builtin.ModuleOp) -> None:
        unit = Unit(module)
        for function in host_functions(module):
            if not runs_on_device(function):
                rewrite_ops(function, {func.ReturnOp: placement.return_on_host}, unit.before)
                stage_expressions(function, unit)
                rewrite_ops(function, _PATTERNS, unit.before)
        module.attributes.pop(MEMORIES, None)
