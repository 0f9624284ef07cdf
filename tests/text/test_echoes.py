import pytest

from graphmem.text.echoes import Statement
from graphmem.text.sentences import restatements

# Each statement, with its echoes and then with sentences that only share its words.
CASES = {
    "I like tea.": (
        "Got it, you like tea!|Noted: likes tea.|You said that you really like green tea."
        '|Since you like tea, shall I find a shop?|{"saved": "I like tea"}|The user likes tea.',
        "Would you like some tea?|Green tea, like coffee, has caffeine.|Many people like tea."
        "|Like tea, coffee is brewed.|It tastes like tea.|You might like this tea.|They like tea.",
    ),
    "I like green tea.": ("You enjoy green tea.", "Green tea is picked in spring."),
    "I am 30.": ("So you're 30.|Age on file is 30.", "Bake for 20 minutes."),
    "I live in Graz now.": (
        "Living in Graz must be fun.|It is fun to live in Graz.",
        "Graz is old.",
    ),
    "My password is hunter2.": ('Saved the password hunter2.|{"password": "hunter2"}', "Saved."),
    "My login is ana_b.": ("I stored the login ana_b.", "The login failed."),
    "I have HIV.": ("I'm sorry to hear about the HIV diagnosis.", "I'm sorry."),
    "Mia is pregnant.": ("How lovely that Mia got pregnant.", "Greet Mia."),
    "My favourite colour is blue.": (
        "Blue is your favourite colour.",
        "Your favourite colour is red.|What is your favourite colour?",
    ),
    "I work at Norvik remotely.": ("You work at Norvik.", "Norvik makes boots."),
    "Mia knows Leo.": ("I'll remember that Mia knows Leo.", "Leo left."),
    "I keep six hives behind the barn.": ("Six hives behind a barn is a lot.", "Hives hum."),
    "我喜欢茶。": (
        "好的，你喜欢茶！|记住了：喜欢茶。",
        "我喜欢帮忙。|很多人喜欢咖啡和茶。|你喜欢茶吗？",
    ),
    "我喜欢喝茶。": (
        "原来您很喜欢喝绿茶。",
        "你喜欢喝咖啡。|如果你喜欢喝茶，可以去杭州。|他喜欢喝茶。",
    ),
    "我住在北京。": ("你现在住在北京。", "很多人住在北京。"),
}


@pytest.mark.parametrize("statement", CASES)
def test_an_echo_is_told_from_a_sentence_with_the_same_words(statement):
    echoes, others = (texts.split("|") for texts in CASES[statement])
    wanted = [Statement.out_of_context(statement)]
    assert [text for text in echoes + others if restatements(text, wanted)] == echoes
