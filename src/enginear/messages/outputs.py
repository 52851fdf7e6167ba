"""What the service sends to people, and why a delivery failed."""

from enginear.messages.wording import Wording

WORDINGS = {
    # Notifications. The body repeats the title, which some services drop.
    "line-since": Wording("Since {time}"),
    "line-asset": Wording("Asset number: {asset_id}"),
    "line-place": Wording("Place: {place}"),
    "title-more-urgent": Wording("More urgent. {title}"),
    "title-alarm": Wording("Alarm: {name}"),
    "title-check": Wording("Check: {name}"),
    "title-retake": Wording("No verdict: {name}"),
    "title-unchecked": Wording("Not checked: {name}"),
    "title-learning": Wording("Learning: {name}"),
    "title-ok": Wording("OK again: {name}"),
    "title-sensor-trouble": Wording("Sensor trouble. {title}"),
    "test-title": Wording("Test from enginear"),
    "test-body": Wording("This is a test. Alarms will reach you in the same way."),
    "recipient": Wording("{title}, recipient {place} of {n}"),
    # The names of a machine's entities in Home Assistant
    "entity-state": Wording("State"),
    "entity-problem": Wording("Problem"),
    "entity-headline": Wording("Headline"),
    # Trouble of the service itself
    "warning-title": Wording("The enginear server needs attention"),
    "disk-filling": Wording("The server's disk has only {free_mb} MB free.", "Free some space soon."),
    "disk-has-filled": Wording(
        "The server's disk is full or failing, so it takes no recordings.",
        "Free some space, or check the disk.",
    ),
    "sensor-alarm-unsaved": Wording(
        "The sensor raised an alarm, which the server's full disk could not save"
    ),
    "alarm-unsaved": Wording("Alarm: {name}. The server could not save it.", "Inspect the machine."),
    "certificate-ending": Wording(
        "The server's certificate ends in {n_days:# day}.", "Renew it, or phones and sensors cannot connect."
    ),
    "certificate-ended": Wording(
        "The server's certificate has ended.", "Renew it, or phones and sensors cannot connect."
    ),
    "certificate-not-renewed": Wording(
        "The server's new certificate cannot be used, so the old one stays.", "See the server's log."
    ),
    # Phones
    "phone-on-hold": Wording(
        "The server was restored from a backup.", "Ask an admin to let this phone in again."
    ),
    "revoked-until-restart": Wording(
        "The phone is locked out, but the server's disk could not save that.",
        "Repair the disk, then press Revoke again before the server restarts.",
    ),
    # Why a delivery failed
    "output-left-out": Wording("the server was started without it"),
    "webhook-refused": Wording("it answered {status}"),
    "webhook-unreached": Wording("it could not be reached"),
    "webhook-timed-out": Wording("it did not answer within {limit_s} s"),
    "webhook-unknown-name": Wording("its name was not found"),
    "webhook-untrusted": Wording("its certificate is not trusted"),
    "broker-wrong-password": Wording("it refused the user name or the password"),
    "broker-refused": Wording("it refused the connection ({reason})"),
    "broker-refused-topic": Wording("it refused a message to {topic}"),
    "broker-hung-up": Wording("it closed the connection"),
    "notification-failed": Wording("it did not take the message"),
    "no-such-output": Wording("The server has no such output.", "It may have been started without it."),
}
