"""The quick check of an engine, with simulated sound."""

import pytest

from enginear.datasets.simulated import RATE_HZ, simulate_engine

pytestmark = pytest.mark.browser


def test_a_recording_and_an_upload_each_replace_the_last_result(phone, encoded):
    phone.hears(simulate_engine("knock", seed=1, duration_s=12), RATE_HZ)
    phone.visit("/")
    phone.press("Quick check of an engine")
    phone.page.get_by_label("Cylinders").select_option("4")
    phone.press("Record 10 seconds")
    phone.sees("once in each turn of the crankshaft")
    phone.expect(phone.page.get_by_role("img", name="One cycle").locator("canvas")).to_be_visible()
    phone.look("quick-check")
    phone.choose("Upload a voice memo", encoded(simulate_engine("healthy", seed=1)))
    phone.sees("the engine may still have a fault")
    phone.lacks("crankshaft")


def test_a_machine_can_be_marked_as_an_engine(phone, server):
    phone.visit("/add")
    phone.fill("Name", "Generator")
    phone.tick("Petrol or diesel engine")
    phone.press("Save")
    phone.wait_for("() => location.hash.startsWith('#/machines/')")
    assert server.machine(phone.page.url.rpartition("/")[2]).get()["engine"] is True
