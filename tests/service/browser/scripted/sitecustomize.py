"""For a server with this folder on its PYTHONPATH: every take is a Check, and two together are healthy."""

from dataclasses import replace

from enginear.diagnosis.verdict import Difference, Verdict
from enginear.messages import CATALOGUE, Message
from enginear.model.model import Model

CATALOGUE["borderline"] = CATALOGUE["text"]
HEALTHY = Verdict("match", "healthy", duration_s=10, level_db=-30, change=0.2, state="ok")
REASON = Message("borderline", text="It knocks a little more than it did.")
CHECK = replace(
    HEALTHY, status="unsure", reason=REASON, change=0.8, difference=Difference("knocking", 2000, 4000)
)

Model.diagnose = lambda model, source: CHECK
Model.diagnose_together = lambda model, sources: HEALTHY
