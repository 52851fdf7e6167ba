"""A list from a maintenance system, whose headings the service does not know."""

import pytest

pytestmark = pytest.mark.browser

LIST = b"Nummer;Bezeichnung;Location;Interval;Supply\n7001;Speisepumpe;Keller;7;400 V\nSumme;;;7;\n"


def test_a_person_says_which_column_is_which_and_sees_every_change(open_phone, start):
    server = start()
    server.add_machine("Pump", asset_id="7001", place="Roof")
    phone = open_phone().pair(server)
    phone.visit("/import")
    phone.choose("Choose the list", LIST, "plant.csv")
    phone.sees("no column headed")
    for label, column in ("Name", "2"), ("Asset number", "1"), ("Days between checks", "4"):
        phone.page.get_by_label(label).select_option(column)
    phone.sees("This list changes nothing")
    phone.tick("Also change machines")
    for words in "Name: Pump → Speisepumpe", "checks: 30 → 7", "“Supply” is left out", "Line 3":
        phone.sees(words)
    phone.look("import-columns")
    phone.press("Import 1 machine")
    phone.lists("Speisepumpe")
    [pump] = server.api.get("/machines").json()
    assert (pump["place"], pump["interval_days"], pump["supply_hz"]) == ("Keller", 7, None)
