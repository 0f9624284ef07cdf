import pytest

from graphmem import Settings, SettingsError


@pytest.fixture
def file(tmp_path):
    def written(text, encoding="utf-8"):
        (tmp_path / "config.yaml").write_text(text, encoding=encoding)
        return tmp_path / "config.yaml"

    return written


def test_arguments_then_variables_then_the_file(file, monkeypatch):
    monkeypatch.setenv("GRAPHMEM_MODE", "dual")
    monkeypatch.setenv("GRAPHMEM_DEFAULT_APP_ID", "variable")
    path = file("mode: system1\ndefault_app_id: file\ncoding_enabled: yes\nuri: bolt://db\n")
    settings = Settings.load(config_file=path, default_app_id="argument", storage_dir="here")
    assert (settings.default_app_id, settings.mode, settings.coding_enabled) == (
        "argument",
        "dual",
        True,
    )
    assert settings.uri is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_password_stays_text_and_out_of_repr(file, encoding):
    settings = Settings.load(config_file=file("password: 012345\r\n", encoding))
    assert settings.password == "012345"
    assert "012345" not in repr(settings)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("storge_dir: x", "did you mean 'storage_dir'"),
        ("mode: DUAL", "mode: must be system1 or dual, not 'DUAL'"),
        ("timezone: Mars/Olympus", "IANA"),
        ("llm_timeout: soon", "llm_timeout"),
        ("llm_model: {a: b}", "flat"),
        ("- a list", "key: value"),
        ("a: [", "cannot read"),
    ],
)
def test_a_bad_file_names_the_cause(file, text, cause):
    with pytest.raises(SettingsError, match=cause):
        Settings.load(config_file=file(text))


def test_an_unknown_variable_is_refused(monkeypatch):
    monkeypatch.setenv("GRAPHMEM_URL", "bolt://db")
    with pytest.raises(SettingsError, match="did you mean 'uri'"):
        Settings.load()
