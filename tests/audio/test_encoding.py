import random

import pytest

from enginear.audio.encoding import text_encoding

TABLE = "path,label,group\nmonday/a.wav,{},pump-1\nmonday/b.wav,healthy,pump-2\n"
SCRIPTS = {
    "chinese": range(0x4E00, 0x9FA5),
    "korean": range(0xAC00, 0xD7A3),
    "cyrillic": range(0x410, 0x44F),
    "arabic": range(0x621, 0x63A),
    "latin": range(0xC0, 0x17F),
}


@pytest.mark.parametrize("saved_as", ["utf-8", "utf-16"])
@pytest.mark.parametrize("script", SCRIPTS)
def test_unicode_is_read_as_it_was_saved_however_rare_its_letters(script, saved_as):
    chance = random.Random(0)
    for length in range(1, 40):
        text = TABLE.format("".join(map(chr, chance.choices(SCRIPTS[script], k=length))))
        assert (content := text.encode(saved_as)).decode(text_encoding(content)) == text


@pytest.mark.parametrize("label", ["Kühlhaus", "dégât", "año", "20 °C", "µm"])
def test_western_text_from_an_old_spreadsheet_is_read(label):
    content = TABLE.format(label).encode("cp1252")
    assert content.decode(text_encoding(content)) == TABLE.format(label)


@pytest.mark.parametrize(
    ("saved_as", "rows"),
    [
        ("cp1251", "Питательный,Котельная\nЛифт,Крыша"),
        ("cp949", "급수 펌프,보일러실\n옥상 팬,옥상"),
        ("mac_roman", "Kühlwasserpumpe,Kühlhaus\nLüfter Süd,Dach"),
        ("cp1250", "Pompa wody,Kotłownia\nSprężarka,Hala główna"),
        ("cp932", "給水ポンプ,ボイラー室\n換気扇,屋上"),
    ],
)
def test_a_list_in_another_code_page_is_read(saved_as, rows):
    content = f"name,place\n{rows}\n".encode(saved_as)
    assert content.decode(text_encoding(content)) == f"name,place\n{rows}\n"
