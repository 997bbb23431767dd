"""The commands of `varinf`."""

import signal
import sys
from itertools import pairwise
from pathlib import Path
from typing import Annotated

import typer

from varinf_site.commands.compare import compare
from varinf_site.problems import Problem
from varinf_site.project import Project

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@app.callback()
def about() -> None:
    """Variational inference you can run."""


@app.command()
def build(
    out: Annotated[Path, typer.Option(help="The folder to write.")] = Path("site"),
    archive: Annotated[
        Path | None, typer.Option("--zip", dir_okay=False, help="Also write this zip of the site.")
    ] = None,
) -> None:
    """Write the self-contained site."""
    from varinf_site.building import site as building
    from varinf_site.building.ingredients import Ingredients

    building.check_destination(out)
    project = Project.find()
    building.build(Ingredients.gather(project), out.resolve())
    print(f"The site of {project.settings.id} is in {out}")
    if archive:
        building.write_zip(out, archive, project.settings.id)
        print(f"Its zip is {archive}")


@app.command()
def serve(
    host: Annotated[
        str, typer.Option(help="Alone, serves the whole room; or give one address to listen on.")
    ] = "127.0.0.1",
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Default: 8000, or the next free one.")
    ] = None,
) -> None:
    """Build what is stale, serve the site, and rebuild it when its sources change."""
    from varinf_site.serving.watch import serve as serve_project

    serve_project(Project.find(), host, port)


@app.command()
def translations(
    mark: Annotated[
        list[Path] | None,
        typer.Option(exists=True, dir_okay=False, help="Record this translation as up to date."),
    ] = None,
) -> None:
    """Update the message catalogues, and list what is behind the English or missing."""
    from varinf_site.languages import catalogue_path, update_catalogues
    from varinf_site.lessons.course import read_course, read_page
    from varinf_site.lessons.translations import is_behind, losses, mark_current

    project = Project.find()
    for path in mark or ():
        page = read_page(project, path.resolve())
        if page.language == "en":
            raise Problem(f"{path} is an English page, not a translation.")
        if lost := losses(page):
            raise Problem("\n  ".join([f"{path} was not marked, because it lacks:", *lost]))
        mark_current(page)
    if mark:
        return
    for language, messages in update_catalogues(project).items():
        print(f"{catalogue_path(project, language).name}: {len(messages)} messages to translate")
    for page in read_course(project):
        if page.language != "en" and is_behind(page):
            print(
                "\n  lacks ".join(
                    [f"{page.path.relative_to(project.root)} is behind", *losses(page)]
                )
            )


@app.command()
def record(
    pages: Annotated[
        list[Path] | None,
        typer.Argument(exists=True, dir_okay=False, help="Default: all in English."),
    ] = None,
    figures: Annotated[Path | None, typer.Option(help="Also save figures here, as PNG.")] = None,
) -> None:
    """Run the cells of lessons, and write what they print into the Markdown."""
    from varinf_site.commands.check import python_for
    from varinf_site.lessons.course import read_page
    from varinf_site.lessons.record import record as record_page

    project = Project.find()
    with python_for(project, png=figures is not None) as python:
        for path in pages or sorted(p for p in project.docs.rglob("*.md") if "." not in p.stem):
            page = read_page(project, path.resolve(), recorded=False)
            if page.language != "en":
                raise Problem(f"{path} takes its output from {page.original.name}. Record that.")
            if record_page(python, page, figures):
                print(f"Rewrote {path}")


@app.command()
def check(
    pages: Annotated[
        list[Path] | None, typer.Argument(exists=True, dir_okay=False, help="Default: all.")
    ] = None,
) -> None:
    """Confirm the course's outputs, quoted numbers, exercises and steppers."""
    from varinf_site.commands.check import check as check_course

    print(check_course(Project.find(), pages or []))


@app.command()
def new(folder: Annotated[Path, typer.Argument(metavar="DIR", help="New, or empty.")]) -> None:
    """Start another course, with one lesson that works."""
    from varinf_site.commands.new import write_course

    write_course(folder)
    print(f"The course is in {folder}. In that folder, run: varinf serve")


app.command()(compare)


def main() -> None:
    # Typer has no option whose value may be left out, so a bare --host gets its value here.
    arguments = sys.argv[1:]
    for index, (word, after) in enumerate(pairwise([*arguments, "--"])):
        if word == "--host" and after.startswith("-"):
            arguments[index] = "--host=0.0.0.0"
    # Leave as on Ctrl-C, so that child processes end and temporary folders are removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app(arguments)
    except Problem as problem:
        sys.exit(str(problem))
