"""The demo programs do what corpus/README.md says of them."""

import pytest

TWINS = ["storefront-fs", "storefront-cs"]


def test_the_twins_agree_and_leak_unless_fixed(dotnet):
    fsharp, csharp = (dotnet.build(name) for name in TWINS)
    leaking = dotnet.run(fsharp, 2)
    assert [line.split(", ")[-1] for line in leaking.splitlines()] == [
        "ready",
        "1000 sessions",
        "2000 sessions",
    ]
    assert dotnet.run(csharp, "--fixed", 2) == leaking.replace("2000 sessions", "1000 sessions")


@pytest.mark.parametrize("name", TWINS)
def test_builds_hold_no_path_of_this_machine(dotnet, name):
    program = dotnet.build(name)
    assert f"/src/{name}/obj".encode() in program.dll.read_bytes()
    for file in (program.dll, program.pdb):
        # A PDB stores a path as separate folder names.
        assert program.output.parent.name.encode() not in file.read_bytes()
