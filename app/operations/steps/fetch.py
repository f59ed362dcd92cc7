"""Saves a live project's findings as files, which `slice` and `recover --export` read."""

from collections import Counter
from pathlib import Path

from pydantic import BaseModel

from ....agents.sonar.paths import target_of
from ....agents.state.sonar_project import connect
from ....core.errors import UsageError
from ....core.model.finding import KINDS
from ....core.model.fix import short_id
from ....core.model.settings import Settings
from ....tools.files.private import restrict
from ....tools.files.text_file import replace_text
from ....tools.reports.formats.fetched import FetchOrigin, export_text, in_chunks
from ....tools.sonar.gate import ReportedCondition
from ..common.observer import Observer
from ..common.place import Place
from ..common.step_files import EXPORTS
from ..recovery.recover import Request, settings_for

CHUNK_SIZE = 2000
_MEASURES = ("ncloc", "violations", "sqale_index", "coverage", "duplicated_lines_density")


class Chunk(BaseModel):
    export: str
    findings: int


class Exports(BaseModel):
    source: str
    revision: str
    """The commit that Sonar analysed, if it knows."""
    total: int
    kinds: dict[str, int]
    chunks: list[Chunk]
    gate_conditions: list[ReportedCondition]
    measures: dict[str, float]
    notes: list[str]
    next: str | None


def live_settings(place: Place, request: Request, remember: bool) -> Settings:
    settings = settings_for(place, request, remember)
    if not settings.sonar_project:
        raise UsageError(
            "No Sonar project is named. Give --sonar-url and --sonar-project, or save them with `configure-project`."
        )
    return settings


def fetch(
    place: Place,
    request: Request,
    observer: Observer,
    output: Path | None = None,
    chunk_size: int = CHUNK_SIZE,
    save: bool = True,
) -> Exports:
    """`output` is a folder, or a `.json` file whose name the chunks are numbered after."""
    settings, origin = (
        live_settings(place, request, save),
        FetchOrigin(checkout=str(place.checkout.project), head=place.checkout.head()),
    )
    target = target_of(settings)
    observer.say(f"Fetching {target}")
    with connect(settings, observer.say) as sonar:
        fetched = sonar.findings(target, settings.kinds or KINDS)
        gate, measures = sonar.gate(target), sonar.measures(target, _MEASURES)
    chunks = in_chunks(fetched.findings, chunk_size)
    texts = [export_text(origin, chunk, fetched.notes) for chunk in chunks]
    files = _files(output or place.state.path / EXPORTS / short_id(texts), len(chunks))
    if save:
        if not output:
            place.state.create()
        files[0].parent.mkdir(parents=True, exist_ok=True)
        for file, text in zip(files, texts, strict=True):
            replace_text(file, text)
            restrict(file)
        if not output:
            place.state.restrict()
    exports = [word for file in files for word in ("--export", str(file))]
    return Exports(
        source=str(target),
        revision=fetched.analysis.revision,
        total=len(fetched.findings),
        kinds=dict(Counter(each.kind for each in fetched.findings)),
        chunks=[Chunk(export=str(file), findings=len(chunk)) for file, chunk in zip(files, chunks, strict=True)],
        gate_conditions=list(gate.conditions),
        measures=measures,
        notes=fetched.notes,
        next=place.command("slice", *exports, "--execute") if fetched.findings else None,
    )


def _files(output: Path, number: int) -> list[Path]:
    file = (output if output.suffix.lower() == ".json" else output / "export.json").resolve()
    return [file] if number == 1 else [file.with_stem(f"{file.stem}-{n:03}") for n in range(1, number + 1)]
