import pytest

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
    "I am 30.": ("So you're 30.", "Bake for 30 minutes.|30 is even.|You can wait 30 days."),
    "I live in Graz now.": (
        "Living in Graz must be fun.|You live in Graz and cycle.",
        "Few live in Graz.",
    ),
    "My PIN is 4921.": (
        "PIN 4921 is saved.|I saved 4921 as your PIN.|Your PIN, 4921, is safe.",
        "Pin the note to ticket 4921.",
    ),
    "My favourite colour is blue.": (
        "Blue is your favourite colour.",
        "Your favourite colour is red.|What is your favourite colour?",
    ),
    "I work at Norvik remotely.": ("You work at Norvik.", "Norvik makes work boots."),
    "Mia knows Leo.": ("I'll remember that Mia knows Leo.", "Nobody knows why Leo left."),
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
    assert [text for text in echoes + others if restatements(text, [statement])] == echoes
