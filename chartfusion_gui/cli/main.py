"""The list of commands, and how errors reach the user."""

import sys

import typer

from chartfusion_gui.cli import (
    model_commands,
    stereo_commands,
    teaching_commands,
    trial_commands,
    voyage_commands,
    window_commands,
)
from chartfusion_gui.cli.rig_options import with_rig_options
from chartfusion_gui.errors import UserError, explain

app = typer.Typer(
    help="Names chart buoys in a camera's picture. With no command, opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.callback(invoke_without_command=True)(window_commands.start)
app.command()(window_commands.demo)
app.command("open")(with_rig_options(window_commands.open_files))
app.command()(with_rig_options(window_commands.live))
app.command()(with_rig_options(voyage_commands.process))
app.command()(voyage_commands.inspect)
app.command()(voyage_commands.simulate)
app.command()(model_commands.detect)
app.command()(model_commands.evaluate)
app.command()(trial_commands.trials)
app.command()(with_rig_options(teaching_commands.label))
app.command()(teaching_commands.train)
app.command()(teaching_commands.submit)
app.command()(stereo_commands.calibrate)
app.command("range")(stereo_commands.range_pair)
app.command()(stereo_commands.verify)
app.command()(model_commands.bench)


def main() -> None:
    try:
        app(prog_name="chartfusion")
    except (UserError, OSError) as error:
        sys.exit(f"chartfusion: {explain(error)}")
