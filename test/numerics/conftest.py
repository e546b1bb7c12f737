import pytest

from ascend_tools import opt, run


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs a command line in an empty folder, checks its status, and gives what it printed."""
    monkeypatch.chdir(tmp_path)

    def command(line, status=0):
        name, *words = line.split()
        actual = {"ascend-opt": opt, "ascend-run": run}[name].main(words)
        text = "".join(capsys.readouterr())
        assert actual == status, text
        return text

    return command
