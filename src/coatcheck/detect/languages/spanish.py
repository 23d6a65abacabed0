"""Spanish."""

from coatcheck.detect.languages.language import (
    Figures,
    Language,
    Names,
    Questions,
    Terms,
)

_NUMBER = "número|no|n|núm|nro"

LANGUAGE = Language(
    code="es",
    common="""es el los las del una mi mis su sus tengo tiene estoy está fue y por para
        con que qué quién quien cuál cuándo dónde cómo cuánto cuántos cuántas usted
        gracias hola nuestro nuestra sobre pero muy también se háblame
        cuéntame explícame""",
    signs="""¿ ¡ ñ _soy_ _vivo_ me_llamo _calle_ _c/ _avenida_ _avda _paseo_ _plaza_de
        _carrera_ nacimiento _nací _nacid número numero_d teléfono telefono móvil
        celular contrasena _clave_ usuario _sr._ _sra _srta _senor _estimad _querid
        _hola saludo atentamente _abrazo _dni _nie_ _nif pasaporte matrícula cédula
        tarjeta _cuenta código_ _buenos_d _buenas_ llám gracias""",
    fields={
        "PERSON": """
            apellido, apellidos, apellido paterno|materno, nombre completo,
            nombre de pila, titular, destinatario""",
        "PHONE": f"teléfono |fijo, móvil, celular, tfno, tlf, {_NUMBER} de contacto",
        "ADDRESS": """
            dirección |postal, dirección de envío|entrega|facturación, domicilio,
            calle, código postal""",
        "BIRTH_DATE": "fecha|año |de nacimiento, fecha nac, cumpleaños",
        "NATIONAL_ID": f"""
            dni, nif, curp, nss, cédula, pasaporte, seguridad|seguro social,
            documento|cédula de identidad, {_NUMBER} de identificación|documento,
            carné|carnet|permiso|licencia de conducir""",
        "BANK": f"{_NUMBER} |de cuenta, cuenta bancaria|corriente, clabe, cbu",
        "CARD": f"""
            {_NUMBER} |de tarjeta, tarjeta de crédito|débito, código de seguridad""",
        "SECRET": "contraseña, clave de acceso, clave secreta, código de verificación",
        "USERNAME": "nombre |de usuario",
        "ONLINE_ID": "id|identificador de|del dispositivo|publicidad|sesión",
        "CUSTOMER_ID": f"""
            {_NUMBER}|código|id |de cliente|socio|póliza|paciente|afiliado|abonado,
            historia clínica""",
        "GPS": "latitud",
        "VEHICLE": "matrícula",
        "HEALTH": """
            diagnóstico, enfermedad, enfermedades, medicación, medicamento,
            medicamentos, alergia, alergias, estado de salud""",
        "BELIEF": """
            religión, creencias, partido político, afiliación política|sindical,
            ideología, sindicato""",
        "SEXUAL_ORIENTATION": "orientación sexual",
        "ETHNIC_ORIGIN": "etnia, origen étnico|racial",
        "CONVICTION": "antecedentes penales, condena, condenas",
        "EMAIL": "correo |electrónico, dirección de correo |electrónico",
        "thing": "nombre de|del producto|archivo|artículo",
        "goods": "cantidad, precio unitario, existencias",
        "impersonal": f"""
            {_NUMBER}|fecha de|del pedido|factura|seguimiento|envío, pedido, fecha,
            importe, precio, ciudad, país, estado, dirección ip|mac|web""",
    },
    whole_names={
        "name?": "nombre, nombres",
        "NATIONAL_ID": "nie",
        "USERNAME": "usuario",
        "impersonal": "campo",
        "value": "valor",
    },
    announcements={
        "PHONE": """
            llamar, llamarme, llámame, llámeme, llamen, llame, llama al, contactar,
            contactarme, localizarme, mi |nuevo número""",
        "BIRTH_DATE": "nací, nació, nacido, nacida",
        "CARD": "tarjeta |que termina|terminada|acaba|acabada en",
        "BANK": "mi cuenta",
        "CUSTOMER_ID": "socio|socia|cliente|póliza número",
        "NATIONAL_ID": "nie, rfc es",
        "SECRET": "mi clave",
        "USERNAME": "mi usuario",
    },
    verbs="es|era|sería",
    links=r"número|n°|no|el|la|siguiente|ahora|actual|termina(?:da)? en"
    r"|(?:de|del|para|en)(?: \pL+){1,3}",
    states="""incorrecta incorrecto correcta correcto inválida inválido válida válido
        errónea débil corta larga segura obligatoria obligatorio nueva nuevo antigua
        diferente distinta igual secreta necesaria desconocido temporal""",
    references="""
        pedido, factura, envío, seguimiento, referencia, expediente, número de serie""",
    questions=Questions(
        requests="""puede podría puedes podrías cuál cuáles indique indíqueme dígame
            dime facilite facilitarme proporcione confirme necesito necesitamos
            favor""",
        warnings="nunca jamás",
        spoken={
            "PERSON": "su|tu|qué nombre, se llama, te llamas, con quién",
            "BIRTH_DATE": "cuándo nació|naciste",
            "ADDRESS": "dónde vive|vives",
            "PHONE": "llamarle, llamarte, contactarle",
            "CARD": "su|tu tarjeta",
        },
        talk="""sí gracias favor qué mi sé hola cancelar claro vale perdón espere
            recuerdo tengo""",
    ),
    terms=Terms(
        listed={
            "HEALTH": """
                diabetes, diabético, diabética, asma, asmático, asmática, cáncer,
                cáncer de mama|pulmón|próstata|colon, leucemia, tumor, vih, sida,
                hepatitis, epilepsia, migraña, migrañas, esclerosis múltiple, párkinson,
                alzhéimer, demencia, autismo, autista, tdah, depresión, ansiedad,
                esquizofrenia, bipolar, anorexia, bulimia, alcohólico, alcohólica,
                hipertensión, infarto, ictus, diálisis, insuficiencia cardíaca|renal,
                enfermedad de crohn, celíaco, celíaca, artritis, artrosis, fibromialgia,
                hernia discal, neumonía, embarazada, embarazo, aborto, quimioterapia,
                insulina, metformina, antidepresivos, sertralina""",
            "BELIEF": """
                católico, católica, cristiano, cristiana, evangélico, evangélica,
                protestante, musulmán, musulmana, judío, judía, budista, hindú, ateo,
                atea, testigo|testigos de jehová, socialista, comunista, psoe, ugt,
                partido popular, voto a vox|podemos""",
            "SEXUAL_ORIENTATION": """
                gay, lesbiana, homosexual, bisexual, heterosexual, asexual, trans,
                transgénero, transexual, no binario|binaria, queer""",
            "ETHNIC_ORIGIN": """
                gitano, gitana, árabe, negro, negra, indígena, mestizo, mestiza, latino,
                latina, afrodescendiente, africano, africana, asiático, asiática,
                marroquí, mapuche, quechua, maya, kurdo, kurda, chino, china""",
            "CONVICTION": """
                condenado, condenada, antecedentes penales, en la cárcel, en prisión,
                de cárcel|prisión, encarcelado, encarcelada, libertad condicional,
                fui|fue detenido|detenida""",
        },
        person=r"\b(?:yo|soy|tengo|estoy|fui|estuve|tuve|padezco|sufro|tomo|voto|mis?"
        r"|él|ella|somos|nuestr[oa]|paciente|client[ea]|señora?|emplead[oa]"
        r"|me (?:han )?(?:diagnostic|recet)\w{3,4})\b",
        trait=r"\b(?:soy|somos|(?:él|ella|hij[oa]|espos[oa]|marido|mujer|herman[oa]"
        r"|padre|madre|amig[oa]|client[ea]|paciente) es)"
        r"(?: una?| de (?:origen|etnia|ascendencia))? _"
        r"(?: ?(?:[,.!]|$)| (?:y|pero|desde)\b)",
    ),
    names=Names(
        titles="señor, señora, señorita, sr., sra., srta., doña, dña., dra., lic.",
        introductions="""
            me llamo, mi nombre|apellido es, me apellido, dile|pregúntale|avísale a""",
        greetings="""
            hola, buenos días, buenas tardes|noches, estimado, estimada, querido,
            querida, soy, le|te habla, don""",
        closings="""
            saludos |cordiales, un |cordial saludo, atentamente, cordialmente,
            un abrazo, besos""",
        others="""tu tus mis sus un una él ella quien
            el la los y yo mi su no muy señor señora cliente clienta equipo
            servicio soporte atención director directora presidente presidenta quijote
            todos gracias hola incorrecto en por pero que con""",
    ),
    figures=Figures(
        of_the_world="""historia histórico siglo emperador imperio rey reina reinado
            guerra batalla revolución independencia conquista conquistó asesinado
            dictador dictadura presidente presidencia gobernó elegido nobel filósofo
            filosofía físico física matemático científico científica inventor inventó
            descubrió descubrimiento teoría relatividad biblia mitología novela poeta
            poema poesía tragedia comedia escritor escritora literatura personaje
            película actor actriz óscar álbum disco canción canciones cantante cantó
            compositor compuso sinfonía sinfonías ópera pintor pintora pintó pintura
            cuadro artista famoso famosa olímpicos mundial mundiales campeón balón
            balones futbolista biografía ejército tratado dinastía trono colonia
            libertador virrey gobierno elecciones exilio fusilado abdicó cine cineasta
            rapero químico astrónomo explorador mito diosa escultor arquitecto
            surrealismo cubismo""",
        of_a_life="""nació murió muerte enterrado edad años mide casó vivió vida
            infancia carrera escribió autor libro obra jugó juega papel dirigió ganó
            ganado marcó goles título club equipo copa temporada serie música trama
            estilo influencia importancia importante conocido conocida primer primero
            mundo españa méxico américa europa partido política arte fútbol fundó frase
            discurso diseñó construyó creó publicó lanzó derrotó luchó renunció premio
            nacionalidad esposa hijos fortuna récord medalla liga cuento
            esposo mataron logró logros""",
        of_business="""presupuesto
            cliente clienta inquilino inquilina casero paciente empleado
            empleada compañero compañera colega candidato candidata vecino vecina alumno
            alumna factura reembolso pago nómina sueldo queja reclamación cita reserva
            paquete pedido envío entrega suscripción cuenta contraseña saludos saludo
            atentamente tocayo""",
        of_dealings="""yo soy me mi mis nos nuestro nuestra tú tu te usted gracias hola
            pagó pagado pidió alquiler contrato dirección teléfono número correo llamar
            llama llamó llamo mensaje enviar envía envió reunión canceló cancelado
            solicitud departamento oficina jefe jefa amigo amiga perro clase colegio
            viene llega enfermo enferma vacaciones cumpleaños guardería deberes devolvió
            vive trabaja habitación hoy mañana ayer lunes martes miércoles jueves
            viernes sábado domingo alquiló compró descargó prestado examen
            contabilidad ventas felicidades enhorabuena""",
        polite=r"\b(?:(?:me )?(?:puedes|podrías|puede|sabes)|por favor"
        r"|me gustaría saber)\b",
        asks=r"^\W{0,4}(?:(?:en|a|de|por|con|para|y) )?(?:qui[eé]n|qu[eé]"
        r"|cu[aá]l(?:es)?"
        r"|cu[aá]nt[oa]s?|expl[ií]ca(?:r|me)?|describe|resume|compara|h[aá]bla(?:r?me)"
        r"|cuéntame)\b|\b(?:cu[aá]ndo|d[oó]nde|c[oó]mo) (?:fue|era|\w{2,12}ó)\b"
        r"|^¿?d[oó]nde juega _ ?\?",
        private=r"\b(?:señor(?:a|ita)?|sra?\.|doña|estimad[oa]|querid[oa]|habla"
        r"|le escribe|nombre es) _",
    ),
)
