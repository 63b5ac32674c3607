import os
import sys

from descent_lab.starting import start_lightly

USAGE = """\
descent-lab [--port N] [--host A] serve the app; the default is $PORT or 8501, on 127.0.0.1
descent-lab fit FILE [OPTIONS]    fit a table without a browser; see descent-lab fit --help
descent-lab check TABLE OUTPUT... say what each student's loop does; see descent-lab check --help
descent-lab publish FOLDER        write the lessons as a site that needs no server
descent-lab health                check that the server on this machine answers

The server also takes Streamlit's options, which `streamlit run --help` lists."""
_INTERRUPTED = 130  # as a shell reports Ctrl-C


def main() -> int:
    try:
        return _run(sys.argv[1:])
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return _INTERRUPTED


def _run(arguments: list[str]) -> int:
    # More threads gain little here, and where the cores are shared, as by visitors or by two
    # commands, they wait on each other and make a fit several times slower.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if arguments[:1] == ["fit"]:
        start_lightly()
        from descent_lab.fit_command import main as fit

        return fit(arguments[1:])
    if arguments[:1] == ["check"]:
        start_lightly()
        from descent_lab.marking import main as check

        return check(arguments[1:])
    if arguments[:1] == ["publish"]:
        from descent_lab.publish import main as publish

        return publish(arguments[1:])
    if arguments[:1] == ["health"]:
        from descent_lab.health import main as health

        return health(arguments[1:])
    if arguments[:1] in (["-h"], ["--help"]):
        print(USAGE)
        return 0
    if arguments and not arguments[0].startswith("-"):
        print(f"There is no command '{arguments[0]}'.\n\n{USAGE}", file=sys.stderr)
        return 2
    from descent_lab.serving import main as serve

    return serve(arguments)
