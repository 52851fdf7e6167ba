"""The pages, an upload and the queue in WebKitGTK. It has Safari's engine, but it is not an iPhone."""

import pytest

pytestmark = pytest.mark.browser


def test_the_pages_an_upload_and_the_queue(webkit, start, model_file, wav):
    phone, server = webkit, start()
    machine = server.add_machine("Cellar pump", place="Cellar", rpm=1750, bearing="6205")
    machine.use(model_file).raise_for_status()
    machine.record(label="healthy")
    phone.open(f"{server.url}/#token={server.token}")
    phone.fill("Your name", "Night shift")
    phone.press("Save")
    phone.sees("Cellar pump")
    phone.look("home")

    phone.upload(machine, wav("bearing"))
    phone.shows("alarm", "Inspect the bearing")
    phone.wait_for("() => document.querySelector('.picture canvas')?.width > 0")
    phone.fill("Note", "Hot to the touch")
    phone.press("Save note")
    phone.sees("Written: Night shift")
    phone.look("alarm")
    phone.press("It is healthy")
    phone.answer("Cancel")

    pages = {
        machine.path: "How far the sound is from healthy",
        f"{machine.path}/report": "All recordings",
        f"{machine.path}/model": "Version 1",
        f"{machine.path}/edit": "Nameplate",
        f"{machine.path}/live": "Not listening",
        f"{machine.path}/sticker": "Stick it where",
        "/round": "No machine is due",
        "/scan": "Point the camera",
        "/settings": "Night shift · Admin",
        "/phones": "this phone",
        "/import": "Choose the list",
        "/faults": "Nobody has named",
        "/alerts": "No alert",
        "/deleted": "No machine is deleted",
        "/verdicts": "no new verdict",
        "/waiting": "Nothing is waiting",
    }
    for path, words in pages.items():
        phone.visit(path)
        phone.sees(words)
        phone.look(path.replace(machine.id, "one").strip("/").replace("/", "-"))

    server.stop()
    phone.upload(machine, wav("bearing", 1), "later.wav")
    phone.shows("unchecked", "Saved on this phone")
    machine = start(port=server.port).machine(machine.id)
    phone.open("about:blank")  # the app is frozen, and must leave its storage free
    phone.open(server.url)
    phone.sees("Cellar pump: Sounds like bearing")
    assert sorted(one["name"] for one in machine.get("/recordings")) == [
        "later.wav",
        "memo.wav",
        "recording.wav",
    ]
