"""German."""

from coatcheck.detect.languages.language import (
    Figures,
    Language,
    Names,
    Questions,
    Terms,
)

_NUMBER = "nummer|nr"

LANGUAGE = Language(
    code="de",
    common="""ich mein meine meinen meiner meinem ist sind und nicht für mit von auf das
        ein eine einen sie ihr ihre ihren wir uns unser unsere bitte danke wer wann wo
        warum welche welcher welches wurde hatte habe haben sich auch noch über zum zur
        vom beim bei nach aus ihnen dich mir lautet kannst können viele hat""",
    signs="""ß ä ü strasse str._ platz_ gasse_ allee_ geburt _herr_ _herrn_ _frau_
        _liebe_ _lieber_ gruss _mfg kunden konto karten passwort kennwort
        ausweis reisepass steuer versicher handy_0 handyn telefon rufnummer kennzeichen
        benutzer mitglied postfach _plz geheimzahl""",
    fields={
        "PERSON": """
            vor|nach|familien|geburts|mädchen|kunden|patienten|zu name|namen,
            vollständiger|voller|vollständigen name|namen, konto|karten inhaber,
            ansprechpartner, ansprechpartnerin""",
        "PHONE": f"""
            telefon|mobil|festnetz|telefax |{_NUMBER}, handy|ruf|rückruf {_NUMBER},
            mobiltelefon, mobilfunknummer""",
        "ADDRESS": f"""
            |wohn|liefer|rechnungs|versand|post|privat adresse|anschrift, straße,
            haus {_NUMBER}, plz, postleitzahl""",
        "BIRTH_DATE": "geburts datum|tag|jahr, geboren am",
        "NATIONAL_ID": f"""
            ausweis|personalausweis|reisepass|pass|führerschein|steuer {_NUMBER},
            sozialversicherungs|rentenversicherungs|sv|ahv {_NUMBER}, steuer id,
            steueridentifikationsnummer, personalausweis, reisepass, führerschein""",
        "BANK": f"konto {_NUMBER}, bankverbindung, bankkonto, bankleitzahl, blz",
        "CARD": f"""
            karten|kreditkarten|prüf|kartenprüf {_NUMBER}, kreditkarte, prüfziffer,
            sicherheitscode""",
        "SECRET": """
            passwort, kennwort, geheimzahl, geheimnummer,
            zugangs|bestätigungs|einmal code""",
        "USERNAME": "benutzer|nutzer|anmelde name|namen, benutzerkennung",
        "ONLINE_ID": "geräte|werbe|sitzungs id|kennung",
        "CUSTOMER_ID": f"""
            kunden|mitglieds|patienten|versicherten|versicherungs|policen {_NUMBER},
            versicherungsschein|krankenversicherten {_NUMBER}, kunden id""",
        "GPS": "breitengrad, längengrad",
        "VEHICLE": "|kfz|auto kennzeichen, nummernschild, fahrgestellnummer",
        "HEALTH": """
            diagnosen, krankheit, erkrankung, |vor erkrankungen, medikament,
            medikamente, medikation, allergien, befund""",
        "BELIEF": """
            konfession, religionszugehörigkeit, glaubensbekenntnis,
            parteizugehörigkeit, gewerkschaft, politische einstellung""",
        "SEXUAL_ORIENTATION": "sexuelle orientierung|identität",
        "ETHNIC_ORIGIN": "ethnie, ethnische herkunft|zugehörigkeit, abstammung",
        "CONVICTION": "vorstrafe, vorstrafen, verurteilung, verurteilungen",
        "EMAIL": "|e mail adresse",
        "thing": "produkt|artikel|datei|firmen name, bezeichnung",
        "goods": "menge, stückzahl, einzelpreis, lagerbestand",
        "impersonal": f"""
            bestell|auftrags|rechnungs|sendungs|artikel|vorgangs {_NUMBER}|datum,
            betrag, preis, summe, stadt, wohnort, ip|mac|web adresse""",
    },
    whole_names={"PHONE": "handy", "impersonal": "ort, feld", "value": "wert"},
    announcements={
        "PHONE": """
            handy, anrufen, anruf, rufen sie, ruf mich, rückruf, zurückrufen,
            erreichbar, erreichen, erreichst, meine |neue nummer, unter der nummer,
            durchwahl""",
        "BIRTH_DATE": "geboren, jahrgang",
        "CARD": "karte endet auf|mit, karte mit |der|den endung|endziffern",
        "BANK": "konto",
    },
    verbs="ist|lautet|war|wäre|heißt",
    links=r"nummer|nr|die|der|folgende|jetzt|nun|übrigens|endet (?:auf|mit)"
    r"|(?:für|von|vom|bei|zu|zum|meine[rs]|de[rs])(?: \pL+){1,3}",
    states="""falsch richtig korrekt ungültig gültig abgelaufen gesperrt weg sicher
        unsicher kurz lang schwach leer vergessen geändert unbekannt bekannt vergeben
        erforderlich gleich neu alt verloren geheim anders nötig blockiert""",
    references=f"""
        bestell|auftrags|rechnungs|sendungs|artikel|vorgangs|serien {_NUMBER},
        bestellung, auftrag, rechnung, sendung, aktenzeichen""",
    questions=Questions(
        requests="""bitte lautet lauten nennen geben teilen brauche brauchen benötige
            benötigen bestätigen welche welcher welches wann wo könnten können""",
        warnings="niemals niemandem",
        spoken={
            "PERSON": """
                ihr|ihren|dein|deinen|welchen namen, wie heißen|heißt, mit wem""",
            "BIRTH_DATE": "sie|du geboren",
            "ADDRESS": "wo wohnen|wohnst, wohin sollen|dürfen",
            "PHONE": "erreichen, erreichbar, ihre|deine nummer",
            "CARD": "ihrer|deiner karte",
        },
        talk="""nein nicht kein keine danke bitte warum wieso ich mein meine weiß
            gerne gern klar später abbrechen leider natürlich genau""",
    ),
    terms=Terms(
        listed={
            "HEALTH": """
                diabetes, diabetiker, diabetikerin, zuckerkrank, asthma, krebs,
                brustkrebs, lungenkrebs, darmkrebs, hautkrebs, prostatakrebs, leukämie,
                tumor, hiv, aids, hepatitis, epilepsie, migräne, multiple sklerose,
                parkinson, alzheimer, demenz, autismus, adhs, depression, depressionen,
                depressiv, angststörung, panikattacken, schizophrenie, bipolare störung,
                burnout, magersucht, essstörung, alkoholiker, alkoholabhängig,
                bluthochdruck, herzinfarkt, herzinsuffizienz, schlaganfall, dialyse,
                niereninsuffizienz, morbus crohn, zöliakie, rheuma, arthrose,
                neurodermitis, bandscheibenvorfall, lungenentzündung, schwanger,
                schwangerschaft, fehlgeburt, schwerbehindert, chemotherapie, insulin,
                metformin, antidepressiva, sertralin, erdnussallergie, nussallergie""",
            "BELIEF": """
                katholisch, katholik, katholikin, evangelisch, protestant, muslim,
                muslima, muslimin, moslem, muslimisch, jude, jüdin, jüdisch, buddhist,
                buddhistin, hindu, atheist, atheistin, konfessionslos, christin,
                zeuge|zeugin|zeugen jehovas, cdu, csu, spd, afd, fdp, die|den grünen,
                gewerkschaftsmitglied, ig metall""",
            "SEXUAL_ORIENTATION": """
                schwul, lesbisch, homosexuell, bisexuell, heterosexuell, asexuell,
                queer, transgender, trans, nichtbinär, nicht-binär""",
            "ETHNIC_ORIGIN": """
                türke, türkin, türkischer, kurde, kurdin, kurdischer, araber, araberin,
                arabischer, roma, sinti, schwarz, afrikanischer, asiatischer, syrer,
                syrerin, syrischer, polnischer, russischer, russlanddeutscher""",
            "CONVICTION": """
                vorbestraft, vorstrafe, vorstrafen, verurteilt, im gefängnis, in haft,
                inhaftiert, verhaftet, festgenommen, auf bewährung, haftstrafe""",
        },
        person=r"\b(?:ich|mein\w{0,2}|er|sie (?:hat|ist|war|nimmt|leidet)|bei mir"
        r"|wir|unsere?|patient(?:in)?|kund(?:e|in)|herrn?|frau|mitarbeiter(?:in)?)\b",
        trait=r"\b(?:bin|als|wir sind|(?:er|sie|sohn|tochter|mann|frau|bruder|mutter"
        r"|vater|schwester|freund(?:in)?|kund(?:e|in)|patient(?:in)?) (?:ist|war))"
        r"(?: (?:ich|auch|selbst|offen|eine?)){0,2} _"
        r"(?: ?(?:[,.!]|$)| (?:und|aber|herkunft|abstammung|geoutet))",
    ),
    names=Names(
        titles="""
            herr|herrn|frau |dr.|prof., hr., fr., familie, z. hd., z.hd.""",
        introductions="mein name|vorname|nachname ist|lautet, ich heiße",
        greetings="""
            hallo, liebe, lieber, servus, moin, guten tag|morgen|abend, ich bin,
            hier ist|spricht""",
        closings="""
            mit freundlichen|besten grüßen, mit freundlichem gruß, gruß, mfg, lg, vg,
            viele|liebe|beste|freundliche|herzliche|schöne grüße, hochachtungsvoll""",
        others="""der die das und ich sie ihr ihre dein deine euer wir nicht falsch
            leider doktor professor kollege kollegin kunde kundin team service support
            kundenservice gmbh ag damen herren zusammen leute alle grüße dank herr frau
            bürgermeister präsident minister ministerin holle richter lehrer arzt
            student mitglied mieter neu auf in im bei von aus noch schon auch""",
    ),
    figures=Figures(
        of_the_world="""geschichte jahrhundert kaiser kaiserin könig königin papst reich
            krieg weltkrieg schlacht revolution reformation ermordet regierte eroberte
            kanzler kanzlerin bundeskanzler bundeskanzlerin präsident politiker
            politikerin gewählt nobelpreis philosoph philosophie physiker physik
            mathematiker wissenschaftler erfinder erfand erfunden erfindung entdeckte
            entdeckt theorie relativitätstheorie bibel mythologie roman romane dichter
            gedicht gedichte drama dramen märchen schriftsteller literatur figur film
            filme filmen schauspieler schauspielerin oscar album alben lied lieder song
            sänger sängerin komponist komponierte komponiert sinfonie sinfonien
            symphonie oper opern maler malte gemalt gemälde künstler berühmt berühmte
            berühmteste berühmtesten olympischen weltmeister weltmeisterschaft wm
            bundesliga wimbledon formel biografie armee dynastie thron kreuzzug
            regierung diktator widerstand hingerichtet exil regisseur rapper chemiker
            astronom entdecker mythos göttin bildhauer novelle ballade""",
        of_a_life="""geboren gestorben starb tod begraben alt groß verheiratet lebte
            leben kindheit karriere schrieb geschrieben buch bücher werk werke spielte
            spielt gespielt rolle gewann gewonnen tore titel verein saison serie musik
            handlung stil einfluss bedeutung bekannt bekannteste bekanntesten wichtig
            wichtigsten erste welt deutschland europa partei politik kunst fußball
            gründete gegründet zitat rede lehre besiegte baute entwarf veröffentlichte
            preis nationalität vermögen rekord medaille""",
        of_business="""kunde kunden kundin mieter mieterin vermieter patient patientin
            mitarbeiter mitarbeiterin kollege kollegin bewerber bewerberin nachbar
            nachbarin schüler schülerin mandant rechnung erstattung zahlung gehalt
            beschwerde termin buchung reservierung paket bestellung lieferung abo konto
            passwort grüße grüßen gruß namensvetter""",
        of_dealings="""ich mich mir mein meine meinen meinem meiner wir uns unser unsere
            unserem unseren unserer du dein deine ihnen danke hallo bestellt bezahlt
            überwiesen miete vertrag adresse telefonnummer nummer anrufen angerufen ruf
            nachricht schick schicke geschickt besprechung gekündigt storniert
            angemeldet antrag abteilung büro chef chefin freund freundin hund klasse
            schule kommt krank urlaub geburtstag wohnt arbeitet zimmer heute morgen
            gestern montag dienstag mittwoch donnerstag freitag samstag sonntag
            ausgeliehen gekauft angesehen heruntergeladen note klausur prüfung
            buchhaltung vertrieb geburtsdatum glückwunsch""",
        polite=r"\b(?:(?:kannst du|können sie|weißt du)(?: mir)?|bitte"
        r"|(?:erzähle?|erkläre?|sage?|nenne?|gib|zeige?) mir|ich möchte wissen)\b",
        asks=r"^\W{0,4}(?:(?:in|an|für|mit|von|bei|aus|und) )?(?:wer|wen|wem|was"
        r"|welche\w?|wofür|wodurch|worum|wie (?:viele?|alt|groß|lange|oft)|erkläre?"
        r"|beschreibe?|vergleiche?|fasse?|nenne?)\b"
        r"|\b(?:wann|wo|warum|wie|woran) (?:wurde|war|ist|hat|starb|schrieb|\w{2,12}te)"
        r"\b|\büber _|\berklären\b",
        private=r"\b(?:herrn?|frau|liebe[r]?|hallo|ich bin|hier ist|heiße|name ist) _",
    ),
)
