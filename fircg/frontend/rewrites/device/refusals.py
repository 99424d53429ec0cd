"""Which device procedures get a twin: those in which Flang refuses what NVIDIA's compiler takes."""

from __future__ import annotations

from ....support.diagnostics import CompileError
from ...program import Program, Refusal
from ...tree.nodes import NAMES, name_of
from ...tree.scopes import Scope
from .intrinsics import prefer_intrinsics
from .twins import make_twin

ONLY_REFUSED_BY_FLANG = "|".join(
    (
        "Statement may not appear in device code",
        "Device subprogram .* cannot call itself",
        "Host array .* cannot be present in device context",
        "may not be an internal procedure of CUDA device subprogram",
        r"ATTRIBUTES\(DEVICE\) may not be in an equivalence group",
        r"ATTRIBUTES\(SHARED\) may not be allocatable, pointer, or target",
        "No specific function of generic 'c_associated'",
        "but its associated actual argument has (no CUDA|ATTRIBUTES)",
        "is known to be discontiguous on its first dimension",
        "associated with host intrinsic .* is on the device",
        "More than one reference to a CUDA object",
        "Unsupported CUDA data transfer",
        "device data not allowed in I/O statements",
    )
)
"""`--cuf-merge-twins` and `--cuf-check-device-code` refuse what is really wrong among these."""

HOST_CALL = "'(.*)' may not be called in device code"
NOT_DEFINABLE = "definable|may not appear in NULLIFY"


def answer_with_twin(program: Program, refusal: Refusal) -> None:
    scope = program.scope_of(refusal.span)
    while scope and scope.is_interface_body:
        scope = scope.parent
    if scope:
        make_twin(program, scope.unit)


def answer_host_call(program: Program, refusal: Refusal) -> None:
    if not prefer_intrinsics(program, refusal):
        answer_with_twin(program, refusal)


def answer_not_definable(program: Program, refusal: Refusal) -> None:
    """A twin would hide the other reasons that only hold on the device, so they end the run."""
    reasons = [note for note in refusal.notes if note.endswith("in a device subprogram")]
    if any("is a pointer and may not be associated" in reason for reason in reasons):
        answer_with_twin(program, refusal)
    elif reasons:
        raise CompileError(refusal.message.string, program.place(refusal.span), reasons)


def avoid_transfers_on_device(program: Program) -> None:
    """Flang takes `host,device` code for host code, and would transfer the CUDA data it names."""
    for procedure in program.procedures:
        if procedure.cuda_attributes == {"host", "device"} and _names_cuda_data(program, procedure):
            make_twin(program, procedure)


def _names_cuda_data(program: Program, procedure: Scope) -> bool:
    nodes = program.find(*NAMES, within=procedure.node)
    designators = {name_of(node): node for node in nodes}.values()
    return any(
        found and found.memory and found.scope is not procedure
        for node in designators
        for found in program.declarations_along(node)
    )
