from memories.transfer.exporting import export_page
from memories.transfer.importing import import_steps
from memories.transfer.schemas import (
    ExportArguments,
    ExportPage,
    ImportArguments,
    ImportOutcomes,
    UndoArguments,
    Undone,
)
from memories.transfer.withdrawing import undo
from streams.operations.registry import operation
from streams.tenancy.principal import Access, Principal


@operation("POST", "/import", Access.WRITE, tool=False)
def import_memories(principal: Principal, arguments: ImportArguments) -> ImportOutcomes:
    """Take steps of memories' histories, one for each memory. What they claim is marked as imported."""
    return ImportOutcomes(outcomes=import_steps(principal, arguments))


@operation("POST", "/import/undo", Access.WRITE, tool=False)
def undo_import(principal: Principal, arguments: UndoArguments) -> Undone:
    """Archive a page of the memories that an import added and nobody has changed since."""
    return undo(principal, arguments)


@operation("GET", "/export", Access.READ, tool=False)
def export_memories(principal: Principal, arguments: ExportArguments) -> ExportPage:
    """A page of memories with their histories, archived ones included."""
    return export_page(principal, arguments)
