"""Adding a sensor, confirming what it gathered, and seeing its alarm."""

import os
import shlex
import subprocess
import sys

import numpy as np
import pytest

from enginear.datasets.simulated import RATE_HZ, simulate

pytestmark = pytest.mark.browser


def test_a_sensor_from_its_command_to_its_alarm(start, open_phone, as_pcm, until, tmp_path):
    server = start()
    machine, phone = server.add_machine("Feed pump"), open_phone(service_workers="block").pair(server)
    phone.visit("/settings")
    phone.press("Sensors")
    phone.press("Add a sensor")
    phone.fill("Sensor's name", "Boiler house box")
    phone.tick("Feed pump")
    phone.look("add-sensor")
    phone.press("Make the command")
    token, *command = shlex.split(phone.page.get_by_role("textbox", name="Run this").input_value())
    phone.look("sensor-command")
    phone.answer("Close")
    phone.sees("Waiting for the sensor")

    def play(*parts):
        """Each a condition of the simulated motor, its seconds and its level."""
        takes = [(simulate(c, seed=n + 1, duration_s=s), level) for n, (c, s, level) in enumerate(parts)]
        sound = as_pcm(np.concatenate([level * take / take.std() for take, level in takes]))
        source = "--stdin", "--rate", str(RATE_HZ), "--data", tmp_path / "sensor"
        env = os.environ | dict([token.split("=")])
        subprocess.run([sys.executable, "-m", *command, *source], input=sound, env=env, check=True)
        phone.come_back()

    play(("healthy", 30, 0.03), ("healthy", 30, 0.03), ("healthy", 24, 0.008))
    phone.press("Confirm its baseline")
    phone.sees("3 recordings of the running machine")
    phone.press("Hear each")
    phone.look("gathered")
    phone.press("Confirm as healthy")
    point = until(
        lambda: (now := server.api.get("/sensors").json()[0]["points"][0])["uses_own_baseline"] and now
    )
    assert point["knows_stop"]

    play(("bearing", 10, 0.03))
    phone.sees("The sound has changed")
    phone.sees("Last 12 hours: no report")
    phone.look("sensors")
    phone.press("Hear why")
    phone.shows("alarm", "Boiler house box")
    phone.press("It stood still")
    phone.sees("cannot be learnt as a stop")
    assert machine.get()["state"] == "alarm"
