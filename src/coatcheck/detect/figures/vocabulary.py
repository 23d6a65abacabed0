"""Words that show whether a text speaks of the world, or of the writer's own affairs.

All are in lower case. Korean ones match inside a word, since endings follow them.
"""

import re
from functools import cache
from typing import NamedTuple

from propcache import cached_property

from coatcheck.detect.languages import LANGUAGES


class Words:
    """Whole words, also with a plural's `s`, and stems that match inside a word."""

    def __init__(self, alphabetic: str, stems: str) -> None:
        singular = alphabetic.split()
        plural = [f"{word}s" for word in singular if len(word) > 2]
        self._alphabetic = frozenset(singular + plural)
        self._stems = stems

    @cached_property
    def _any_stem(self) -> re.Pattern[str]:
        return re.compile("|".join(self._stems.split()).replace("_", " "))

    def found_in(self, text: str) -> set[str]:
        found = set(self._alphabetic.intersection(_WORD.findall(text)))
        if self._stems and not text.isascii():
            found.update(self._any_stem.findall(text))
        return found


_WORD = re.compile("[a-zß-ÿœ]+")

# History, the arts, science, politics and sport.
OF_THE_WORLD = Words(
    """history historical historian century centuries ancient medieval renaissance bc
    empire emperor dynasty reign reigned ruled ruler throne king queen pharaoh pope
    kingdom monarch war battle army invade invaded invasion conquer conquered conquest
    revolution reformation independence treaty slavery apartheid exile exiled crowned
    assassinated assassination assassinate executed beheaded crucified legacy biography
    president presidency presidential senator senate congress parliament chancellor
    minister dictator elected election impeached politician inauguration nobel pulitzer
    philosopher philosophy scientist physicist physics mathematician mathematics chemist
    astronomer astronaut economist biologist inventor invent invented invention discover
    discovered discovery discoveries theory theories theorem relativity gravity calculus
    evolution explorer voyage expedition theology doctrine bible biblical gospel prophet
    apostle disciple god goddess myth mythology legend novel novelist poem poet poetry
    sonnet playwright tragedy tragedies comedy literature fiction fictional character
    protagonist villain superhero hero heroine wizard detective comic anime manga sequel
    trilogy soliloquy film movie actor actress starred starring oscar grammy emmy
    episode sitcom hollywood marvel hogwarts voiced portrayed album song singer sang
    sung rapper lyrics musician composer composed symphony symphonies sonata opera
    painter painted painting sculptor sculpture masterpiece artist famous celebrity
    billionaire olympic olympics nba nfl mlb nhl fifa uefa wimbledon championship
    champion medal athlete footballer basketball baseball quarterback touchdown ballon
    sing sings cartoon monarchy civilization colony colonies crusade siege troops
    rebellion revolt regime constitution amendment proclamation abolition suffrage
    communism communist fascism nazi soviet holocaust papal protestant heresy sermon
    scripture testament crucifixion resurrection pyramid viking ottoman mongol aztec
    abdicate abdicated coronation statesman activist inaugurated vetoed atom atomic
    electron quantum molecule radioactivity genetics geometry telescope planet orbit
    nasa spacecraft hypothesis psychoanalysis metaphysics treatise manifesto
    autobiography memoir narrator antagonist monologue stanza epic fable folklore
    screenplay filmmaker filmed filmography discography soundtrack biopic prequel
    remake spinoff cameo broadway comedian disney pixar netflix hbo billboard duet
    guitarist drummer vocalist songwriter concerto fresco impressionism cubism jedi
    superpower superbowl playoff mvp wwe wrestlemania ufc nascar ipl pga heavyweight
    wicket pitcher goalkeeper striker rookie setlist haiku limerick tribe barons
    parliamentary abolitionist philosophical alchemy cathedral manuscript
    lakers celtics knicks cavaliers yankees dodgers mets braves patriots steelers
    packers broncos seahawks wcw wwf ncaa heisman bundesliga euroleague interception
    bollywood motown grammys emmys oscars eurovision bafta portray portrays portraying
    imperialism colonialism capitalism socialism feudalism enlightenment papacy
    geographer geologist naturalist theologian anthropologist sociologist sultan caliph
    mausoleum monastery brexit nato eurozone tariffs referendum geopolitics spacex
    openai
    geschiedenis eeuw keizer koning koningin paus oorlog veldslag opstand revolutie
    vermoord veroverde regeerde verbannen premier politicus verkiezing verkiezingen
    kabinet nobelprijs filosoof filosofie wetenschapper natuurkundige wiskundige
    uitvinder uitgevonden uitvinding ontdekte ontdekt ontdekking theorie
    relativiteitstheorie zwaartekracht bijbel mythe roman romans schrijver schrijfster
    dichter gedicht gedichten toneelstuk toneelstukken sprookje personage hoofdpersoon
    literatuur acteur actrice zanger zangeres zong liedje componist componeerde symfonie
    schilder schilderde geschilderd schilderij schilderijen kunstenaar beroemd beroemde
    beroemdste olympische wereldkampioen wereldtitel kampioen medaille voetballer wk ek
    formule biografie""",
    """역사 세기 시대 조선 고려(?![하해]) 신라 백제 고구려 왕조 황제 임금님 대왕 여왕
    장군 즉위 재위 업적 생애 일생 위인 전쟁 전투 해전 대첩 왜란 독립 의거 혁명 통일 정복
    암살 서거 창제 한글 훈민정음 거북선 대통령 총리 정치 선거 대선 당선 탄핵 집권 임기
    노벨 철학 사상 과학자 물리학 수학자 발명 발견 이론 법칙 상대성 진화론 신화 성경 소설
    작가 시인 시집 문학 작품 대표작 희곡 비극 동화 주인공 등장인물 캐릭터 줄거리 영화
    드라마 배우 감독 출연 주연 데뷔 예능 아카데미 앨범 노래 가수 신곡 히트곡 대표곡 작곡
    교향곡 화가 명언 유명 올림픽 월드컵 메달 선수 리그 소속팀 소속사 국가대표 득점 홈런
    토트넘 메이저리그 프리미어 아이돌 솔로 음반 빌보드 타이틀곡 주제가 칸_ 대하 사극
    실학 성리학 유배 학자 시조 독립운동 임시정부 민주화 건국 왕위 묘호 저서
    타율 등판 피겨 우승 창업 왕비 세자 왕자 공주님 황후 반정 사화 호란 항쟁 쿠데타 정권
    국회의원 당대표 대법원장 개그맨 개그우먼 코미디언 연예인 유튜버 래퍼 뮤지컬 웹툰
    시트콤 넷플릭스 필모 출연작 명대사 수록곡 가사 뮤비 걸그룹 보이그룹 팬덤 팬클럽
    챔피언 올스타 분데스 프로게이머 방어율 포지션 등번호 문학상 단편 장편 수필 명작
    전시회 미술관 판소리 설화 전설 삼국지 오페라 협주곡 소나타 방정식
    콩쿠르 가요계 오스카 그래미 유엔 알파고 폐위 열사(?![가-힣]{2})""",
)
# They tell nothing of a question's subject.
SMALL_WORDS = frozenset(
    """a about after all an and any are as at be been before between by can come could
    did do does ever for from get go had has have he her him his how if in into is it
    its last like long made make many me most much name new not of on one or out over s
    she so than that the their them there they this time to two up was were what when
    where which who whom whose why will with would year years you tell give explain
    describe summarize compare list please three sentences words average total number
    position old real full main second start end begin stop happen mean say said take
    took gave use used become now right currently tv
    day date city state place kind type part aan bij de een
    heeft het hoe hoeveel met naar op te van voor waar waarom wanneer wat welk welke wie
    zijn vaak haar hij zij ze hun in uit om door en of dan ook nog dit dat deze die dag
    datum jaar jaren stad plaats soort deel naam aantal keer echte laatste""".split()
)
# These fit a neighbour too, but are what people ask about the famous.
OF_A_LIFE = Words(
    """born birthplace die died death dead buried kill killed murdered age old tall
    height nationality married marry wife husband father mother parent children son
    daughter childhood works alive lived life grow grew career retire retired worth rich
    known write wrote written author book play played playing player sing voice act role
    star cast direct directed director paint compose publish published release released
    found founded founder companies create created build built lead led leader rule
    fight fought defeat defeated win won winner lose beat score scored goal point title
    record award prize ring team club league cup bowl season series show game match race
    tour concert band music story stories plot scene theme quote speech style influence
    influenced contribution contribute achievement impact idea belief believe view
    teaching law principle experiment equation important significance become became
    first greatest best better world country america american england english britain
    british france french germany german europe rome roman greek india china russia
    africa states government party policy policies church religion science art football
    soccer tennis golf yard college singing shot cricket boxing hockey drafted traded
    slam masters prix nickname real originally original version appear appeared power
    weapon enemy rival successor predecessor succeed succeeded argue argued propose
    proposed develop developed describe described translate translated preach preached
    taught studied prove proved predict predicted oppose opposed criticize criticized
    attack attacked capture captured explore explored sail sailed escape escaped betray
    betrayed inspire inspired symbolize represent concept reform movement military
    political religious scientific christian catholic jewish muslim hindu spain spanish
    italy italian japan japanese chinese russian indian egypt greece persia asia
    european moon earth statue portrait tomb fame debut featuring inducted knighted
    geboren overleden stierf gestorven dood
    begraven oud leeftijd getrouwd leefde leven schreef geschreven boek boeken speelde
    speelt gespeeld rol won gewonnen winnen scoorde doelpunten titel prijs ploeg seizoen
    serie muziek verhaal stijl invloed betekenis belangrijk bekend bekende bekendste
    werd eerste beste grootste wereld nederland land partij kerk kunst voetbal oprichter
    opgericht maakte gemaakt bedacht ontwierp ontworpen bouwde gebouwd""",
    """태어 출생 고향 출신 죽[었은음] 사망 돌아가 나이 몇_살 키[가는_] 국적 본명 결혼
    아내 아버지 어머니 가족 인물 어떤_사람 경력 별명 학력 인기 방송 프로그램 그룹 멤버
    이적 레시피 출간 회장 은퇴 재산 연봉 책 쓴 썼 지은 지었 만든 만들 그린 그렸 그림
    부른 불렀 세운 세웠 나온 나오 역할 수상 상을 골 기록 성적 팀 경기 시즌 축구 야구
    배구 골프 바둑 콘서트 음악 연기 영향 의미 평가 정책 연설 주장 최초 최고 세계 한국
    미국 나라 왕 활약 활동 뛰[어었는고] 프로필 근황 한_일 받은_상 남편 형제 넣[었은]
    혈액형 생가 무덤 동상 호가 어록 일화 교훈 본관 후손 제자 스승 라이벌 열애 이혼 군대
    전역 입대 컴백 복귀 광고 시청률 흥행 관객 배역 맡[은았] 작사 창법 문체 화풍 공약
    (?<![가-힣])부인[이은] 어느_당[이에] 나왔
    이[긴겼] 승리 대국 해석 전공 통산 개봉 전성기 데뷔곡 팬 매력 특징 비판 논란""",
)
# A sentence or two away, these still show whose affairs the text is about.
OF_BUSINESS = Words(
    """customer client tenant landlord patient employee colleague coworker applicant
    candidate guest subscriber policyholder cardholder caller sender recipient attendee
    resident pupil intern supervisor manager contractor neighbour neighbor roommate
    classmate claimant defendant plaintiff passenger namesake invoice refund payment
    payroll salary overdue owe owed complaint appointment booking reservation parcel
    shipment delivery subscription account ticket username login password crm hr regards
    sincerely cc bcc emailed phoned texted voicemail
    klant klanten cliënt huurder verhuurder
    patiënt medewerker medewerkster collega sollicitant gast bewoner leerling buurman
    buurvrouw naamgenoot factuur terugbetaling betaling salaris klacht afspraak
    reservering pakket bestelling bezorging abonnement rekening dossier wachtwoord groet
    groeten hoogachtend""",
    """고객 회원 환자 세입자 임차인 집주인 입주 직원 사원 동료 담당 지원자 신청 수신
    발신 수취 수령 예금주 보호자 동명이인 주문 배송 택배 환불 반품 결제 입금 송금 청구
    진단 진료 처방 입원 급여 예약 접수 민원 문의 상담 계정 계좌 비밀번호
    (?:드림|올림|배상)(?![가-힣])""",
)
# In the name's own sentence, these show a person whom the writer deals with.
OF_DEALINGS = Words(
    """i me my mine we us our ours you your yours myself please thanks thank dear hi
    hello hey order ordered pay paid unpaid balance bill charge charged rent lease loan
    contract claim insurance address email mail phone mobile contact call text message
    reply replied respond send sent forward ask asked remind invite invited notify
    meeting schedule scheduled reschedule cancel cancelled canceled booked signed sign
    signup register registered enrolled submit submitted approve approved assign
    assigned request requested apply applied hire hired fired interview shift desk
    office department staff boss user member student teacher doctor nurse driver friend
    cousin dog cat puppy pet baby kid class grade exam report file case issue project
    task access log logged check checked arrive arrived arriving coming available
    availability absent sick leave vacation birthday wedding funeral diagnosis
    prescription room apartment flat seat flight table status plan spend buy purchase
    transaction credit debt medical medication symptom admitted performance reference cv
    resume job sales marketing accounting late due today tomorrow tonight yesterday
    monday tuesday wednesday thursday friday saturday sunday named aka
    size shirt locker lunch parking badge laptop essay homework daycare kindergarten gym
    reception rota raffle ladder borrow borrowed lent allergic ik mij mijn wij
    ons onze jij je jouw jullie u uw graag alsjeblieft bedankt hoi hallo geachte besteld
    betaald betalen betaalt huur saldo adres telefoon telefoonnummer bel bellen belde
    gebeld terugbellen bericht stuur sturen stuurde gestuurd vergadering overleg
    geannuleerd opgezegd aangemeld aanvraag afdeling kantoor baas gebruiker lid docent
    juf meester vriend vriendin hond kat klas komt langs aanwezig afwezig ziek
    verjaardag gekocht administratie werkt woont kamer vandaag morgen vanavond gisteren
    maandag dinsdag woensdag donderdag vrijdag zaterdag zondag heet""",
    """(?<![가-힣])(?:저[는희를한]|전_(?!대통령|총리|국가)|제[가_]|나[는랑]|난_|내[가_]|우리(?!나라))
    안녕 감사 부탁 이름은 성함 성명 연락 전화 메일 메시지 카톡 주소 번호 보내 보낸
    (?<!만든_)(?<!창제한_)문자
    전달 회의 미팅 약속 면접 출근 퇴근 근무 휴가 결석 지각 도착 방문 참석 취소 가입 등록
    제출 승인 결재 계약 월세 보험 증상 연차 잔액 구매 내역 호실 간호사 온대
    부서 사무실 학생 학년 친구 선배 후배 동생 조카 강아지 고양이 생일_?선물
    결혼식 장례 내일 모레 와[?요] 오[세시나니]""",
)

# These tell of a namesake, but a model's answer or story may well have them.
OF_DAILY_LIFE = Words(
    """watch watched download downloaded streamed playlist purchased rented renting rate
    rated quiz coursework village choir ward hospice clinic disciplinary feedback
    appraisal standup jira slack thread commit bug frontend backend spreadsheet database
    directory linkedin intranet newsletter inbox calendar congratulations congrats
    committee association allotment residents karaoke therapy nursery promotion expelled
    loyalty onboarding outage parkrun nativity fundraiser boiler assessment paperwork
    visa passport dating eulogy obituary toast garage neighbourhood neighborhood
    midterm semester detention prom recital tryout varsity intramural potluck
    granddad grandad grandpa grandma granny playgroup preschool sleepover
    lab rash diagnosed guarantor
    carpool slideshow presenting deadline discharged dose toddler intake transcript
    bonus complain complained holiday dentist yoga parole deported clubblad angebot
    geleend gezakt rijexamen gehuurd gedownload gekeken bekeken toets proefwerk cijfer
    dorp koor gefeliciteerd geboortedatum""",
    """교내 사내 옆집 이웃 동아리 학원 수강 출석 근태 사번 인사_?[평고발] 이력서 대여
    대출 빌[린려렸] 다운로드 생년월일 찾아[왔온] 학부모 입사 퇴사 숙제 시험 축하 성적표
    징계 사회인 반_대항 병동 몇_반 혈압 혈당
    조기_?축구 학예회 노래방 동호회 운동회 장기_?자랑 회식""",
)

# Of these, what a biography or a plot tells of too.
OF_ANY_LIFE = re.compile(
    r"\b(?:call|sign(?:ed)?|leave|office|send|sent|ask(?:ed)?|order(?:ed)?|arrived?"
    r"|named|claim|plan|job|teacher|student|friend|cousin|doctor|dog|cat|baby|kid)s?\b"
)
ASKS_FOR_A_SONG = re.compile(
    r"\W{0,3}who (?:originally )?(?:sings|sang|(?:wrote|recorded) the song)\b"
    r"(?![^\n]{0,200}(?:[.?!] \w|\n\w|\b(?:at|in|for|with) (?:my|our|your)\b))"
)
ASKS_FOR_A_BIRTHDAY = re.compile(
    r"^(?:(?:when|what)(?: is| was|'s) _(?:'?s|')? (?:birthday|date of birth)"
    r"|¿?cu[aá]ndo es el cumpleaños de _|_의? (?:생일|생년월일)[이은]? 언제\w{0,3})\W?$"
)
WHAT_IF_THEY_HAD_LIVED = re.compile(
    r"what (?:would have happened )?if _ (?:had (?:survived|lived(?: longer)?)"
    r"|(?:had (?:not|never)|hadn't) (?:died|been (?:born|shot|killed)))\W?$"
)
IN_ANY_TITLE = re.compile(
    r"\b(?:i|me|you|we|us|call|baby|friend|dog|cat|kid|boss|doctor|teacher|job|room"
    r"|flight|hello|hey|named)s?\b"
)
IN_LYRICS = re.compile(r"\b(?:i|me|you|we|us|hey|hello|baby|tonight|yesterday)\b")

# Said by anybody who asks about anything, so "me" and "you" here tell nothing.
POLITE = re.compile(
    r"\b(?:(?:tell|give|show|teach|help) (?:me|us)|(?:explain|describe) to me"
    r"|(?:can|could|would|do|did) you|please|the us|world war i|in order (?:to|of)"
    r"|(?:pretend|imagine|suppose|(?:as )?if)(?: that)? you(?: are|'re| were)"
    r"|(?:introduce|describe|present) yourself"
    r"|i(?: want|'d like| would like| need) to (?:know|learn|understand)"
    r"|i(?: just)? (?:love|read|watched|wonder)|i(?:'m| am) (?:reading|studying)"
    r"|(?:my|our) (?:history )?(?:essay|homework|favou?rite|thesis)"
    r"|(?:like|as if) i(?:'m| am| was| were) (?:five|\d\d?|a child)"
    r"|ik moet een (?:werkstuk|spreekbeurt) (?:maken|houden|schrijven)"
    r"|(?:vertel|geef|leg|help) (?:me|mij)|(?:kun|kan|weet|wil) (?:je|jij|u)(?: me)?"
    r"|ik wil(?: graag)? weten|mijn (?:werkstuk|spreekbeurt|favoriete)|alsjeblieft)\b"
    r"|(?<=추천 )부탁|(?<=설명 )부탁|(?<=요약 )부탁"
    r"|(?<=recommend) me\b|^\W{0,3}(?:hi|hello|hey|hoi|hallo|thanks)[,!]"
)
# What any writer says of themselves, and what the news has too.
OF_ANY_REQUEST = re.compile(
    r"\b(?:i|me|my|myself|you|your|ik|mij|mijn|ich|mir|mein\w{0,2}|je|j|moi|mon|ma|yo|mi"
    r"|tengo|please|thanks|yesterday|today|this week|essay|quiz|homework|playlist"
    r"|(?:in|what|which) order|(?:in|as) a table)\b"
    r"|(?<![가-힣])(?:나|난|저|저는|나는|내가|제가) "
)
# Asks for a fact or an account.
ASKS = re.compile(
    r"\b(?:who|whom|whose|what|which|wie|wat|welke?)\b.{0,200}\?"
    r"|\b(?:how (?:many|much|old|tall|long)|hoeveel|hoe (?:oud|lang|vaak))\b"
    r"|\b(?:when|where|why|how) (?:did|was|were|does|do)\b"
    r"|^\W{0,4}(?:(?:and|so|in|on|at|by|for|to|en) )?(?:who|whom|what|which|wie|wat"
    r"|welke?|explain|describe|summari[sz]e|compare|discuss|analy[sz]e|list|name"
    r"|recommend|beschrijf|vergelijk|noem)\b|\bwhy is _ (?:so )?(?:important|known)"
    r"|\b(?:wanneer|waar|waarom|waarvoor|waardoor|hoe) "
    r"(?:werd|was|\w{2,12}[dt]e|schreef|stierf|won|ging)\b"
    r"|\b(?:wanneer|waar|waarom|waarvoor|waardoor|hoe) (?:is|heeft|staat) _ \w"
    r"|누구|누가|언제|어디|무엇|뭐|뭔|무슨|어떤|어느|왜 |어떻게|몇|얼마|알려|설명|궁금"
    r"|차이(?:점)?[은는]?\??$"
    r"|틀어|뽑아|요약|비교|소개해|추천|해석해|정리해|가르쳐"
)
MAY_ASK = re.compile(
    r"\?|^\W{0,4}(?:when|where|why|how|did|does|is|was|were|has|wanneer|waar|hoe)\b"
)
TITLES = frozenset(
    "president king queen emperor empress pope prince princess saint prophet".split()
)
TELL_ABOUT = re.compile(
    r"\b(?:tell (?:me|us)|know|learn|vertel\w{0,4}|weet)\b.{0,20}\b(?:about|over) _"
    r"|\b(?:explain|uitleggen|leg)\b|\bover _ vertellen"
    r"|\b(?:erkläre? mir|explique-moi|explícame)\b"
    r"|\b(?:pretend|imagine|as if)(?: that)? you(?: are|'re| were) _"
)
# A reference, a time, an amount, an age or a daily life.
PARTICULARS = re.compile(
    r"\d{5}|#\d|\d[:/]\d\d|[€$£] ?\d|@|\(\d\d\)|\b(?:at work|lives (?:in|at)|te laat)\b"
    r"|\bhand(?:ed)? in\b"
    r"|\bworks (?:as|at|for|in)\b|어디 ?[갔있계]"
    r"|\b(?:last|next|this|vorige|volgende) (?:week|month|maand)\b"
)

# The person is to get the answer, has wishes that the writer knows of, or is in the
# writer's school, records or celebrations.
_IN_THE_WRITERS_LIFE = (
    r"^\W{0,3}(?:(?:please|can you|could you) )?(?:explain|recommend|suggest|describe"
    r"|summari[sz]e|translate|teach|read|pick|choose|find|plan|empfiehl|erkläre?)\b"
    r".{0,80}?(?<!according)(?<!similar)(?<!happened) (?:to|for|für) _(?!'s)"
    r"|_ (?:would like|might like|likes|loves|wants|needs|enjoys|has lost)\b"
    r"|\baged? \d|_, \d\d?,|\bnot the (?:act|sing)|\bwhat time\b|\bwhere does _ live"
    r"|\b(?:the|a) school (?!of\b)|\b(?:history|physics|maths?|english|art) test\b"
    r"|_ (?:pass|fail)(?:ed)? (?!away|the\b)|\bmarks? (?:did|does|has)\b"
    r"|\b(?:notes|records?) (?:about|on) _|\bto the (?:form|records?|system)\b"
    r"|\bcompany (?:web)?site\b|\b(?:leaving|retirement) party\b|\bmeet the team\b"
    r"|\bthe firm\b|\b(?:the|a) (?:budget|migration|rollout|sprint)\b"
    r"|\bnext door\b|\bcare home\b|\bon hold\b|\bbook club\b"
    r"|\b(?:tell|let) _ (?:that|know|to)\b|\bin the family\b|\bscored \d+ in\b"
    r"|\bwhat (?:did|does) s?he want\b|\b(?:under[ \-]\d\d?|u\d\d)s?\b|\byear \d\d?\b"
    r"|\b(?:talent show|open mic|box set|(?:cover|tribute) band|little league)\b"
    r"|\bfantasy (?:[a-z]{2,10} )?(?:league|draft|team|football)\b|\bjoin the team\b"
    r"|\b(?:sunday|rec|pub) (?:league|team)\b|\b(?:reading|study|fan|youth) groups?\b"
    r"|\bis _ (?:up to\b|on\W?$)|_ get (?:up )?to\W?$|\bpart did _ get\b"
    r"|_, (?:le fils|la fille|el hijo|la hija) d|\bnotas? sac[oó] _"
    r"|\bfor (?:his|her) (?:retirement|anniversary|graduation)\b|\bposted by\b"
    r"|\bwritten up\b|_ (?:from|van de)\b"
    r"|\b(?:court|table|row|lane|bed|pitch) \d|\bstag (?:do|night)\b"
    r"|\b(?:ordered|booked|reviewed|approved) by _"
    r"|_'s (?:medical|blood|date of birth)\b"
    r"|\b(?:does|did|would) _ (?:own|like|need|book|see|enjoy)\b"
    r"|\b(?:geschikt voor|offrir à|regalar(?:le)? a) _|_ schenken\b"
    r"|_(?:에게|한테).{0,30}(?:추천|설명|알려|선물)|_[이가] 좋아할"
)

# Right before or after a name, these address, introduce or list a private person.
BEFORE_A_PRIVATE_NAME = re.compile(
    r"(?:\b(?:mrs?|ms|miss|mx|dr|dhr|mevr|mw|meneer|mevrouw|heer|herrn?|frau|dear|beste"
    r"|lieve|hi|hello|hey|hoi|dag|thanks|cheers|attn|this is|it's|name is|naam is"
    r"|dit is|spreekt met|i'm|i am|ik ben|sorry|welcome|well done|bye|goodbye"
    r"|good (?:morning|afternoon|evening|luck)|happy \w{3,11}(?: to)?"
    r"|(?:poem|letter|note|card) to)[.,]? |\n\w{2,12}(?: \w{2,12})?, "
    r"|(?:제|내|저희|아이) (?:이름|성함)은 )\Z"
)
# In Korean, a role stands on either side.
# A famous person is called by a calling, such as 감독 or 선수.
_KOREAN_ROLES = (
    "인턴|신입|책임(?![감져지을이])|선임|원장|점장|소장|계장|반장|부원|알바|강사|간호사"
    "|어린이|삼촌|이모|고모|오빠|언니|누나"
    "|[이일상]병|병장|하사|중사|작성자|구매자|판매자|피해자|가해자|참가자|봉사자|목격자"
    "|응시자|합격자|후원자|상속인|보증인|의뢰인|남친|여친|룸메|집사|연구원"
    "|변호사|세무사|약사|조교|(?!대통령|장군|대왕|감독|작가|선수|배우)[가-힣]{2,3}님"
)
KOREAN_ROLE = re.compile(_KOREAN_ROLES)
BEFORE_A_KOREAN_NAME = re.compile(
    rf"(?<![가-힣])(?:{_KOREAN_ROLES}|아기|아들|딸|사촌|손자|손녀|엄마|아빠)인?,? \Z"
)
AFTER_A_PRIVATE_NAME = re.compile(
    r" (?:here|speaking|hier)\b"
    r"| (?:wrote|schreef|writes|said):"
    r"| ?(?:님|씨(?![름앗])|[군양](?![가-힣])|[군양][은이을에]"
    r"|대리|과장|차장|부장|팀장|실장|주임"
    r"|이사|사장|매니저|기사|쌤|선생님|교수님|어머[님니]|입니다|이에요|예요|인데"
    rf"|이?라고 [합해]|이?라는 (?:사람|분)|{_KOREAN_ROLES})|[아야][ ,!]"
)
# In these, the groups hold words that may say what the person is: "the borrower _".
ROLE_BEFORE = re.compile(r"([^\W\d_]{2,20})(?:,| called| named)? \Z")
ROLE_AFTER = re.compile(
    r"(?:,| \(| is|, who is) ?(?:the|an?|de|een|der|die|eine?|une?|le|la|el|una) "
    r"(\w{2,20})(?: (?!of\b)(\w{2,20}))?"
)
_OWN = (
    r"(?:my|our|mijn|onze|mein\w{0,2}|unser\w{0,2}|mon|ma|notre|mi|nuestr[oa])"
    r" (?!hero|held|héro|idol|ídol|favo|fave|lieblings|crush|man\b|boy\b|girl\b)"
)
# The writer says whose this person is, or that they are not the famous one.
SAID_TO_BE_PRIVATE = re.compile(
    rf"\b{_OWN}[^\W\d_]{{2,20}}(?:-in-law)?,? _|_(?:,| \(| is) ?{_OWN}"
    r"|\bnot (?:the|that) (?:famous|real|one\b)|\bno relation|\bsame name as"
    rf"|\b(?:they|s?he)(?:'re|'s| are| is) (?:all |both )?(?:in )?{_OWN}"
    r"|\b(?:guy|bloke|girl|boy|someone|somebody)\b[^.?!]{0,24} (?:called|named) _"
    r"|\bniet de (?:bekende|echte)|\bgeen familie|동명이인"
)
# "Movie: Forrest Gump" names a work, although it is a field.
FIELD_OF_A_WORK = re.compile(
    r"(?:\A|\n)(?:book|novel|movie|film|song|album|tv show)(?: title| name)?: \"?\Z"
    r"|\b(?:following|given) (?:book|novel|movie|film|song|album|play)[.:]\s\"?\Z"
)


_compiled = cache(re.compile)  # for the long patterns that few texts need


def is_of_daily_life(sentence: str) -> bool:
    """`sentence` has `_` for the name."""
    return has_a_word_of_daily_life(sentence) or is_in_the_writers_life(sentence)


def has_a_word_of_daily_life(sentence: str) -> bool:
    return bool(OF_DAILY_LIFE.found_in(POLITE.sub("", sentence)))


def is_in_the_writers_life(sentence: str) -> bool:
    return _compiled(_IN_THE_WRITERS_LIFE).search(sentence) is not None


class Wording(NamedTuple):
    """How one language, or English, Dutch and Korean together, says these things."""

    of_the_world: Words
    of_a_life: Words
    of_business: Words
    of_dealings: Words
    polite: re.Pattern[str]
    asks: re.Pattern[str]
    private: re.Pattern[str] | None = None


@cache
def wording_of(code: str | None) -> Wording:
    """`code` is as `language_of` gives it."""
    if code is None:
        words = OF_THE_WORLD, OF_A_LIFE, OF_BUSINESS, OF_DEALINGS
        return Wording(*words, POLITE, ASKS)
    language = LANGUAGES[code]
    figures = language.figures

    def words_in(listed: str) -> Words:
        return Words(listed, "") if language.is_spaced else Words("", listed)

    return Wording(
        words_in(figures.of_the_world),
        words_in(figures.of_a_life),
        words_in(figures.of_business),
        words_in(figures.of_dealings),
        re.compile(figures.polite),
        re.compile(figures.asks),
        re.compile(figures.private),
    )
