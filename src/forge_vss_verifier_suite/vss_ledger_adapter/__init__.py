"""The VSS-1 assertion ledger: its schema, its work order, and the claims that it makes."""

from .claims import LedgerOrder, read_ledger
from .schema import Ledger, LedgerError
from .work_order import Projection, WorkOrder, project_ledger

__all__ = ["Ledger", "LedgerError", "LedgerOrder", "Projection", "WorkOrder", "project_ledger", "read_ledger"]
