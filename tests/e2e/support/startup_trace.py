"""Has the runtime trace a program from its start, so the trace covers all that it counted."""

from .tools import run_tool


def trace_from_startup(dotnet, program, path, providers, *, runtime=None, **env):
    """`providers` is a list of "name:keywords:level". Returns the program's standard output."""
    settings = {
        "DOTNET_EnableEventPipe": "1",
        "DOTNET_EventPipeOutputPath": str(path),
        "DOTNET_EventPipeConfig": ",".join(providers),
    }
    return run_tool(
        program.command(runtime=runtime), {**(runtime or dotnet.sdk).env, **settings, **env}
    )
