"""The `varinf` command. It loads the `site` extra only when it is run."""

import sys


def main() -> None:
    try:
        from varinf_site.commands.cli import main as run
    except ModuleNotFoundError as error:
        sys.exit(
            f"varinf: the command line needs the `site` extra, and {error.name} is missing.\n"
            'In the checkout, run: pip install ".[site]"'
        )
    run()


if __name__ == "__main__":
    main()
