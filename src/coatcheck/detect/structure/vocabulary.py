"""The names of fields in English, Dutch and Korean, by what they promise.

`phrases_in` reads the phrases, and `detect.languages` adds those of other languages.
A name is known by the phrase that it ends with.
"""

from collections.abc import Iterable

from coatcheck.detect.languages import LANGUAGES
from coatcheck.detect.languages.language import ByLabel, phrases_in, spellings

# What a name may promise besides a label.
NAME_OF_SOMETHING = "name?"  # a person's, if the record is about a person
NAME_OF_A_THING = "thing"
USER_ID = "user id"  # a user name, unless it is a serial number
GOODS = "goods"  # a field that only goods have
IMPERSONAL = "impersonal"
VALUE = "value"  # the field beside it says of what

PEOPLE = (
    "customer|client|user|contact|person|patient|passenger|guest|member|employee"
    "|author|owner|recipient|sender|holder|cardholder|driver|tenant|applicant"
    "|beneficiary|payee|payer|buyer|student|parent|spouse|assignee|requester|reporter"
    "|subscriber|attendee|traveler|traveller|candidate|policyholder|insured|cust"
    "|klant|contactpersoon|ontvanger|afzender|medewerker|eigenaar|huurder|reiziger"
    "|kunde|cliente|paciente"
)
_NUMBER = "number|numbers|no|nr|num|nbr"
_DUTCH_NUMBER = "nummer|nr"
_SERVICES = "db|database|mysql|pg|postgres|redis|mongo|smtp|mail|ftp|admin|root|user"

_ENDINGS = {
    "PERSON": f"""
        first|last|given|family|middle|maiden|full|sur|fore|nick|legal|real|billing
          |shipping|birth|preferred|{PEOPLE} name|names|nm,
        fname, lname, name on |the|your card|account, card|account|policy holder,
        next of kin, emergency contact,
        voor|achter|roep|meisjes|klant|volledige|familie|geboorte naam, voornamen,
        naam klant|patiënt|medewerker|ontvanger, voorletters, tussenvoegsel,
        rekeninghouder, kaarthouder, tenaamstelling, contactpersoon,
        성명, 성함, 예금주|수취인|수령인 |명, 받는|받으실|보내는 분,
        고객|환자|회원|담당자|신청자|주문자|대표자|구매자|예약자|직원|보호자 명|이름""",
    NAME_OF_A_THING: """
        product|item|artikel|model name|naam, 상품|제품|모델|품목 명""",
    GOODS: """
        sku, ean, stock, qty, quantity, unit price, aantal, voorraad,
        수량, 재고, 단가""",
    "PHONE": f"""
        phone|phones|telephone|mobile|cell|cellphone|fax|tel|whatsapp |{_NUMBER},
        contact|callback {_NUMBER}, msisdn,
        telefoon|tel|mobiel|mobiele|gsm|06 |nummer,
        telefoon|gsm nr, 전화|휴대폰|핸드폰|휴대전화 |번호, 연락처""",
    "ADDRESS": """
        address|addresses|addr |line, street |name|number, house number|no,
        zip |code, post|postal code, straat |naam, huis nummer|nr,
        |woon|factuur|aflever|bezorg|post|huis adres,
        |상세|도로명|배송|집 주소, 도로명, 배송지, 거주지, 우편 번호""",
    "BIRTH_DATE": """
        dob, d o b, birth |date|day|dt|year, bday, bdate, born |on, date of birth,
        geboorte|geb datum|dat|jaar, geboren |op, verjaardag,
        생년 |월일, 생일, 출생 일|일자""",
    "NATIONAL_ID": f"""
        ssn|bsn|rrn|nino|itin|passport |{_NUMBER}, social|soc security|sec |{_NUMBER},
        national|tax id |{_NUMBER}, national insurance |{_NUMBER},
        nhs|identity|tax {_NUMBER}, id card {_NUMBER}, resident registration {_NUMBER},
        driver|drivers|driving |s licence|license |{_NUMBER},
        burgerservice|sofi|bsn {_DUTCH_NUMBER}, paspoort|rijbewijs |{_DUTCH_NUMBER},
        주민|주민등록|외국인등록|여권|면허|면허증|사업자|사업자등록 번호""",
    "BANK": f"""
        iban |{_NUMBER}|nummer, bank account|acct |{_NUMBER},
        account|acct|acc|routing|bank {_NUMBER}, sort code,
        rekening {_DUTCH_NUMBER}, bankrekening, 계좌 |번호""",
    "CARD": f"""
        card|cc {_NUMBER}, credit|debit card, cvv|cvc|cvv2|cvc2 |code, security code,
        kaart|creditcard|pas {_DUTCH_NUMBER}, beveiligingscode, 카드 번호, 보안 코드""",
    "SECRET": f"""
        password|passwd|passphrase|passcode|pwd|pw |hash, secret, {_SERVICES} pass,
        api|secret|private|access key, access|refresh|auth|api token,
        pin |code|{_NUMBER}, otp, verification|2fa code, one time code,
        redis auth, security answer, wachtwoord, toegangscode, verificatiecode,
        비밀|인증|핀 번호, 비번, 패스워드, 암호""",
    "USERNAME": """
        user|screen|login name, login |id, gebruikersnaam, inlognaam,
        아이디, 닉네임, 사용자 이름|명""",
    USER_ID: "user id",
    "ONLINE_ID": """
        device|advertising|cookie|visitor|session id, idfa, idfv, gaid, udid, imei""",
    "CUSTOMER_ID": f"""
        customer|cust|member|membership|patient|loyalty|subscriber id|{_NUMBER},
        client|policy|insurance {_NUMBER}, medical record |{_NUMBER}, mrn,
        klant|klanten|lid|lidmaatschaps|polis|patiënt|patient|relatie|debiteuren
          {_DUTCH_NUMBER},
        고객|회원|환자|증권|차트|가입자 번호""",
    "GPS": "lat, latitude, lon, lng, longitude, 위도, 경도",
    "VEHICLE": f"""
        licence|license|number plate, plate {_NUMBER}, vin, kenteken, 차량 번호""",
    "HEALTH": """
        diagnosis, diagnoses, diagnose, medication, medications, allergy, allergies,
        allergie, allergieën, medical|health condition|conditions|history,
        medicatie, aandoening, 진단 |명, 병명, 질환, 복용약, 처방약, 알레르기""",
    "BELIEF": """
        religion, faith, political party|affiliation|view|views, religie, geloof,
        geloofsovertuiging, politieke voorkeur, 종교, 지지 정당""",
    "SEXUAL_ORIENTATION": """
        sexual orientation, sexuality, geaardheid, seksuele voorkeur|oriëntatie,
        성적 지향|취향""",
    "ETHNIC_ORIGIN": """
        ethnicity, ethnic|racial origin|group|background, etniciteit, afkomst,
        인종, 민족""",
    "CONVICTION": """
        conviction, convictions, criminal record|history, strafblad, veroordeling,
        veroordelingen, 전과 |기록, 범죄 경력|기록""",
    "EMAIL": "email|emails |address|adres, mail address|adres, 이메일 |주소, 메일 주소",
    IMPERSONAL: f"""
        id, date, datum, status, state, amount, total, price, currency, balance, city,
        country, type, category, channel, plan, created|updated|ordered |at|on,
        order|ticket|invoice|tracking|booking|case|serial|reference |{_NUMBER}|code,
        ip|mac|remote|server|web|memory|wallet|contract|base|bind|listen address|addr,
        last login, bestel|order|factuur|ticket {_DUTCH_NUMBER}, bestelling, bedrag,
        totaal, prijs, plaats, woonplaats, land, besteldatum,
        주문|송장|접수|예약 번호|일|일자|일시, 금액, 가격, 상태, 날짜, 합계, ip 주소""",
}
# These count only as the whole name.
_WHOLE_NAMES = {
    NAME_OF_SOMETHING: "|display name, naam, 이름",
    "PERSON": "성",
    NAME_OF_A_THING: "product, 상품, 제품, 품목",
    "ADDRESS": "line 1|2",
    IMPERSONAL: "field, key, attribute, property, question, veld, 항목, 필드",
    VALUE: "|old|new|field value, answer, waarde, antwoord, 값",
}
# In a sentence, these are more often ordinary words.
VAGUE_NAMES = frozenset("id type state case date datum secret".split())
# Words after a name that leave its meaning alone, as in `phone (work)`.
QUALIFIERS = frozenset(
    """home work office private primary secondary alt old new optional required masked
    raw plain encrypted last four digits last4 value thuis werk privé privat dienstlich
    geschäftlich personnel professionnel principal personal trabajo""".split()
)
# And those that say whose it is, as in `phone of the customer`.
WHOSE = frozenset(
    """customer client patient employee applicant passenger guest tenant spouse partner
    child recipient klant cliënt patiënt medewerker aanvrager huurder ontvanger
    kind kunde kunden patienten mitarbeiters mieters empfängers salarié locataire
    cliente paciente empleado inquilino""".split()
)
LINKS_TO_WHOSE = frozenset("of the van de het des der du del la".split())


def phrases_by_kind(listed: ByLabel, translated: Iterable[ByLabel]) -> dict[str, str]:
    """Each phrase has its words run together, so that any spacing finds it.

    Where a translation is a listed phrase too, it means what that one does.
    """
    kinds = {}
    for each in (*translated, listed):
        for kind, phrases in each.items():
            for words in phrases_in(phrases):
                kinds.update(dict.fromkeys(spellings("".join(words)), kind))
    return kinds


ENDINGS = phrases_by_kind(_ENDINGS, (each.fields for each in LANGUAGES.values()))
WHOLE_NAMES = phrases_by_kind(
    _WHOLE_NAMES, (each.whole_names for each in LANGUAGES.values())
)
