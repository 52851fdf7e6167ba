"""Names that are codes in the API and in stored messages, but are translated for a person to read."""

HEALTHY = "healthy"  # the only label that is translated, since people type all the others

TERMS = (
    HEALTHY,
    # Lines, and other sources of a tone
    *("pole-pass", "mesh", "mesh sidebands", "blade pass", "blade sidebands", "firing", "uneven firing"),
    "electrical hum",
    # A line's state, and a finding's severity
    *("present", "faint", "beat only", "absent", "not measurable", "fault", "watch"),
    # The parts of a machine
    *("bearing", "rotor-bar", "teeth", "blades", "cylinders"),
    # What each view of the sound measures
    *("spectral balance", "sound", "unsteadiness", "speech", "tones", "tonality", "modulation"),
    *("regular beating", "rhythm", "impacts", "roughness", "broadband knocking", "swell"),
    *("glide of the tones", "rise and fall", "timbre", "change of timbre", "loudness", "brightness"),
    *("wavering of pitch", "the spectrum", "its loudest moments", "its tones", "how bursty it is"),
    *("the height of its bursts", "its modulation", "its resonances", "its beats"),
    # The simulated motor's faults
    *("angular misalignment", "parallel misalignment", "bowed rotor", "broken bars"),
    *("rotor unbalance", "phase unbalance"),
    # In verdicts that 0.2 stored
    "faster or slower",
)
