"""One run of `detect`: its options, its jobs and its output folder."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from skysea.catalogue.drafts import Draft, add_draft, open_drafts
from skysea.catalogue.finished import Finished
from skysea.catalogue.jobs import Job, Jobs
from skysea.catalogue.output import OutputFolder, Row
from skysea.catalogue.painter import Painter
from skysea.catalogue.tables import Tables
from skysea.catalogue.times import as_zone
from skysea.errors import InputError
from skysea.workers import cores


@dataclass(frozen=True)
class Options:
    """What every subject's `detect` takes; docs/archives.md defines them."""

    pictures: bool = True
    workers: int = 1
    scheduler: str | None = None
    time_zone: str | None = None
    labelme: str | Path | None = None

    def __post_init__(self) -> None:
        if self.workers < 1 or (self.workers > 1 and self.scheduler):
            raise InputError("give either --scheduler or --workers, which is 1 or more")
        if self.time_zone:
            as_zone(self.time_zone)


@dataclass(frozen=True)
class Run:
    options: Options
    folder: OutputFolder
    tables: Tables
    jobs: Jobs
    painter: Painter

    def parts(self, name: str, work: Callable[..., Any], counts: dict[Job, int]) -> Iterable[Any]:
        """For work that returns a list, of the length in `counts`: the items of them all."""
        results = self.jobs.results(name, work, counts)
        parts = (part for job, made in results for part in (made if isinstance(made, list) else [made] * counts[job]))
        return tqdm(parts, name, sum(counts.values()), leave=False, unit="frame", disable=None)

    def for_each(self, name: str, work: Callable[..., Any], sources: Sequence[str]) -> Iterator[tuple[Job, Any]]:
        """What `work` makes of each file, in order of name. Those that fail are listed, and left out."""
        results = self.jobs.results(name, work, (Job((source,)) for source in sorted(sources)))
        for job, result in tqdm(results, name, len(sources), leave=False, unit="file", disable=None):
            if isinstance(result, InputError):
                self.tables.add_failure(job.sources[0], result)
            else:
                yield job, result

    def again(self, name: str, work: Callable[..., Any], jobs: Sequence[Job]) -> Iterator[tuple[str, Any]]:
        """Results of `for_each` in a new order. They wait on disk, so that memory does not grow with the archive."""
        for job, result in self.jobs.results(name, work, jobs):
            if isinstance(result, InputError):
                raise InputError(f"{job.sources[0]} changed during the run: {result}")
            yield job.sources[0], result

    def add_draft(self, name: str, draft: Draft | None) -> None:
        if draft and self.options.labelme:
            add_draft(Path(self.options.labelme), name, draft)


@contextmanager
def detecting(
    out: str | Path,
    sources: Sequence[str],
    options: Options,
    record: Row,
    columns: tuple[Sequence[str], Sequence[str]],
    kinds: Iterable[type],
) -> Iterator[Run]:
    """`record` is all else that decides the results. `columns` are a frame's and an object's; jobs return `kinds`."""
    folder, record = OutputFolder(Path(out), sources), record | {"time_zone": options.time_zone}
    if folder.has_results and not any(Path(source).exists() for source in sources):
        raise InputError(f"there is no {', '.join(sources[:1]) or 'input'}; the results in {out} are left as they are")
    if options.labelme:
        open_drafts(Path(options.labelme), sources)
    finished = Finished(folder.state / "finished", [record, options.pictures, bool(options.labelme)], [*kinds, Draft])
    with closing(Jobs(finished, options.workers, options.scheduler)) as jobs, folder:
        painter = Painter(folder, cores() if options.scheduler else options.workers)
        yield (run := Run(options, folder, Tables(folder, *columns, options.pictures), jobs, painter))
        painter.wait()
        run.tables.finish(record).reused = finished.reused
        finished.drop_the_rest()
