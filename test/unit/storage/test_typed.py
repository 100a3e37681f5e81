import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from storage_samples import seeded

from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.typed import check_keys, read_yaml

CLEAN = "max_speed: 0.5\nenabled: true\nleft:\n  name: no\n  turns: [1, 2]\n"
ALIASES = "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(30))


def read(tmp_path, text):
    (tmp_path / "p.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_yaml(tmp_path / "p.yaml")


def settings(tmp_path, text):
    root = check_keys(read(tmp_path, text), ["enabled", "left"], required=["max_speed"])
    left = check_keys(root.section("left"), ["name", "turns"])
    return root.number("max_speed"), root.flag("enabled", False), left.text("name"), left["turns"]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff# Robot\r\n---\r\n" + CLEAN.replace("\n", " \t\r\n\r\n"),
        CLEAN.replace("0.5", "0,5").replace("true", "Yes"),
        CLEAN.replace("0.5", "5e-1").replace("true", "TRUE"),
        CLEAN.replace("0.5", "'0.5'").replace("1, 2", "1,2"),
        CLEAN.replace("max_speed", "Max Speed").replace("name", "NAME"),
        CLEAN.replace("  ", "\xa0\xa0"),
        CLEAN.replace("name: no", "<<: {name: no, turns: []}"),
    ],
)
def test_every_way_of_typing_gives_the_same_settings(tmp_path, text):
    assert settings(tmp_path, text) == (0.5, True, "no", [1, 2])


def test_keys_stay_text_and_numbers_stay_decimal(tmp_path):
    root = read(tmp_path, "on: 010\n1: 1:30\ntrue: !!python/object/apply:os.getcwd []\nx:\n")
    assert root == {"on": 10, "1": "1:30", "true": [], "x": None}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n", "is empty"),
        ("# nothing", "only comments"),
        ("- a", "line 1: expected `key: value`"),
        (CLEAN.encode("utf-16"), "save it as UTF-8"),
        (CLEAN.encode("utf-16-le"), "line 1: a control character"),
        ("My robot\n" + CLEAN, "line 2: .*title above starts with #"),
        (CLEAN.replace("  ", "\t"), "line 4: YAML allows no tabs"),
        (CLEAN.replace("max_speed", "max_sped"), "line 1: unknown .* did you mean 'max_speed'"),
        (CLEAN + "  colour: red", "line 6: unknown key 'colour': the choices are name, turns"),
        (CLEAN + "enabled: false", "line 6: 'enabled' is also on line 2"),
        (CLEAN + "Enabled: false", "line 6: 'enabled' is given twice"),
        (CLEAN.replace("max_speed: 0.5", ""), "'max_speed' is missing"),
        (CLEAN.replace("0.5", ""), "line 1: 'max_speed' is empty"),
        (CLEAN.replace("0.5", "0.5 m/s"), "line 1: .* must be a number"),
        (CLEAN.replace("0.5", "true"), "must be a number"),
        (CLEAN.replace("0.5", ".nan"), "must be a number"),
        (CLEAN.replace("0.5", "1e999"), "too large"),
        (CLEAN.replace("0.5", "1,500"), "line 1: 1,500 is ambiguous: write 1.500 or 1500"),
        (CLEAN.replace("true", "ture"), "line 2: .* must be true or false"),
        (CLEAN.replace("1, 2", "0,5, 1,5"), "line 5: .*write 0.5"),
        ("left: {linear: 0,5}", "line 1: .*write 0.5"),
        (CLEAN.replace("no", "“no”"), "line 4: .*curly quotes"),
        (CLEAN.replace("]", ""), "starts on line 5"),
        ("max_speed: 1\nleft: 3", "line 2: .*indented `key: value` lines"),
        ("a: &a [*a]", "nested more than 32 deep"),
        ("a: " + "[" * 600, "nested more than 32 deep"),
        (ALIASES, "too large"),
        ("#" * 2**21, "too large"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_a_fault_is_named_with_its_line(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        settings(tmp_path, text)


words = st.text("aя1:#,' ", max_size=5)
numbers = st.integers(-(10**9), 10**9) | st.floats(allow_nan=False, allow_infinity=False)
values = st.recursive(
    st.none() | st.booleans() | numbers | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=8,
)


@seeded(60)
@given(st.dictionaries(words, values, max_size=3))
def test_what_json_writes_is_read_back(tmp_path, content):
    assert read(tmp_path, json.dumps(content)) == content


@seeded(200)
@given(
    st.integers(0, len(CLEAN)), st.integers(0, 3), st.text("1,:[{}&*!<?'\"\\U\n\t -", max_size=4)
)
def test_a_slip_of_the_keys_gives_a_mapping_or_an_input_error(tmp_path, at, removed, typed):
    try:
        root = read(tmp_path, CLEAN[:at] + typed + CLEAN[at + removed :])
    except InputError as error:
        assert "p.yaml" in str(error) and "\n" not in str(error)
    else:
        assert set(root.lines) == set(root)
