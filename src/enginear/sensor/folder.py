"""The sensor's files for one machine, which let it start and judge while the service is unreachable."""

import json
import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from enginear.atomic import try_lock, write_atomically
from enginear.errors import BadModel, CannotWrite
from enginear.model.model import Model, load
from enginear.monitoring.normal import check_continuous
from enginear.sensor.protocol import Assignment, read_assignment

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class MachineFolder:
    path: Path

    @contextmanager
    def locked(self) -> Iterator[None]:
        with ExitStack() as stack:
            try:
                self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
                is_free = try_lock(stack.enter_context((self.path / "lock").open("ab")))
            except OSError as error:
                raise CannotWrite(
                    f"{self.path} cannot be used: {error.strerror}. Give another --data."
                ) from error
            if not is_free:
                raise CannotWrite(f"Another sensor is using {self.path}. Stop it, or give another --data.")
            yield

    def assignment(self) -> Assignment | None:
        try:
            return read_assignment(json.loads((self.path / "assignment.json").read_bytes()))
        except (OSError, KeyError, TypeError, ValueError):
            return None

    def model(self, assignment: Assignment) -> Model | None:
        """The stored model, or None if none is assigned or its file is missing or unusable."""
        if not (assignment.model and self._model_file(assignment).exists()):
            return None
        try:
            check_continuous(model := load(self._model_file(assignment), name=f"{assignment.name}'s model"))
        except BadModel as error:
            _log.warning("%s", error)
            return None
        return model

    def keep_model(self, assignment: Assignment, content: bytes) -> None:
        write_atomically(self._model_file(assignment), content)

    def keep(self, assignment: Assignment) -> None:
        write_atomically(self.path / "assignment.json", json.dumps(asdict(assignment)).encode())
        for old in set(self.path.glob("*.enginear")) - {self._model_file(assignment)}:
            old.unlink()

    def _model_file(self, assignment: Assignment) -> Path:
        model = assignment.model
        is_own = model is not None and model.owner_id != assignment.machine_id
        return self.path / f"{'own' if is_own else 'machine'}-{model and model.version}.enginear"
