"""What the service says of sensors, and of the machines that they listen to."""

from enginear.messages.wording import Wording

WORDINGS = {
    "taught-stop": Wording("The machine has stopped: it is as quiet as when a person said so."),
    # Headlines
    "in-bursts": Wording("{heard}, in bursts"),
    "stopped-healthy": Wording("Stopped. It sounded healthy when it last ran"),
    "confirmed-stopped": Wording("Confirmed as stopped"),
    "sensor-alarm": Wording("The sensor raised an alarm"),
    "sensor-unsure": Wording("The sensor is not sure that it is healthy"),
    "sensor-silent": Wording("No word from the sensor “{name}”"),
    "sensor-deaf": Wording("The sensor “{name}” cannot hear it"),
    "sensor-learning": Wording("The sensor “{name}” does not know this sound yet"),
    "sensor-undecided": Wording("The sensor “{name}” has no verdict yet"),
    "sensor-awaited": Wording("Waiting for the sensor"),
    # What to do
    "next-sensor-listens": Wording("A sensor is listening. There is nothing to do."),
    "next-inspect-sensor": Wording(
        "Inspect the machine.", "Then open the alarm's recording, and say what you found."
    ),
    "next-listen-to-doubt": Wording(
        "It may have heard a few bursts of a fault, a new speed, or other noise.",
        "Check the machine. If it is healthy, label the sensor's recording so.",
    ),
    "next-check-sensor": Wording("Check the sensor's power and network."),
    "next-start-sensor": Wording("Run the sensor's command on the computer beside the machine."),
    "next-run-it": Wording("The sensor judges the machine as soon as it hears it run."),
    "next-confirm-gathered": Wording(
        "The sensor gathers recordings, and raises no alarm meanwhile.",
        "Make sure that the machine is healthy, then confirm them under Sensors.",
    ),
    "labelled-stopped": Wording(
        "A person says that the machine stood still. Sound this quiet raises no alarm."
    ),
    "sensor-no-sound": Wording("No sound reaches the sensor.", "Check the microphone or the camera."),
    "sensor-silence": Wording(
        "The sensor gets only silence, or one piece of sound again and again.",
        "Check that the microphone is not muted, or plug it in again.",
    ),
    "sensor-low-rate": Wording(
        "The sensor's sound lacks the high tones.",
        "Set the microphone or the camera to 16 kHz or more, and raise the camera's bit rate.",
    ),
    "sensor-gaps": Wording(
        "The sensor's sound has gaps, which would pass for knocks.",
        "Check the microphone's cable or the camera's network, and that the sensor is not too busy.",
    ),
    "sensor-suppressed": Wording(
        "The microphone or the camera seems to use noise suppression, which takes out the machine's sound.",
        "Turn off its noise suppression and automatic gain.",
    ),
    "sensor-bad-model": Wording(
        "The sensor cannot use the model.", "Upgrade the sensor and check its disk, or train the model again."
    ),
    # Refusals
    "no-such-sensor": Wording("There is no such sensor.", "It may have been removed."),
    "sensor-revoked": Wording(
        "This sensor was removed, or its token was replaced or revoked.",
        "To use it again, get a new command in the app, under Settings and then Sensors.",
    ),
    "not-this-sensors": Wording("This sensor does not listen to that machine."),
    "sensors-only": Wording("Only a sensor's token may do this.", "Add one under Sensors."),
    "sensors-only-report": Wording("A sensor's token can only report, and fetch its models."),
    "part-of-a-machine": Wording("This is a sensor's own baseline.", "Change or delete its machine instead."),
    "not-gathered": Wording(
        "One of these is not among this sensor's gathered recordings.", "Reload the page."
    ),
    "not-quieter": Wording(
        "This sound is not {needed_db:g} dB quieter than the running machine, so it cannot be learnt as "
        "a stop.",
        "If the machine did stand still, move the microphone closer to it.",
    ),
}
