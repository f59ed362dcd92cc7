"""Refuses an edit that leaves a name undefined or wrongly declared, where no compiler would say so."""

from .case import Case
from .edit import quote


def broken_names(case: Case) -> str | None:
    old, new, semantics = case.old.source, case.new.source, case.language.semantics
    if old is None or new is None:
        return None
    if names := semantics.undefined(old, new, case.old.code, case.new.code, case.renames):
        return (
            f"The edit leaves {', '.join(map(quote, names[:5]))} undefined."
            " Use only names that exist, define any that you add, and rename every use."
        )
    return semantics.wrong_declaration(old, new, case.new.code) or None
