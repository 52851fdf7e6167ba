"""Which machine a row of a list means, and what it does to it."""

import pytest


@pytest.fixture
def plant(start):
    return Plant(start().api)


class Plant:
    def __init__(self, api):
        self.api = api

    def send(self, *lines, **fields):
        content = lines[0] if isinstance(lines[0], bytes) else "\n".join(lines).encode()
        return self.api.post("/machines/import", files={"file": content}, data=fields).json()

    def has(self, *details):
        return {one["id"]: tuple(map(one.get, details)) for one in self.api.get("/machines").json()}


def test_an_asset_number_renames_moves_and_swaps(plant):
    plant.send("asset_id,name,place", "A1,Pump 1,Roof", "A2,Pump 2,Roof", "A3,Fan,Roof")
    ids = {asset: machine_id for machine_id, (asset,) in plant.has("asset_id").items()}
    rows = "asset_id,name,place", "A4,Fan,Roof", "A1,Pump 2,Roof", "A2,Pump 1,", "A3,Fan,Yard"
    before, audit = plant.has("name", "place"), plant.api.get("/audit").json()

    preview = plant.send(*rows, update=True, dry_run=True)
    assert [one["replaces"] for one in preview["machines"]] == [
        {},
        {"name": "Pump 1"},
        {"name": "Pump 2"},
        {"place": "Roof"},
    ]
    assert (plant.has("name", "place"), plant.api.get("/audit").json()) == (before, audit)

    assert plant.send(*rows, update=True) == preview
    after = plant.has("name", "place")
    assert [after[ids[asset]] for asset in sorted(ids)] == [
        ("Pump 2", "Roof"),
        ("Pump 1", "Roof"),
        ("Fan", "Yard"),
    ]

    plant.send("asset_id,criticality", "A3,high", "A5,low", update=True)
    assert {("Fan", "high"), ("A5", "low")} < set(plant.has("name", "criticality").values())
    held_back = plant.send("asset_id,name", "A3,Blower")
    assert (held_back["machines"][0]["name"], len(held_back["notes"])) == ("Fan", 1)


def test_without_a_number_a_row_goes_by_place_and_name(plant):
    plant.send("name,place", "Pump P1,Roof", "Pump P1,Yard", "Fan,", "Mill,")
    done = plant.send("name,place,asset_id", "Pump P1,Yard,7", "Pump P1,Cellar,", "Fan,Roof,", update=True)
    assert [one["replaces"] for one in done["machines"]] == [{"asset_id": ""}, {}, {"place": ""}]

    before = plant.has("name", "place", "asset_id")
    for rows in ["Pump P1,,"], ["Mill,Roof,", "Mill,Yard,"], ["Pump P1,Yard,8"], ["A,,9", "B,,9"]:
        assert plant.send("name,place,asset_id", "New,,", *rows, update=True)["code"] == "bad-list"
    assert plant.has("name", "place", "asset_id") == before


def test_the_preview_shows_what_a_type_brings(plant):
    plant.send("name,type", "Old,KSB")
    preview = plant.send("name,type,rpm", "First,ksb,", "Second,KSB,1475", dry_run=True)["machines"]
    assert [(one["line"], one["type"], one["rpm"]) for one in preview] == [
        (n, "KSB", 1475) for n in (2, 3, None)
    ]


def test_the_export_imports_again_unchanged(plant):
    for details in [
        {"name": "=1+1", "place": "-", "type": "None", "asset_id": "007", "rpm": 100.125, "supply_hz": 400},
        {"name": "Total", "type": "None", "criticality": "high", "interval_days": 3},
        {"name": 'Lüfter "Süd"; 2', "place": "Dach, Ost", "bearing": "9,7.94,39.04", "poles": 4, "teeth": 17},
        {"name": "Total", "place": "Yard", "asset_id": "+49", "cylinders": 4, "strokes": 2, "blades": 5},
    ]:
        plant.api.post("/machines", json=details).raise_for_status()
    export = plant.api.get("/machines.csv").content

    again = plant.send(export, update=True)
    assert ({one["action"] for one in again["machines"]}, again["notes"], again["unused_columns"]) == (
        {"keep"},
        [],
        [],
    )
    for machine_id in plant.has():
        plant.api.delete(f"/machines/{machine_id}", params={"for_good": True}).raise_for_status()
    plant.send(export)
    assert sorted(plant.api.get("/machines.csv").text.splitlines()) == sorted(export.decode().splitlines())
