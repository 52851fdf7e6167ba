import pytest

from enginear.audio.recording import Recording
from enginear.errors import SoundTooLong
from enginear.service.fleet.recordings.intake import refuse_if_too_long
from enginear.service.store.files import DataFolder


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_table_of_too_much_sound_is_refused_from_its_first_lines(tmp_path, encoding):
    def check(duration_s):
        rows = (f"{n / 2000:.6f},{n % 7 / 10:.8f}\n" for n in range(2000 * duration_s))
        path.write_text("time_s,pressure\n" + "".join(rows), encoding)
        refuse_if_too_long(folder, path, Recording(path))

    folder, path = DataFolder(tmp_path), tmp_path / "export.csv"
    folder.check_room(0)
    check(120)
    with pytest.raises(SoundTooLong):
        check(130)
