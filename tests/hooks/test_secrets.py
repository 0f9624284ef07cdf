import copy
import json

import pytest

from graphmem.text.secrets import redact, redact_messages

FILLER = "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"  # keys are put together here, so none looks issued
FENCE = "RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("sentence", "secret"),
    [
        ("use {} for it", "sk-" + FILLER),
        ("我的key是{}请记住", "sk-ant-api03-" + FILLER),
        ("line\\n{}", "ghp_" + FILLER),
        ("id {}.", "AKIA" + FILLER.upper()[:16]),
        ("got {} back", f"eyJ{FILLER}.{FILLER}.{FILLER}"),
        ("here:\n{}\nthanks", f"-----BEGIN {FENCE}\n{FILLER}\nab==\n-----END {FENCE}"),
        ("cut short: {}\nwhat now?", f"-----BEGIN {FENCE}\n{FILLER}\n{FILLER}"),
        ("postgres://app:{}@db.internal:5432/shop", "p@ss#w0rd"),
        ("redis://:{}@cache", "swordfish"),
        ("curl -H 'Authorization: Bearer {}' localhost", FILLER),
        ("curl -s -u admin:{} localhost", "swordfish"),
        ("mysql -u root -p{} shop", "swordfish"),
        ("run --db-password {} --verbose", "swordfish"),
        ("export AWS_SECRET_ACCESS_KEY={}", FILLER + "/+x"),
        ("DB_PASSWORD={}\nDB_PORT=5432", "swordfish"),
        ('{{"password": "{}", "user": "al"}}', "two words"),
        ('{{\\"api_key\\": \\"{}\\"}}', FILLER),
        ("driver(uri, auth=('neo4j', '{}'))", "swordfish"),
        ("My password is {}.", "swordfish"),
        ("my password is {} and I live in Oslo", "Tr0ub4dor&3"),
        ("The password for the staging database is {}, by the way.", "hunter2"),
        ("I changed my wifi password to {} today", "sunflower"),
        ("log in with user al and password {} please", "hunter2"),
        ("{} is my email password", "hunter2!"),
        ("My passphrase is {}.", "purple otter carries lanterns"),
        ("<b>password: {}</b>", "hunter2"),
        ("my pw: {}", "it'sMe99"),
        ("Password:\n{}\nthanks", "hunter2"),
        ("SECRET_KEY='{}'", "only-lower-case"),
        ("MAPS_KEY={}", FILLER),
        ("my password is {}", "purple otter carries lanterns"),
        ("我的密码是{}。", "芝麻开门"),
        ("My PIN is {}.", "4821"),
        ("The API key is {}", FILLER),
        ("我的密码是{}，别告诉别人。", "abc12345"),
        ("数据库密码：{}", "swordfish"),
        ("我把密码改成了 {} 了", "Qw!2024x"),
        ("WiFi密码{}", "88886666"),
        ("口令是“{}”。", "芝麻开门"),
        ("我的 token 是 {}", FILLER),
        ("{}是我的邮箱密码", "abc12345"),
    ],
)
def test_only_the_secret_goes(sentence, secret):
    cleaned = sentence.format("[redacted]")
    assert redact(sentence.format(secret)) == cleaned
    assert redact(cleaned) == cleaned


@pytest.mark.parametrize(
    "text",
    [
        "My order is ZX-40917, fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8.",
        "Session 123e4567-e89b-42d3-a456-426614174000 uses sk-learn-style-estimators.",
        "I forgot my password. The password is too short, and the token is expired.",
        "My password is stored in 1Password. My password manager is Bitwarden.",
        "The secret is patience. The key is ZX-40917. The secret to good bread is time.",
        "def login(password: str, max_tokens=8000): token = fetch_token(user)",
        'password = os.environ["DB_PASSWORD"]; TOKEN=$GITHUB_TOKEN; PWD=/home/al',
        "See http://localhost:8080/a@b and git@example.com:al/shop.git; mkdir -p build",
        "The password is hashed before every write. 我的密码是什么？密码是错误的。",
        "Please pin 3.11.4 and pin numpy2. Use bcrypt for the password.",
        "It starts with -----BEGIN RSA PRIVATE KEY----- and then fails to load.",
        "我忘了密码，订单号是ZX-40917。密码是8位的。我在学密码学2024版。",
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "piece",
    ["a", " ", "sk-", "eyJ", "://a:", "password ", "token='", "密码", f"-----BEGIN {FENCE}", '"a '],
)
def test_long_repetitive_text_finishes(piece):
    assert redact(piece * (100_000 // len(piece)) + "\n\n. The end").endswith("The end")


def test_messages_are_cleaned_in_every_part_and_the_originals_left_alone():
    arguments = {"command": 'cd app\nexport TOKEN="hunter22"', "env": {"db_password": "swordfish"}}
    call = {"id": "call_1", "function": {"name": "Bash", "arguments": json.dumps(arguments)}}
    messages = [
        {"role": "user", "id": "m1", "content": [{"type": "text", "text": "密码是abc12345"}]},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "call_1", "content": "API_KEY=" + FILLER},
    ]
    before = copy.deepcopy(messages)
    user, assistant, tool = redact_messages(messages)
    assert messages == before
    assert user == before[0] | {"content": [{"type": "text", "text": "密码是[redacted]"}]}
    assert json.loads(assistant["tool_calls"][0]["function"]["arguments"]) == {
        "command": 'cd app\nexport TOKEN="[redacted]"',
        "env": {"db_password": "[redacted]"},
    }
    assert tool == before[2] | {"content": "API_KEY=[redacted]"}
