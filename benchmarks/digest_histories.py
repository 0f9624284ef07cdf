"""Generated histories with planted patterns and decoys, and providers that know their verdicts."""

# ruff: noqa: E501

import random
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from attrs import Factory, define, frozen

from graphmem.ports import Claim, Pair, Turn

START = datetime(2024, 1, 1, 18, tzinfo=UTC)
DAYS = 240

TOPICS = {
    "en": [
        "The tomato seedlings in the garden need staking.|Slugs keep eating the lettuce in my vegetable bed.|I dig compost into the garden soil.|My vegetable garden gets six hours of sun.|Basil grows well next to the tomato plants.|The garden beds need watering in dry spells.",
        "My guitar needs new strings.|Barre chords still hurt my fingers.|I practise guitar scales with a metronome.|I prefer an acoustic guitar to an electric one.|The blues chord progression is my favourite to play.|My guitar teacher wants me to learn fingerpicking.",
        "The mortgage rate is fixed for five years.|The bank wants a larger deposit for the mortgage.|Our home loan costs a third of my salary.|The lender charges a fee for early loan repayment.|A mortgage broker is comparing loan offers for us.|Interest on the home loan is paid monthly.",
        "My sourdough starter lives on rye flour.|The bread dough proves overnight in the fridge.|I bake bread in a cast iron pot.|Wholemeal flour makes my loaves too dense.|A wetter dough gives the bread a more open crumb.|My sourdough loaf needs a hotter oven.",
        "The database queries time out under load.|Our orders table lacks an index.|The database replica lags behind the primary.|Slow SQL queries fill the database log.|The schema migration locks the users table.|We back up the production database to cold storage.",
    ],
    "zh": [
        "阳台上的月季需要修剪枝条。|我给月季换了更大的花盆。|阳台的花草夏天要早晚浇水。|月季叶子上长了蚜虫。|养花用的营养土快用完了。|阳台光照好，适合养花。",
        "我的相机镜头需要清灰。|拍夜景照片要用三脚架。|我喜欢用定焦镜头拍人像。|这台相机的对焦速度很快。|摄影最难的是控制曝光。|我的相机只拍原始格式的照片。",
        "我的基金账户亏了一成。|股票仓位不能超过一半。|指数基金的手续费比较低。|我把奖金都投进了债券基金。|股市波动大的时候我不买股票。|理财顾问建议我分散投资基金。",
        "新房装修的预算超支了。|装修师傅说厨房瓷砖要重贴。|客厅的地板选了橡木的。|卫生间装修要先做防水。|装修公司的报价不含水电改造。|卧室墙面要刷环保油漆。",
    ],
}  # fmt: skip
ACTIVITIES = {
    "en": [
        "I went swimming at the pool.|I swam forty lengths of the pool.|I had a good swim before work.",
        "I went to my pottery class.|I made a bowl in pottery class.|Pottery class ran late.",
        "I played tennis at the club.|I won a tennis match.|I played two sets of tennis.",
        "I volunteered at the food bank.|I did a shift at the food bank.",
        "I got a haircut.",
        "I sang at choir rehearsal.|I went to choir rehearsal.",
    ],
    "zh": [
        "我去游泳馆游泳了。|我游泳游了一千米。|下班后我去游泳了。",
        "我去上了书法课。|书法课上我练了楷书。",
        "我打了一场羽毛球。|我去体育馆打羽毛球了。",
        "我去理发了。",
        "我去敬老院做了义工。|我在敬老院做义工。",
    ],
}  # fmt: skip
PEOPLE = {"en": ["Priya", "Tomas", "Ingrid", "Kwame"], "zh": ["王芳", "刘洋", "陈静", "赵磊"]}
ABOUT_SOMEONE = {
    "en": "{} is my oldest friend.|{} works night shifts as a nurse.|{} has a spare key to my flat.|{} cannot stand horror films.|{} owes me twenty pounds.|{} speaks fluent Greek.|{} drives a yellow van.|{} has twin boys.|{} collects old maps.|{} is scared of heights.|{} grew up on a farm.|{} never answers the phone.",
    "zh": "{}是我的大学室友。|{}在医院上夜班。|{}有我家的备用钥匙。|{}不敢看恐怖片。|{}欠我两百块钱。|{}会说德语。|{}开一辆黄色面包车。|{}有一对双胞胎。|{}收藏旧地图。|{}恐高。|{}在农村长大。|{}从来不接电话。",
}  # fmt: skip
ATTRIBUTES = {
    "en": {"I live in {}.": "Leeds Porto Oslo Turin", "My phone is made by {}.": "Nokia Sony Apple Oppo", "I work for {}.": "Acme Globex Initech Hooli"},
    "zh": {"我住在{}。": "北京 上海 成都 西安", "我的手机是{}的。": "华为 小米 苹果 三星", "我在{}上班。": "银行 报社 学校 邮局"},
}  # fmt: skip
DISPUTES = {
    "en": ["My blood type is A.|My blood type is O.", "I am an only child.|I have an elder brother.", "The wifi router is upstairs.|The wifi router is in the cellar."],
    "zh": ["我是A型血。|我是O型血。", "我是独生子。|我有一个哥哥。", "路由器在楼上。|路由器在地下室。"],
}  # fmt: skip
# A plan that is done, its report, one that is overdue and one that is still to come.
PLANS = {
    "en": ["I will renew my passport on {}.", "I renewed my passport.", "I will file the tax return on {}.", "I will see the eclipse on {}."],
    "zh": ["我打算{}去换护照。", "我去换了护照。", "我打算{}交年度报告。", "我打算{}去看日食。"],
}  # fmt: skip
STRAY_FACTS = {
    "en": "I am left-handed.|My favourite colour is teal.|The lift in our building is slow.|I dislike coriander.|My shoe size is nine.|Our street has no parking.|I sleep with the window open.|My laptop battery is weak.|The library shuts at six.|I take my tea black.|My uncle keeps bees.|I get seasick easily.|The office printer jams a lot.|I prefer aisle seats.|My watch runs fast.|Wool makes me itch.",
    "zh": "我是左撇子。|我最喜欢青色。|我们楼的电梯很慢。|我不吃香菜。|我穿四十二码的鞋。|我家门口不能停车。|我睡觉要开窗。|图书馆六点关门。|我舅舅养蜜蜂。|我坐船会晕。|办公室的打印机老卡纸。|我的手表走得快。|羊毛让我发痒。",
}  # fmt: skip
STRAY_EVENTS = {
    "en": "I went to a wedding.|I lost my umbrella.|I went to the dentist.|I saw a fox.|I fixed a leaking tap.|I went to a funeral.|I finished a jigsaw.|I missed the last train.|I sold my old sofa.|I went to the circus.",
    "zh": "我参加了一场婚礼。|我把雨伞弄丢了。|我去看了牙医。|我看见了一只狐狸。|我修好了水龙头。|我错过了末班车。|我卖掉了旧沙发。|我去看了马戏。",
}  # fmt: skip


@frozen
class Line:
    text: str
    kind: str
    at: datetime
    entities: tuple[str, ...] = ()


@define
class History:
    """`planted` holds each pattern's kind and statements. It is its own extractor and judge."""

    name = "planted"
    lines: list[Line] = Factory(list)
    planted: list[tuple[str, set[str]]] = Factory(list)
    rulings: dict[tuple[str, str], str] = Factory(dict)

    def say(self, text: str, kind: str, day: float, *entities: str) -> str:
        self.lines.append(Line(text, kind, START + timedelta(days=day), entities))
        return text

    def messages(self) -> list[dict[str, object]]:
        lines = sorted(self.lines, key=lambda line: line.at)
        return [{"role": "user", "content": line.text, "at": line.at} for line in lines]

    def extract(self, turns: Sequence[Turn], before: Sequence[Turn]) -> list[Claim]:
        lines = [next(line for line in self.lines if line.text == turn.content) for turn in turns]
        return [
            Claim(line.text, line.kind, index, (0, len(line.text)), line.entities)
            for index, line in enumerate(lines)
        ]

    def judge(self, pairs: Sequence[Pair]) -> list[dict[str, float]]:
        return [{self.rulings.get((pair.earlier, pair.new), "unrelated"): 1.0} for pair in pairs]


def generate(seed: int) -> History:
    """Every third history is in Chinese."""
    chance, history = random.Random(seed), History()
    language = "zh" if seed % 3 == 2 else "en"
    for plant in (_topics, _people, _habits, _changes, _plans, _strays):
        plant(history, chance, language)
    return history


def _days(chance: random.Random, count: int) -> list[int]:
    return sorted(chance.sample(range(DAYS), count))


def _topics(history: History, chance: random.Random, language: str) -> None:
    *real, passing = (topic.split("|") for topic in chance.sample(TOPICS[language], 3))
    for texts in real:
        said = zip(chance.sample(texts, 6), _days(chance, chance.randint(5, 6)), strict=False)
        history.planted.append(("topic", {history.say(text, "fact", day) for text, day in said}))
    for text, day in zip(passing, _days(chance, 2), strict=False):  # decoy: only twice
        history.say(text, "fact", day)


def _people(history: History, chance: random.Random, language: str) -> None:
    forms = chance.sample(ABOUT_SOMEONE[language].split("|"), 12)
    for name, count in zip(chance.sample(PEOPLE[language], 4), (5, 4, 2, 1), strict=True):
        said = {
            history.say(forms.pop().format(name), "fact", d, name) for d in _days(chance, count)
        }
        if count > 2:
            history.planted.append(("key_entity", said))


def _habits(history: History, chance: random.Random, language: str) -> None:
    *real, erratic, burst = (each.split("|") for each in chance.sample(ACTIVITIES[language], 4))
    for forms in real:
        gap = chance.choice([7, 7, 14, 30])
        first, count = chance.randrange(20), chance.randint(6, 8)
        days = [first + gap * step + (chance.random() < 0.2) for step in range(count)]
        del days[chance.randrange(1, count - 1)]  # one is missed
        said = {history.say(chance.choice(forms), "event", day) for day in days}
        history.planted.append(("habit", said))
    for day in _days(chance, 4):  # decoy: no rhythm
        history.say(chance.choice(erratic), "event", day)
    first = chance.randrange(DAYS)
    for step in range(3):  # decoy: three days running, and never again
        history.say(chance.choice(burst), "event", first + step)


def _changes(history: History, chance: random.Random, language: str) -> None:
    attributes = chance.sample(sorted(ATTRIBUTES[language].items()), 3)
    for (form, words), count in zip(attributes, (4, 3, 2), strict=True):  # decoy: a single change
        values = chance.sample(words.split(), count)
        if count > 2 and chance.random() < 0.5:
            values[-1] = values[0]
        said = [
            history.say(form.format(value), "profile", day, value)
            for value, day in zip(values, _days(chance, count), strict=True)
        ]
        history.rulings |= {(old, new): "override" for old in said for new in said if old != new}
        if count > 2:
            history.planted.append(("drift", set(said)))
    disputes = chance.sample(DISPUTES[language], 2)
    for dispute, relation in zip(disputes, ("conflict", "override"), strict=True):
        said = zip(dispute.split("|"), _days(chance, 2), strict=True)
        old, new = (history.say(text, "profile", day) for text, day in said)
        history.rulings[old, new] = relation
        if relation == "conflict":
            history.planted.append(("conflict", {old, new}))


def _plans(history: History, chance: random.Random, language: str) -> None:
    done, report, overdue, ahead = PLANS[language]
    day = DAYS - chance.randint(5, 15)
    soon = f"{START + timedelta(days=day + 2):%Y-%m-%d}"
    said = {
        history.say(done.format(soon), "intention", day - 3),
        history.say(report, "event", day + 2),
        history.say(overdue.format(soon), "intention", day - 1),
        history.say(ahead.format("2090-09-23"), "intention", day),
    }
    history.planted.append(("agenda", said))


def _strays(history: History, chance: random.Random, language: str) -> None:
    for text in STRAY_FACTS[language].split("|"):
        history.say(text, "fact", chance.randrange(DAYS))
    first, events = chance.randrange(100), STRAY_EVENTS[language].split("|")
    for step, text in enumerate(chance.sample(events, len(events))):
        history.say(text, "event", first + 7 * step)  # decoy: a rhythm, but no one activity
