"""What a language is made of. Each part that it leaves out has a cautious default."""

from dataclasses import dataclass, field

from .grammar import Grammar
from .parts import Imports, Mutants, Releases, Semantics, Surface, TestStyle
from .probe_plan import ProbePlan
from .suppressions import Pattern


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    suffixes: tuple[str, ...] = ()
    grammar: Grammar | None = None
    semantics: Semantics = field(default_factory=Semantics)
    surface: Surface = field(default_factory=Surface)
    imports: Imports = field(default_factory=Imports)
    releases: Releases = field(default_factory=Releases)
    tests: TestStyle = field(default_factory=TestStyle)
    probes: type[ProbePlan] | None = None
    """Without them, no statement counts as executed."""
    mutants: Mutants | None = None
    """Without them, no new test counts as proven."""
    dialect_of: str = ""
    """The language whose rules it shares."""
    declaration_files: str = "(?!)"
    """A regex for the paths of files that never run."""
    pragmas: str = "(?!)"
    """A regex for comments that a tool reads, besides suppressions."""

    # These three are looked for in files of every language, since one can hold another's code or settings.
    suppressions: tuple[Pattern, ...] = ()
    exits: str = ""
    """A regex for code that ends the process."""
    unsafe: str = ""
    """A regex for code that a task may not add unseen."""
