"""National numbers of other countries, by their own words and python-stdnum's check."""

from coatcheck.detect.rules.recognizer import Recognizer, stdnum_check, words
from coatcheck.detect.rules.recognizers.common import NOT_PERSONAL


def _digits(count: int) -> str:
    return rf"\d(?:[ .\-/+]?\d){{{count - 1}}}"


def _number(
    name: str, module: str, pattern: str, context: str, example: str
) -> Recognizer:
    named = words(context)
    return Recognizer(
        name,
        "NATIONAL_ID",
        f"(?i){pattern}",
        named,
        stdnum_check(module),
        examples=[f"{named[0]}: ‹{example}›"],
    )


RECOGNIZERS = (
    _number("Argentine CUIT", "ar.cuit", _digits(11), "cuit, cuil", "20-05536168-2"),
    _number(
        "Australian tax file number",
        "au.tfn",
        rf"{_digits(9)}|{_digits(8)}",
        "tfn, tax file",
        "123 456 782",
    ),
    _number(
        "Austrian social insurance number",
        "at.vnr",
        _digits(10),
        "svnr, sv nummer, sozialversicherung*",
        "1237 010180",
    ),
    _number(
        "Belgian national number",
        "be.nn",
        _digits(11),
        "rijksregister*, insz, niss, registre national, national number",
        "85.07.30-033.28",
    ),
    _number("Brazilian CPF", "br.cpf", _digits(11), "cpf", "390.533.447-05"),
    _number("Bulgarian EGN", "bg.egn", _digits(10), "egn, егн", "8032056031"),
    _number(
        "Canadian social insurance number",
        "ca.sin",
        _digits(9),
        "sin, social insurance, assurance sociale",
        "123-456-782",
    ),
    _number(
        "Chilean RUT",
        "cl.rut",
        r"\d{1,2}\.?\d{3}\.?\d{3}-?[\dK]",
        "rut",
        "76.086.428-5",
    ),
    _number(
        "Chinese resident identity number",
        "cn.ric",
        r"\d{17}[\dX]",
        "身份证, resident id*, id card, chinese id",
        "360426199101010071",
    ),
    _number("Croatian OIB", "hr.oib", _digits(11), "oib", "33392005961"),
    _number(
        "Czech or Slovak birth number",
        "cz.rc",
        r"\d{6}/?\d{3,4}",
        "rodné číslo, rodne cislo, birth number",
        "710319/2745",
    ),
    _number(
        "Danish CPR number", "dk.cpr", _digits(10), "cpr, personnummer", "211062-5629"
    ),
    _number(
        "Estonian personal code",
        "ee.ik",
        _digits(11),
        "isikukood, personal code",
        "36805280109",
    ),
    _number(
        "Finnish personal identity code",
        "fi.hetu",
        r"\d{6}[\-+A-FU-Y]\d{3}[\dA-Y]",
        "hetu, henkilötunnus, identity code",
        "131052-308T",
    ),
    _number(
        "French social security number",
        "fr.nir",
        rf"{_digits(15)}|\d{{5}}2[AB]\d{{8}}",
        "nir, insee, sécurité sociale, securite sociale, sécu, social security",
        "2 95 10 99 126 111 93",
    ),
    _number(
        "German tax id",
        "de.idnr",
        _digits(11),
        "steuer id, steueridentifikation*, identifikationsnummer, idnr, tax id",
        "36 574 261 809",
    ),
    _number("Greek AMKA", "gr.amka", _digits(11), "amka, ΑΜΚΑ", "01013099997"),
    _number(
        "Indian Aadhaar",
        "in_.aadhaar",
        _digits(12),
        "aadhaar, aadhar, uidai",
        "2341 2341 2346",
    ),
    _number(
        "Indian PAN",
        "in_.pan",
        r"[A-Z]{5}\d{4}[A-Z]",
        "pan, permanent account",
        "ACUPA7085R",
    ),
    _number("Indonesian NIK", "id.nik", _digits(16), "nik, ktp", "3171011708450001"),
    _number("Irish PPS number", "ie.pps", r"\d{7}[A-W][A-Z]?", "pps, ppsn", "6433435F"),
    _number(
        "Israeli identity number",
        "il.idnr",
        rf"{_digits(9)}|{_digits(8)}",
        "teudat zehut, israeli id, תעודת זהות",
        "3933742-3",
    ),
    _number(
        "Italian fiscal code",
        "it.codicefiscale",
        r"[A-Z]{6}[\dL-V]{2}[A-Z][\dL-V]{2}[A-Z][\dL-V]{3}[A-Z]",
        "codice fiscale, cf, fiscal code, tax code",
        "RCCMNL83S18D969H",
    ),
    _number(
        "Japanese individual number",
        "jp.in_",
        _digits(12),
        "マイナンバー, 個人番号, individual number",
        "6214 9832 0257",
    ),
    _number(
        "Mexican CURP",
        "mx.curp",
        r"[A-Z]{4}\d{6}[A-Z]{6}[\dA-Z]\d",
        "curp",
        "BOXW310820HNERXN09",
    ),
    _number(
        "New Zealand IRD number",
        "nz.ird",
        rf"{_digits(9)}|{_digits(8)}",
        "ird",
        "49-098-576",
    ),
    _number(
        "Norwegian birth number",
        "no.fodselsnummer",
        _digits(11),
        "fødselsnummer, fodselsnummer, fnr, personnummer",
        "151086 95088",
    ),
    _number("Polish PESEL", "pl.pesel", _digits(11), "pesel", "44051401359"),
    _number("Portuguese NIF", "pt.nif", _digits(9), "nif, contribuinte", "501 964 843"),
    _number(
        "Romanian CNP",
        "ro.cnp",
        _digits(13),
        "cnp, cod numeric personal",
        "1630615123457",
    ),
    _number(
        "South African identity number",
        "za.idnr",
        _digits(13),
        "sa id, south african id, id number, identity number",
        "750330 5044089",
    ),
    _number(
        "Spanish DNI", "es.dni", rf"{_digits(8)}[ \-]?[A-Z]", "dni, nif", "54362315-K"
    ),
    _number(
        "Spanish NIE",
        "es.nie",
        r"[XYZ][ \-]?\d{7}[ \-]?[A-Z]",
        "nie, nif",
        "X-2482300W",
    ),
    _number(
        "Swedish personal number",
        "se.personnummer",
        rf"{_digits(12)}|{_digits(10)}",
        "personnummer, personal number",
        "880320-0016",
    ),
    _number(
        "Swiss AHV number",
        "ch.ssn",
        _digits(13),
        "ahv, avs, social security",
        "756.9217.0769.85",
    ),
    _number(
        "Thai personal number",
        "th.pin",
        _digits(13),
        "thai id, national id, บัตรประชาชน",
        "3-1006-00445-63-5",
    ),
    _number(
        "Turkish identity number",
        "tr.tckimlik",
        _digits(11),
        "kimlik, tckn, tc no",
        "17291716060",
    ),
    _number("UK NHS number", "gb.nhs", _digits(10), "nhs", "943 476 5870"),
    Recognizer(
        "UK national insurance number",
        "NATIONAL_ID",
        r"(?i)[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]",
        context=words("national insurance, nino, ni"),
        unless=NOT_PERSONAL,
        examples=["NI number ‹QQ 12 34 56 C›"],
    ),
)
