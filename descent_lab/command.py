import os
import sys
from pathlib import Path

USAGE = """\
descent-lab [STREAMLIT OPTIONS]   serve the app, for example with --server.port 8600
descent-lab fit FILE [OPTIONS]    fit a table without a browser; see descent-lab fit --help
descent-lab check TABLE OUTPUT... say what each student's loop does; see descent-lab check --help
descent-lab publish FOLDER        write the lessons as a site that needs no server
descent-lab health                check a server started with DESCENT_LAB_HEALTH_FILE set

`streamlit run --help` lists the server's options."""
_INTERRUPTED = 130  # as a shell reports Ctrl-C


def main() -> int:
    try:
        return _run(sys.argv[1:])
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return _INTERRUPTED


def _run(arguments: list[str]) -> int:
    if arguments[:1] == ["fit"]:
        from descent_lab.fit import main as fit

        return fit(arguments[1:])
    if arguments[:1] == ["check"]:
        from descent_lab.marking import main as check

        return check(arguments[1:])
    if arguments[:1] == ["publish"]:
        from descent_lab.publish import main as publish

        return publish(arguments[1:])
    if arguments == ["health"]:
        from descent_lab.health import main as health

        return health()
    if arguments[:1] in (["-h"], ["--help"]):
        print(USAGE)
        return 0
    if arguments and not arguments[0].startswith("-"):
        print(f"There is no command '{arguments[0]}'.\n\n{USAGE}", file=sys.stderr)
        return 2

    # Visitors share the cores. Threads that wait on each other make small fits many times slower.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from streamlit.web.cli import main as streamlit

    # A wheel has the app inside this package, and a checkout alongside.
    script = next(filter(Path.is_file, (folder / "app.py" for folder in Path(__file__).parents)))
    streamlit(["run", str(script), *arguments], prog_name="streamlit")
    return 0
