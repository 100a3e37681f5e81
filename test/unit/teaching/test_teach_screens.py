import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

from behavior_pomdp.cli.teach.terminal import Terminal, coarse_picture
from behavior_pomdp.teaching.prompt import Prompt

_WINDOW = """
import numpy as np
from behavior_pomdp.cli.teach.window import Window
from behavior_pomdp.teaching.prompt import Prompt
with Window() as window:
    blue = np.full((48, 64, 3), (255, 0, 0), np.uint8)
    window.show(Prompt("Go: [exit] $x {é <script>"), "keys", lambda: blue)
    assert window._banner["text"] == "Go: [exit] $x {é <script>"
    assert window._image.get(5, 5) == (0, 0, 255)
    window._root.focus_force()
    window._root.update()
    window._root.event_generate("<Return>")
    window._root.event_generate("<r>")
    assert window.read() == "\\nr"
"""


def test_the_coarse_picture_fits_and_shows_the_scene_and_the_region():
    grey = np.zeros((480, 640), np.uint8)
    grey[:240, :320] = 255
    lines = coarse_picture(grey, np.array([0.55, 0.5, 0.95, 0.95]), columns=79, rows=15)
    cells = np.array(
        [
            [int(top) for top, run in re.findall(r"38;5;(\d+);48;5;\d+m(▀+)", line) for _ in run]
            for line in lines
        ]
    )
    assert cells.shape == (15, 40)
    assert (cells[:7, :20] == 255).all()
    assert (cells[8:, :20] == 232).all()
    assert (cells[7:, 20:] == 46).sum() > 10


def test_without_a_screen_each_prompt_is_one_harmless_line(capsys):
    with Terminal() as terminal:
        for countdown in (2, 1):
            terminal.show(Prompt("Get ready: é\x1b[2J", "Take 1.", countdown=countdown), "", None)
    assert capsys.readouterr().err == "Get ready: é\\x1b[2J  Take 1.\n"


@pytest.mark.skipif(not shutil.which("Xvfb"), reason="no Xvfb")
def test_the_window_shows_the_picture_takes_keys_and_keeps_names_as_text():
    pytest.importorskip("tkinter")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            environment = {**os.environ, "DISPLAY": f":{server.stdout.readline().strip()}"}
            subprocess.run([sys.executable, "-c", _WINDOW], env=environment, check=True, timeout=60)
        finally:
            server.terminate()
