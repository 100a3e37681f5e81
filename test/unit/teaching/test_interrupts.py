import signal

import pytest

from behavior_pomdp.cli import inspect
from behavior_pomdp.cli.main import main
from behavior_pomdp.cli.teach.interrupts import Interrupts


def test_one_signal_waits_for_the_check_and_a_second_does_not():
    before = signal.getsignal(signal.SIGTERM)
    with Interrupts() as interrupts:
        signal.raise_signal(signal.SIGTERM)
        with pytest.raises(KeyboardInterrupt):
            interrupts.check()
        interrupts.check()
        signal.raise_signal(signal.SIGINT)
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
    assert signal.getsignal(signal.SIGTERM) == before


def test_an_interrupt_that_numba_wraps_ends_a_command_quietly(monkeypatch):
    inner = SystemError()

    def run(_):
        raise SystemError from inner

    monkeypatch.setattr(inspect, "run", run)
    with pytest.raises(SystemError):
        main(["inspect", "m.npz"])
    inner.__cause__ = KeyboardInterrupt()
    assert main(["inspect", "m.npz"]) == 130
