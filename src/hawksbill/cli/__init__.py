"""The command line. Each command is a thin call of the public function of the same name."""

import ctypes
import gc
import json
import os
import sys
from importlib import import_module
from typing import Any, NoReturn

import click

from hawksbill import __version__
from hawksbill.errors import HawksbillError, fault, printable_lines

# Each is a module here, with a `command`. They import nothing heavy until they run.
COMMANDS = [
    "protect",
    "audit",
    "tune",
    "density",
    "stays",
    "risk",
    "gate",
    "stream",
    "nearby",
    "count",
    "ui",
    "key",
]
_M_ARENA_MAX = -8


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except HawksbillError as error:
            _fail(ctx, str(error), error.exit_code)
        except click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError:
            raise
        except OSError as error:
            where = f" ({error.filename})" if isinstance(error.filename, str) else ""
            _fail(ctx, f"{error.strerror or type(error).__name__}{where}. Nothing was written.", 2)
        except Exception as error:
            _fail(ctx, f"{fault(error)} Nothing was written.", 2)


def _fail(ctx: click.Context, message: str, code: int) -> NoReturn:
    if ctx.meta.get("json"):
        click.echo(json.dumps({"error": message}))
    click.echo(f"Error: {printable_lines(message)}", err=True)
    ctx.exit(code)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, prog_name="hawksbill")
def commands() -> None:
    """Share sensitive locations safely, with a stated guarantee.

    Start with: hawksbill protect nests.csv -o public.csv --radius 1km
    """


def _share_one_heap() -> None:
    """glibc gives each thread a heap to fault in. NumPy allocates under Python's lock, so one heap will do."""
    if sys.platform == "linux" and (tune := getattr(ctypes.CDLL(None), "mallopt", None)):
        tune(_M_ARENA_MAX, 1)


def main() -> None:
    # Nothing here multiplies large matrices, and idle BLAS threads spin on the cores that tables need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _share_one_heap()
    gc.set_threshold(100_000)  # importing makes many objects and no garbage
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        commands(prog_name="hawksbill", windows_expand_args=False)
    finally:
        gc.freeze()  # spares a last collection on the way out
