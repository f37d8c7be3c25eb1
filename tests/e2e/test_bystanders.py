"""Ordinary programs behave under the recorder as they do alone."""


def test_a_recorded_program_reads_its_own_process(tracelift, dotnet, tmp_path):
    command = dotnet.build("bystander").command(0.5)
    printed = tracelift("record", "-o", tmp_path / "app.trace", "--", *command).stdout
    assert "ok      StartTime" in printed
    assert "FAILED" not in printed
