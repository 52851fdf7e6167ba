"""What the measured lines point to, and what limits that."""

from enginear.messages.wording import Wording

WORDINGS = {
    # What a line points to. Each is also the `code` of the finding that accuses it.
    "unbalance": Wording("unbalance or a bowed rotor"),
    "misalignment": Wording("misalignment"),
    "supply": Wording("phase unbalance or an uneven air gap"),
    "rotor-bars": Wording("broken rotor bars"),
    "outer-race": Wording("damage to the bearing's outer race"),
    "inner-race": Wording("damage to the bearing's inner race"),
    "ball": Wording("damage to a ball of the bearing"),
    "cage": Wording("damage to the bearing's cage"),
    "bearing": Wording("bearing damage"),
    "looseness": Wording("looseness"),
    "gear": Wording("worn or damaged gear teeth"),
    "blades": Wording("damaged or dirty blades"),
    "misfire": Wording("cylinder misfire"),
    "knock": Wording("engine knock"),
    "valve-train": Wording("valve-train noise"),
    "belt": Wording("belt squeal"),
    # An engine's noises
    "a-deep-knock": Wording("A deep knock"),
    "a-sharp-tick": Wording("A sharp tick"),
    "once-a-turn": Wording("once in each turn of the crankshaft"),
    "once-in-two-turns": Wording("once in two turns of the crankshaft"),
    "once-in-firings": Wording("once in {n:g} firings"),
    "odd-strike": Wording(
        "{noise} comes {rhythm}, {hz:.1f} times a second. It is {db:.0f} dB louder than the other firings."
    ),
    "even-strikes": Wording(
        "Every firing makes the same sharp noise, {hz:.0f} times a second, and stands out by {db:.0f} dB."
    ),
    "clatter": Wording("Clatter at every firing, which is normal only for a diesel"),
    "unless-a-diesel": Wording("A petrol engine seldom does this."),
    "all-valves-tick": Wording(
        "It is a sharp tick with no knock. Some injectors tick like this when healthy."
    ),
    "sudden-ticks": Wording(
        "Ticks start suddenly and ring on, as when metal hits metal. The loudest stands out by {db:.0f} dB."
    ),
    "weak-firing": Wording("One firing in {n} is {db:.0f} dB weaker than the others."),
    "rough-idle": Wording("The idle is rough: the speed changes by {share:.1%} from one cycle to the next."),
    "repeats-less": Wording(
        "Its cycles are less alike than in the baseline: {now:.0%}, down from {before:.0%}. A noisier place "
        "does that too."
    ),
    "strong-half-orders": Wording(
        "The exhaust's beat is uneven: its half orders are {db:+.0f} dB against the firing."
    ),
    "squeals": Wording("A note at about {hz:.0f} Hz is louder than the rest, for {share:.0%} of the time."),
    "check-knock": Wording(
        "Check the oil level and pressure before it runs again. Then disable one cylinder at a time: a rod "
        "bearing, piston or injector goes quiet with its cylinder."
    ),
    "check-valves": Wording(
        "Check the oil level, then the valve clearances or lifters. An exhaust leak can tick too."
    ),
    "check-combustion": Wording(
        "If it is not normal for this engine, check the oil, the fuel and the timing, and listen for "
        "piston slap."
    ),
    "check-ignition": Wording(
        "Read the fault codes. Then check the plugs, coils, injectors and compression, and look for an "
        "air leak."
    ),
    "check-belt": Wording(
        "Check the belt's tension and wear, and its pulleys. A turbo or an air leak can whistle too."
    ),
    # Findings
    "faint-impacts": Wording("Faint impacts like a bearing's"),
    "heard-when": Wording("Heard {spans}."),
    "time-span": Wording("from {start} to {end}"),
    "time-spans": Wording("{spans}"),
    "more-spans": Wording("and {n:# more time}"),
    "hint-of": Wording("A weak sign of {subject}"),
    "strong-for-its-row": Wording(
        "The level of the {name!t} is {db:+.0f} dB against the {even!t} line. Healthy machines can have "
        "this too.",
        "Compare with a healthy recording (--baseline).",
        "Compare with a healthy recording.",
    ),
    "load-does-so-too": Wording("A change of load can also cause this."),
    "bearing-impacts": Wording(
        "Impacts come {hz:.1f} times a second, and modulate the {band} band by {depth:.0%}."
    ),
    "not-a-whole-order": Wording(
        "That is {order:.2f} times a turn at {rpm:.0f} rpm. A rate that is not a whole number is "
        "typical of a bearing."
    ),
    "sidebands-suggest": Wording("Their rate and sidebands suggest {subject}."),
    "other-bearing": Wording(
        "They fit no line of the bearing that was given, so check the other bearings too."
    ),
    "part-in-doubt": Wording("The part is not certain: a damaged ball or cage can make this line too."),
    "strong-impacts": Wording("Strong unexplained impacts at {hz:.1f} Hz"),
    "unless-by-design": Wording(
        "If knocking is not normal for this machine, look for a loose part, a rub, or a damaged "
        "bearing or tooth."
    ),
    "irregular-impacts": Wording("Impacts with no steady rate"),
    "high-kurtosis": Wording(
        "The kurtosis is {kurtosis:.1f}, where smooth sound has 3. The cause may be a damaged ball or "
        "a loose part. It may also be voices, handling or normal knocking."
    ),
    "speed-varies": Wording("The speed varies too much"),
    "speed-span": Wording(
        "The sound's pitch moves by {span:.0%}, so the lines have no fixed frequency.",
        "Record at a steady speed.",
    ),
    "signs-of": Wording("Signs of {subject}"),
    "possible": Wording("Possible {subject}"),
    "not-grown": Wording("It has not grown much since the baseline ({db:+.0f} dB)."),
    "grown": Wording("It is up {db:.0f} dB from the baseline."),
    "grown-at-least": Wording("It is up at least {db:.0f} dB from the baseline."),
    "bearing-beat": Wording(
        "The sound beats at {hz:.1f} Hz ({name}), {db} dB above its surroundings, and modulates its "
        "band by {depth:.0%}."
    ),
    "faint-line": Wording("A faint {name!t} line"),
    "as-healthy-bearings": Wording("Healthy bearings can have this too."),
    "has-harmonics": Wording("It repeats at its multiples, as impacts do."),
    "has-no-harmonics": Wording("It has no harmonics, so it may be two tones beating and not impacts."),
    "may-be-chance": Wording("The speed was not confirmed, so the match may be chance."),
    "inspect-bearing": Wording("Inspect the bearing."),
    "compare-soon": Wording("Record again soon and compare."),
    "confirm-from-current": Wording(
        "An eccentric rotor can also cause this: confirm from the motor's current."
    ),
    "check-mounting": Wording("Check the feet, the bolts and the bearing fits."),
    "check-with-gauge": Wording(
        "One microphone cannot separate unbalance, a bowed rotor and misalignment: check with a dial gauge."
    ),
    "hum-grown": Wording("The hum at {hz:g} Hz (2xLF) has grown."),
    "measure-currents": Wording(
        "Measure the three phase currents, and rule out a transformer or another motor nearby."
    ),
    "band-khz": Wording("{low:.3g}-{high:.3g} kHz"),
    "band-swings": Wording("The {band} band is modulated by {depth:.0%}, {hz:.1f} times a second."),
    "firing-multiple": Wording("{order}x firing"),
    "beat-matches": Wording("That matches {source!t}."),
    "beat-locked": Wording("That is {n:# time} in each turn of the shaft."),
    "beat-order": Wording("That is {order:.2f} times a turn: check for a bearing, a belt or a drive."),
    "new-beat": Wording("A new beat at {hz:.1f} Hz"),
    "not-in-baseline": Wording("The baseline has nothing like it."),
    "regular-beat": Wording("A regular beat at {hz:.1f} Hz"),
    "new-tones": Wording("Tones that are new or louder"),
    "noise-changed": Wording("The noise between the tones has changed"),
    "noise-changes": Wording(
        "{changes}.",
        "Rubbing or a dry bearing raises it, and looseness raises every tone above it. Another room, "
        "microphone or position also changes it.",
    ),
    "sidebands": Wording(
        "There are sidebands {hz:.2f} Hz (pole-pass) to each side of {n:# shaft harmonic}, {db} dB "
        "above their surroundings."
    ),
    "since-baseline": Wording("Since the baseline: {changes}."),
    "line-change": Wording("{name!t} {db:+.0f} dB"),
    "tone-change": Wording("{db:+.0f} dB at {hz:.1f} Hz"),
    "band-change": Wording("{db:+.0f} dB at {low_hz}-{high_hz} Hz"),
    "ordinary-lines": Wording("Lines that healthy machines have too: {names!t}"),
    "only-a-rise-counts": Wording(
        "Only a rise in these is evidence. To judge balance, alignment and supply, compare with a",
        "healthy recording (--baseline).",
        "healthy recording.",
    ),
    # Headlines
    "no-line-found": Wording("No {parts!t: or } line found, but the machine may still have a fault"),
    "only-impacts": Wording(
        "Regular impacts at {hz:.1f} Hz, which may be a fault or normal for this machine"
    ),
    "only-irregular-impacts": Wording("No known fault line, but impacts with no steady rate"),
    "inconclusive-speed": Wording("Inconclusive: the speed varies too much"),
    "gravest-findings": Wording("{titles:. }"),
    "lines-hidden": Wording("Inconclusive: something else hides {names!t}"),
    "speed-unheard": Wording("Inconclusive: the shaft's speed could not be heard"),
    "firing-unheard": Wording("Inconclusive: the engine's firing could not be heard"),
    "cycle-unmeasured": Wording(
        "Inconclusive: the recording is too short or too dull to show the engine's cycle"
    ),
    "one-cylinder": Wording("Inconclusive: one cylinder has no other to compare with, and needs a baseline"),
    "parts-unheard": Wording("Inconclusive: the recorder spoilt the sound {spans}"),
    "no-engine-noise": Wording(
        "No knock, tick, misfire or squeal found, but the engine may still have a fault"
    ),
    "no-rise": Wording("No clear rise since the baseline"),
    "unexplained-beat": Wording("No known fault line, but an unexplained beat at {hz:.1f} Hz"),
    "too-little-known": Wording("Too little is known of the machine to judge by its lines"),
    # The nameplate's bearing, and the table of lines
    "bearing-sizes": Wording("{n:# ball} of {ball_mm:g} mm on {pitch_mm:g} mm"),
    "bearing-angle": Wording("{sizes}, at {deg:g}°"),
    "points-to": Wording("Points to {subject}."),
    "rise-points-to": Wording("A rise points to {subject}."),
    # A test bench's limits
    "indicator-too-high": Wording("{name} is {value:g}, over its limit of {limit:g}"),
    "at-severity": Wording("its severity is {severity}"),
    "cannot-pass": Wording("it could not be judged ({reason})"),
    # What limits the findings
    "speed-unknown": Wording("The shaft's speed cannot be told from this sound."),
    "speed-guessed": Wording("A series of tones suggests {rpm:.0f} rpm, but it may be another shaft's."),
    "give-speed": Wording(
        "Give the nameplate speed",
        "(--rpm) to measure the shaft's lines, and to recognise a bearing's impacts. For an engine, give "
        "--engine.",
        "to measure the shaft's lines, and to recognise a bearing's impacts. Or say that it is an engine.",
    ),
    "give-cylinders": Wording(
        "For the engine's speed, and always if it has only one or two, give the",
        "number of cylinders (--cylinders).",
        "number of cylinders.",
    ),
    "give-bearing": Wording(
        "Give the bearing", "(--bearing) to name the damaged part.", "to name the damaged part."
    ),
    "bearing-not-listed": Wording(
        "The geometry of the bearing {typed!r} is not known, so it was searched without one.",
        "To name the damaged part, give its maker's fault orders, such as BPFO=3.05,BPFI=4.95.",
    ),
    "speed-assumed": Wording(
        "The shaft was not heard between {low_rpm:.0f} and {high_rpm:.0f} rpm, so lines were searched "
        "for within {sought:.0%} of their frequency at {rpm:.0f} rpm.",
        "Check the speed, and record closer while it is steady.",
    ),
    "drift-followed": Wording(
        "The speed drifts by {span:.1%}. This was corrected, and lines are given at the mean speed."
    ),
    "band-cut-short": Wording(
        "The recording reaches only {reached_hz:g} Hz of {wanted_hz:g} Hz, so its level may read too low."
    ),
    "give-supply": Wording(
        "Give the supply frequency and poles",
        "(--supply, --poles) to measure the electrical lines.",
        "to measure the electrical lines.",
    ),
    "baseline-speed-unheard": Wording(
        "The shaft's speed could not be heard in the baseline.", "Check that it ran at the same speed."
    ),
    "speed-differs": Wording(
        "The speed differs from the baseline's by {change:+.0%}, which also changes levels."
    ),
    "part-shown": Wording("All {n} parts were examined. The speed, lines and tones are those {span}."),
    "silent-parts": Wording("The recording is silent {spans}."),
    "spoilt-parts": Wording("Gaps or noise suppression spoil the recording {spans}, which was left out."),
    "partly-clipped": Wording(
        "{share:.0%} of {name} is clipped, which adds harmonics that the machine does not make.",
        "Record again from further away.",
    ),
    # Why no line can be measured
    "rate-too-low-for-lines": Wording(
        "{name} has only {rate_hz:g} samples a second.", "Record at 8000 or more."
    ),
    "too-short-for-lines": Wording(
        "{name} is too short: {duration_s:.2f} s, and lines need at least {needed_s:g} s.",
        "Record 10 s at a steady speed.",
    ),
    "too-quiet-for-lines": Wording(
        "{name} is silent.", "Check the microphone, and record while the machine runs."
    ),
    # Why one line cannot be measured, or why its peak does not count
    "on-comb": Wording("It coincides with a harmonic or sideband of stronger impacts at {hz:.1f} Hz."),
    "needs-true-speed": Wording("The shaft's speed was not confirmed."),
    "speed-unsteady": Wording("The speed varies too much."),
    "sidebands-of-bearing": Wording("A damaged bearing makes sidebands of its own, which cover these."),
    "line-needs-longer": Wording("The recording is too short: this line needs {needed_s} s."),
    "line-too-high": Wording("The recording does not reach a high enough frequency."),
    "on-hum": Wording("It coincides with electrical hum at {hz:g} Hz."),
    "tone-near": Wording("A tone is near, but the shaft's speed was not confirmed."),
    "tone-covers": Wording("Another tone, at {hz:.1f} Hz, hides it."),
    "supply-too-slow": Wording(
        "The shaft turns faster than {supply_hz:g} Hz can drive it.", "Check the supply frequency."
    ),
    "on-shaft-harmonic": Wording("It coincides with {order:g}x."),
    "slip-unknown": Wording("It depends on the slip, and the speed was not confirmed."),
    "hardly-slips": Wording("The motor has almost no slip.", "Record it under load."),
    "sidebands-overlap": Wording("Its sidebands coincide with those of the next harmonic."),
    "no-clear-harmonic": Wording("No shaft harmonic is clear enough to show sidebands."),
    "no-carrier": Wording("The recording holds no sound above 500 Hz."),
    "shallow-beat": Wording("It modulates its band by only {depth:.0%}. Healthy bearings can do that."),
    "beat-near": Wording("A beat at {hz:.1f} Hz is near, but the shaft's speed was not confirmed."),
    "on-skirt": Wording("It coincides with the edge of a stronger line at {hz:.1f} Hz."),
    "on-beat-harmonic": Wording("It coincides with a harmonic of another beat, at {hz:.1f} Hz."),
    "beat-may-be-shaft": Wording(
        "The beat at {hz:.1f} Hz may be the shaft's, whose speed was not confirmed."
    ),
    # A nameplate that cannot be right
    "not-a-bearing": Wording(
        "The bearing {typed!r} is not understood.",
        "Give its designation, such as 6205-2RS; its fault orders, such as BPFO=3.58,BPFI=5.42; or "
        "BALLS,BALL_MM,PITCH_MM.",
    ),
    "bad-orders": Wording(
        "The fault orders {typed!r} are not understood.",
        "Write each once, like BPFO=3.58,BPFI=5.42,BSF=2.36,FTF=0.40.",
    ),
    "impossible-orders": Wording(
        "No bearing has the fault orders {typed!r}.",
        "Give multiples of the shaft's speed, not hertz. BPFI is above BPFO, and FTF is near 0.4.",
    ),
    "bad-count": Wording("A count of {count} {parts!t} is out of range.", "Give {least} to {most}."),
    "bad-strokes": Wording("An engine has 2 or 4 strokes.", "Give one of those, and its cylinders too."),
    "bad-unit": Wording("The unit {unit!r} is not known.", "Give {units: or }."),
    "bad-scale": Wording("A scale of {scale:g} is out of range.", "Give the units for each 1.0, above 0."),
    "bad-ball-count": Wording("A bearing has 3 to 200 balls, not {balls:g}.", "Give the count first."),
    "bad-ball-size": Wording(
        "Balls of {ball_mm:g} mm cannot run on a pitch circle of {pitch_mm:g} mm.",
        "Give the ball's diameter, then the pitch circle's, both above 0.",
    ),
    "balls-do-not-fit": Wording(
        "{balls} balls of {ball_mm:g} mm do not fit on a pitch circle of {pitch_mm:g} mm.",
        "Give diameters, not radii, and count one row of balls.",
    ),
    "bad-contact-angle": Wording("A contact angle is 0 to 90 degrees, not {contact_deg:g}.", "Check it."),
    "bearing-with-comma": Wording(
        "The bearing {typed!r} may hold a decimal comma.",
        "Write sizes with a point, like 9,6.35,31, or 12,8.0,46.0,15 with a contact angle.",
    ),
    "bad-bearing": Wording(
        "The bearing {typed!r} is not BALLS,BALL_MM,PITCH_MM.", "Write it like 9,7.94,39.04."
    ),
    "bad-speed": Wording("A speed of {rpm:g} rpm is out of range.", "Give 10 to 200,000 rpm."),
    "bad-supply": Wording("A supply of {supply_hz:g} Hz is out of range.", "Give 1 to 4000 Hz."),
    "bad-poles": Wording("A motor cannot have {poles} poles.", "Count poles, not pairs: 2, 4, 6 to 100."),
    "nameplate-disagrees": Wording(
        "With {poles} poles, a motor on {supply_hz:g} Hz turns at or a little under {field_rpm:.0f} rpm, "
        "not at {rpm:g}.",
        "Check the three figures; on a variable-speed drive the supply is the drive's output.",
    ),
}
