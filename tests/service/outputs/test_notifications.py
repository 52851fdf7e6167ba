import email
import email.policy
import json
import re
import socketserver
import threading
import time
import uuid
from types import SimpleNamespace

import pytest

from enginear.errors import BadOption
from enginear.messages import Message
from enginear.service.fleet.site import Site
from enginear.service.outputs.notifications import notifiers
from enginear.service.store import machines, outbox
from enginear.service.store.files import DataFolder
from enginear.service.store.outbox import Delivery, StateChange
from enginear.service.web.addresses import Address
from tests.peers import serving
from tests.service.sentences import says, words

ADDRESS = Address("https://motors.example:8000", is_shared=True, names=frozenset())
MARKUP = "<b>P_1</b> [x](y) `z` @everyone"


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


def change(machine, previous, state, *, label=None, code=None):
    return StateChange(
        id=uuid.uuid4().hex,
        at=time.time(),
        machine_id=machine.id,
        machine_name=machine.name,
        simulated=False,
        state=state,
        previous_state=previous,
        headline=Message(code, name="Box") if code else Message("sounds-like", label=machine.name),
        label=label,
    )


@pytest.fixture
def told(tmp_path, receiver, monkeypatch):
    """Plays states and minutes by a clock of its own. Gives the minute and first word of each message.

    A state with ! is a person's word, and one with ~ came while the service had no such output.
    A headline's code may follow a colon.
    """

    def told(script, *, is_behind=False):
        began = now = 1.8e9
        monkeypatch.setattr(time, "time", lambda: now)
        (state, *steps), messages = script.split(), []

        def work():
            # A new one each time, as after a restart.
            (notifier,) = notifiers([receiver.apprise], settle_s=600)
            notifier.site, notifier.links = Site(folder, database, started_at=began), ADDRESS
            while notifier.step() == 0:
                pass
            news = receiver.titles()[len(messages) :]
            messages.extend(f"{(now - began) / 60:g} {title.partition(':')[0]}" for title in news)

        with (folder := DataFolder(tmp_path)).opened() as database:
            with database.transaction() as db:
                machine = machines.create(db, machines.Details("Fan"))
            for step in steps:
                if step.isdigit():
                    now += 60 * int(step)
                else:
                    previous, (state, _, code) = state, step.strip("!~").partition(":")
                    news = change(
                        machine, previous, state, label="healthy" if "!" in step else None, code=code
                    )
                    if "~" not in step:
                        with database.transaction() as db:
                            outbox.add(db, Delivery("notify-json-1", news, due_at=now))
                if not is_behind:
                    work()
            work()
        return ", ".join(messages)

    return told


@pytest.mark.parametrize(
    ("script", "messages"),
    [
        ("ok alarm 1 ok 9 alarm 1 check 2 ok 9 alarm 1 ok 9 1 60", "0 Alarm, 33 OK again"),
        ("ok alarm 1 ok 10 alarm", "0 Alarm, 11 OK again, 11 Alarm"),
        ("ok check 1 ok 1 alarm", "0 Check, 2 Alarm"),  # not behind the good news that waits
        ("ok alarm 1 check 10 alarm", "0 Alarm, 11 Check, 11 Alarm"),
        ("ok alarm 1 ok! 1 alarm", "0 Alarm, 1 OK again, 2 Alarm"),
        ("ok alarm 1 learning 1 unchecked:not-checked 1 ok 60 alarm", "0 Alarm, 1 Learning, 63 Alarm"),
        ("ok unchecked 1 ok 1 unchecked 1 retake 1 ok 10", "0 Not checked, 14 OK again"),
        ("ok retake 1 ok 60 retake 10", "71 No verdict"),
        ("ok retake 1 unchecked", "1 Not checked"),
        ("learning unchecked:not-checked 60 ok 60 learning 60 ok 60 unchecked", "240 Not checked"),
        ("ok alarm 1 ok~ 60 alarm", "0 Alarm, 61 Alarm"),
        ("learning unchecked 1 learning 1 unchecked 1 learning 10", "0 Not checked, 13 Learning"),
        ("ok unchecked:to-be-judged-again 1 ok 60 unchecked:to-be-judged-again 10", "71 Not checked"),
        ("check alarm", "0 Alarm"),
        ("ok check 60 check", "0 Check, 60 Sensor trouble. Check"),
        ("ok alarm 1 check 1 check 60 alarm", "0 Alarm, 2 Sensor trouble. Check, 62 Alarm"),
        ("ok unchecked:sensor-silent", "0 Not checked"),
        ("ok unchecked:sensor-awaited 1 ok 60 unchecked:sensor-awaited 10", "71 Not checked"),
    ],
)
def test_bad_news_goes_at_once_and_good_news_once_it_has_lasted(told, script, messages):
    assert told(script) == messages


def test_a_receiver_that_was_away_gets_the_same_story(told):
    assert told("ok alarm 1 ok 1 alarm 1 ok 20 alarm 7", is_behind=True) == "30 Alarm, 30 OK again, 30 Alarm"


def test_a_full_disk_neither_repeats_a_message_nor_holds_up_an_alarm(tmp_path, receiver):
    with (folder := DataFolder(tmp_path)).opened() as database:
        (notifier,) = notifiers([receiver.apprise], settle_s=0)
        notifier.site, notifier.links = Site(folder, database), ADDRESS
        with database.transaction() as db:
            fan, pump = (machines.create(db, machines.Details(name)) for name in ("Fan", "Pump"))
            for news in (
                change(fan, "ok", "check"),
                change(fan, "check", "alarm"),
                change(pump, "ok", "alarm"),
            ):
                outbox.add(db, Delivery(notifier.name, news, due_at=news.at))
        with database.transaction() as db:
            db.execute("PRAGMA query_only = ON")
        for _ in range(3):
            assert notifier.step() > 0
            assert receiver.titles() == ["Check: Fan", "Alarm: Fan", "Alarm: Pump"]
        with database.transaction() as db:
            db.execute("PRAGMA query_only = OFF")
        assert [notifier.step() for _ in range(4)] == [0, 0, 0, None]
    assert len(receiver.titles()) == 3


def send(url, name):
    (notifier,) = notifiers([url], settle_s=0)
    notifier.links = ADDRESS
    return notifier.send(change(SimpleNamespace(id="5f4c60295001", name=name), "ok", "alarm"))


def test_ntfy_gets_plain_words_and_a_link(receiver):
    assert send(f"ntfy://127.0.0.1:{receiver.server_port}/motors?mode=private", "Lüfter 3") is None
    (sent,) = receiver.taken()
    title, headline, since, link = sent["message"].splitlines()
    assert (sent["topic"], sent["title"], title) == ("motors", "Alarm: Lüfter 3", "Alarm: Lüfter 3")
    assert (headline, says(since, "line-since")) == (words("sounds-like", label="Lüfter 3"), True)
    assert link == "https://motors.example:8000/#/machines/5f4c60295001"
    assert "github" not in json.dumps(sent)


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_a_name_is_never_markup(receiver, form):
    assert send(f"{receiver.apprise}?format={form}", MARKUP) is None
    (sent,) = receiver.taken()
    for text in (sent["title"], sent["message"]):
        assert "everyone" in text
        assert [mark for mark in ("<b>", "](y", "`", "@") if mark in text] == []


def test_a_chat_that_takes_only_markdown_gets_a_link_to_follow(receiver):
    assert send(f"{receiver.apprise}?format=markdown", "_P1_") is None
    _, headline, _, link = receiver.taken()[0]["message"].split("\n\n")
    assert headline == words("sounds-like", label=r"\_P1\_")
    assert link.endswith("](https://motors.example:8000/#/machines/5f4c60295001)")


class MailServer(socketserver.ThreadingTCPServer):
    """Keeps each mail with its recipient, and refuses those in `refused`."""

    daemon_threads = True

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(b"220 ready\r\n")
            recipients = []
            for line in self.rfile:
                answer = b"250 ok\r\n"
                if line.upper().startswith(b"RCPT"):
                    if (name := line.decode().partition("<")[2].partition("@")[0]) in self.server.refused:
                        answer = b"550 no such user\r\n"
                        self.server.n_refusals += 1
                    else:
                        recipients.append(name)
                elif line.upper().startswith(b"DATA"):
                    self.wfile.write(b"354 go on\r\n")
                    content = b"".join(iter(self.rfile.readline, b".\r\n"))
                    mail = email.message_from_bytes(content, policy=email.policy.default)
                    self.server.mails += [(name, mail) for name in recipients]
                    recipients = []
                self.wfile.write(answer)

    def __init__(self):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.mails, self.refused, self.n_refusals = [], set(), 0

    def url(self, recipients):
        """Such as "to=ana,bo&cc=cy"."""
        addresses = re.sub(r"(?<=[=,])\w+", r"\g<0>@plant.example", recipients)
        return f"mailto://127.0.0.1:{self.server_address[1]}?from=motors@plant.example&{addresses}"

    def subjects(self, recipient):
        return [mail["Subject"] for name, mail in list(self.mails) if name == recipient]


@pytest.fixture
def smtp():
    yield from serving(MailServer())


def test_mail_arrives(smtp):
    assert send(smtp.url("to=ana"), "Lüfter <3> & co") is None
    ((_, mail),) = smtp.mails
    assert (mail["To"], mail["Subject"]) == ("ana@plant.example", "Alarm: Lüfter \u20393\u203a & co")
    assert "/#/machines/5f4c60295001" in mail.get_body(["plain"]).get_content()


@pytest.mark.slow
@pytest.mark.parametrize("recipients", ["to=gone,ana,bo", "to=ana&cc=gone&bcc=bo"])
def test_a_refused_recipient_repeats_and_blocks_nothing_for_the_others(start, smtp, until, recipients):
    smtp.refused, story = {"gone"}, ["Alarm: Fan", "Learning: Fan"]
    server = start("--notify", smtp.url(recipients))
    machine = server.add_machine("Fan")
    machine.record("bearing", label="rub")
    until(lambda: smtp.n_refusals >= 2)
    server.api.post(f"{machine.path}/baseline").raise_for_status()
    until(lambda: sorted(one["n_owed"] for one in server.api.get("/outputs").json()) == [0, 0, 2])
    assert [smtp.subjects(name) for name in ("ana", "bo", "gone")] == [story, story, []]
    (failing,) = (one for one in server.api.get("/outputs").json() if one["trouble"])
    assert failing["title"] == f"E-Mail, recipient {1 if 'cc' not in recipients else 2} of 3"

    server.kill()
    smtp.refused = set()
    server = start("--notify", smtp.url(recipients))
    until(lambda: not any(one["n_owed"] for one in server.api.get("/outputs").json()))
    assert [smtp.subjects(name) for name in ("ana", "bo", "gone")] == [story] * 3


@pytest.mark.slow
def test_what_is_owed_follows_a_change_of_recipients_and_is_never_hidden(start, smtp, until):
    smtp.refused = {"ana", "gone"}
    server = start("--notify", smtp.url("to=ana"))
    server.add_machine("Fan").record("bearing", label="rub")
    server.kill()

    server = start()
    (output,), (alert,) = (server.api.get(path).json() for path in ("/outputs", "/alerts"))
    assert (output["n_owed"], output["is_running"]) == (1, False)
    assert alert["trouble"] == output["trouble"] == words("output-left-out")
    assert server.api.get("/site").json()["n_undelivered"] == 1
    server.kill()

    smtp.refused = {"gone"}
    server = start("--notify", smtp.url("to=gone,ana,bo"))
    until(lambda: sorted(one["n_owed"] for one in server.api.get("/outputs").json()) == [0, 0, 1])
    server.kill()

    server = start("--notify", smtp.url("to=ana,bo"))
    assert [one["n_owed"] for one in server.api.get("/outputs").json()] == [0, 0, 1]
    server.api.delete(f"/alerts/{alert['id']}").raise_for_status()
    assert [one["is_running"] for one in server.api.get("/outputs").json()] == [True, True]
    assert smtp.subjects("ana") == smtp.subjects("bo") == ["Alarm: Fan"]


def test_each_topic_is_a_recipient_of_its_own(receiver):
    url = f"ntfy://127.0.0.1:{receiver.server_port}/day/night?mode=private&to=boss,day"
    for n_sent, notifier in enumerate(notifiers([url], settle_s=0), start=1):
        notifier.links = ADDRESS
        assert (notifier.send_test(), len(receiver.taken())) == (None, n_sent)
    assert sorted(sent["topic"] for sent in receiver.taken()) == ["boss", "day", "night"]


@pytest.mark.parametrize("url", ["secret", "nosuch://secret@localhost", "json://", "slack://secret"])
def test_a_bad_address_is_refused_without_being_repeated(url):
    with pytest.raises(BadOption, match="number 2") as raised:
        notifiers(["json://localhost", url], settle_s=0)
    assert "secret" not in str(raised.value)


@pytest.mark.slow
def test_apprise_does_not_log_a_bad_address(start):
    server = start(env={"ENGINEAR_NOTIFY": "slack://secret"}, connect=False)
    assert server.process.wait() == 2
    assert "secret" not in server.log.read_text()


@pytest.mark.slow
def test_a_dead_receiver_holds_up_no_other_and_gets_its_own_after_a_crash(start, receiver, until):
    with type(receiver)() as dead:
        threading.Thread(target=dead.serve_forever, args=[0.05], daemon=True).start()
        dead.status = 500
        env = {"ENGINEAR_NOTIFY": f"{dead.apprise} {receiver.apprise}"}
        first = start(env=env)
        machine = first.add_machine("Fan")
        machine.record("bearing", label="rub")
        until(lambda: [one["n_owed"] for one in first.api.get("/outputs").json()] == [1, 0])
        (alert,) = until(lambda: first.api.get("/alerts").json())
        assert (alert["output"], alert["trouble"]) == ("notify-json-1", words("notification-failed"))
        assert first.api.post("/outputs/notify-json-1/test").json()["delivered"] is False
        shown = first.api.get("/outputs").text + first.api.get(f"{first.url}/metrics").text
        first.kill()
        assert "hook-secret" not in shown + first.log.read_text()

        dead.status = 200
        server = start(env=env)
        until(lambda: not any(one["n_owed"] for one in server.api.get("/outputs").json()))
        assert dead.titles() == receiver.titles() == ["Alarm: Fan"]
        assert f"/#/machines/{machine.id}" in dead.taken()[0]["message"]
        dead.shutdown()


@pytest.mark.slow
def test_an_admin_can_test_each_output(start, receiver):
    server = start("--notify", receiver.apprise, "--webhook", receiver.url)
    _, technician = server.as_phone("Ana")
    names = [one["name"] for one in technician.get("/outputs").json()]
    assert technician.post("/outputs/webhook/test").status_code == 403
    assert server.api.post("/outputs/mqtt/test").json()["code"] == "no-such-output"
    for name in names:
        assert server.api.post(f"/outputs/{name}/test").json() == {"delivered": True, "trouble": None}
    call, notification = receiver.taken()
    assert (call["event"], notification["title"]) == ("test", words("test-title"))


@pytest.mark.slow
def test_a_failed_test_is_remembered_until_something_arrives(start, receiver, until):
    server = start("--webhook", receiver.url)
    receiver.status = 500
    assert not server.api.post("/outputs/webhook/test").json()["delivered"]
    assert server.api.get("/outputs").json()[0]["trouble"] == words("webhook-refused", status=500)
    receiver.status = 200
    server.add_machine().record("bearing", label="rub")
    until(lambda: server.api.get("/outputs").json()[0]["trouble"] is None)
