"""Start the command line, so that Ctrl-C ends it in one line even while it loads."""

import sys


def main() -> None:
    interrupts = []

    def interrupt(number: int, _: object) -> None:
        interrupts.append(number)
        raise KeyboardInterrupt

    try:
        import signal

        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, interrupt)
        from wfxform.cli.main import main as commands

        commands(prog_name="wfxform")
    except (KeyboardInterrupt, Exception) as error:
        # An extension module that is interrupted as it loads raises an error of its own.
        if not interrupts and not isinstance(error, KeyboardInterrupt):
            raise
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)


if __name__ == "__main__":
    main()
