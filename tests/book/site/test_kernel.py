import json
import socket
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from jupyter_client.connect import port_names
from jupyter_client.provisioning import local_provisioner
from nbformat.v4 import new_code_cell, new_notebook

from lymphlib.book.site import kernel
from lymphlib.errors import BuildError


def run(source, folder):
    python = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = new_notebook(cells=[new_code_cell(source)], metadata={"kernelspec": python})
    executed = kernel.run_notebook(notebook, name="Example", folder=folder)
    return executed.cells[0].outputs[0].text.strip()


def test_a_cell_that_never_ends_is_stopped_and_shown(monkeypatch, tmp_path):
    monkeypatch.setattr(kernel, "CELL_SECONDS", 1)
    with pytest.raises(BuildError, match=r"(?s)Example was stopped.*sleep"):
        run("import time; time.sleep(60)", tmp_path)


def test_a_kernel_starts_though_a_neighbour_takes_its_ports(monkeypatch, tmp_path):
    launch = local_provisioner.launch_kernel

    def take_ports_then_launch(command, **options):
        connection = json.loads(Path(command[command.index("-f") + 1]).read_text())
        if connection["transport"] == "tcp":
            for name in port_names:
                taken.enter_context(socket.create_server(("127.0.0.1", connection[name])))
        return launch(command, **options)

    monkeypatch.setattr(local_provisioner, "launch_kernel", take_ports_then_launch)
    with ExitStack() as taken:
        assert run("print(6 * 7)", tmp_path) == "42"


def test_only_the_user_can_reach_the_outputs_and_no_socket_is_left(tmp_path):
    source = (
        "import pathlib, ipykernel\n"
        "folder = pathlib.Path(ipykernel.get_connection_info(unpack=True)['ip']).parent\n"
        "print(oct(folder.stat().st_mode & 0o777), folder)"
    )
    mode, folder = run(source, tmp_path).split(maxsplit=1)
    assert mode == "0o700"
    assert not Path(folder).exists()
    assert not list(tmp_path.iterdir())


def test_a_temporary_folder_too_long_for_a_socket_still_works(monkeypatch, tmp_path):
    deep = tmp_path / ("long" * 30)
    deep.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(deep))
    assert run("print(6 * 7)", tmp_path) == "42"


def test_a_kernel_that_cannot_start_names_its_notebook(monkeypatch, tmp_path):
    launch = local_provisioner.launch_kernel
    monkeypatch.setattr(
        local_provisioner,
        "launch_kernel",
        lambda command, **options: launch([sys.executable, "-c", "raise SystemExit(1)"], **options),
    )
    with pytest.raises(BuildError, match="Python did not start for Example"):
        run("print(6 * 7)", tmp_path)
