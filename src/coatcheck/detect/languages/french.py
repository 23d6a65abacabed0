"""French."""

from coatcheck.detect.languages.language import (
    Figures,
    Language,
    Names,
    Questions,
    Terms,
)

_NUMBER = "numéro|no|n|num"

LANGUAGE = Language(
    code="fr",
    common="""suis est sont et le les du une mon mes votre vos notre nous vous il elle
        qui que quel quelle quels quelles quand où pourquoi combien dans avec sur au aux
        été était cette merci bonjour à moi ses qu résume""",
    signs="""_j'ai_ _j'habite _c'est_ m'appelle _rue_ _allée_ _impasse_ _chemin_ _quai_
        _avenue_d _boulevard_d _bd_ _av._ cedex naissance _né_ _née_ numéro numero_d n°
        téléphone _tél de_passe _madame monsieur _mme _mlle cordialement salutations
        _bonjour _bonsoir _salut_ _cher_ _chère_ passeport identifiant immatriculation
        code_postal code_client _sécu cryptogramme""",
    fields={
        "PERSON": """
            prénom, prénoms, nom complet, nom de famille|naissance, nom d usage,
            nom de jeune fille, titulaire, destinataire""",
        "PHONE": f"""
            téléphone |portable|fixe, tél, {_NUMBER} de portable|mobile|téléphone""",
        "ADDRESS": """
            adresse |postale|personnelle, adresse de livraison|facturation, domicile,
            code postal, rue""",
        "BIRTH_DATE": "date|année |de naissance, né|née le, né e le, ddn",
        "NATIONAL_ID": f"""
            sécurité sociale, {_NUMBER} de sécu|permis, numéro fiscal, nir, cni,
            passeport, carte|pièce d identité, permis de conduire, titre de séjour""",
        "BANK": f"{_NUMBER} |de compte, compte bancaire, coordonnées bancaires",
        "CARD": f"""
            {_NUMBER} |de carte, carte bancaire|bleue, carte de crédit,
            cryptogramme |visuel, code de sécurité""",
        "SECRET": """
            mot de passe, mdp, code secret|confidentiel, code d accès,
            code de vérification, digicode""",
        "USERNAME": "identifiant, nom d utilisateur, nom utilisateur",
        "ONLINE_ID": "identifiant publicitaire, identifiant de l appareil",
        "CUSTOMER_ID": f"""
            {_NUMBER}|code|référence |de client, {_NUMBER} |d adhérent|abonné|assuré,
            {_NUMBER} de police|membre|patient|fidélité""",
        "VEHICLE": "immatriculation",
        "HEALTH": """
            maladie, maladies, pathologie, médicament, médicaments, état de santé,
            antécédents médicaux, traitement médical""",
        "BELIEF": """
            confession religieuse, croyance, parti politique, syndicat,
            opinion|opinions politique|politiques""",
        "SEXUAL_ORIENTATION": "orientation sexuelle",
        "ETHNIC_ORIGIN": "origine ethnique|raciale",
        "CONVICTION": "casier judiciaire, condamnation, condamnations",
        "EMAIL": "courriel, adresse électronique|mail",
        "thing": "nom du produit|fichier, désignation, libellé",
        "goods": "quantité, prix unitaire",
        "impersonal": f"""
            {_NUMBER}|date de commande|facture|suivi|colis, commande, montant, prix,
            ville, statut, adresse ip|mac|web""",
    },
    whole_names={
        "name?": "nom",
        "PHONE": "portable",
        "BANK": "rib",
        "USERNAME": "pseudo",
        "HEALTH": "diagnostic",
        "impersonal": "pays, champ",
        "value": "valeur",
    },
    announcements={
        "PHONE": """
            portable, appeler, appelez, appelle, rappeler, rappelez, joindre, joignable,
            contacter, contactez, mon |nouveau numéro""",
        "BIRTH_DATE": "né, née, anniversaire",
        "CARD": "carte |qui |se termine|terminant|finissant|finit par",
        "BANK": "mon compte, rib",
        "USERNAME": "pseudo",
    },
    verbs="est|était|c'est|serait",
    links=r"numéro|n°|no|le|la|suivant|bien|maintenant|se termin(?:e|ant) par"
    r"|(?:de|du|pour|chez)(?: [\pL']+){1,3}",
    states="""incorrect correct faux invalide valide expiré bloqué oublié perdu refusé
        faible court long vide obligatoire requis inconnu erroné changé modifié bon
        mauvais différent identique pris introuvable""",
    references="""
        commande, facture, colis, suivi, référence, dossier, numéro de série""",
    questions=Questions(
        requests="""veuillez pouvez pourriez peux quel quelle quels quelles indiquer
            indiquez donner donnez communiquer confirmer confirmez besoin""",
        warnings="jamais",
        spoken={
            "PERSON": "votre|ton|quel nom, appelez vous, vous appelez, t appelles",
            "BIRTH_DATE": "vous|tu né|née",
            "ADDRESS": "habitez, habites, où livrer",
            "PHONE": "vous|te joindre|rappeler",
            "CARD": "votre|ta carte",
        },
        talk="""oui non merci pas pourquoi mon sais bonjour annuler désolé désolée
            attendez plaît sûr accord""",
    ),
    terms=Terms(
        listed={
            "HEALTH": """
                diabète, diabétique, asthme, asthmatique, cancer, cancer du sein|poumon,
                leucémie, tumeur, vih, sida, séropositif, séropositive, hépatite,
                épilepsie, épileptique, migraine, migraines, sclérose en plaques,
                parkinson, alzheimer, démence, autisme, autiste, tdah, dépression,
                dépressif, dépressive, anxiété, schizophrénie, bipolaire, burn-out,
                anorexie, boulimie, alcoolique, hypertension, infarctus, avc, dialyse,
                insuffisance cardiaque|rénale, crise cardiaque, maladie de crohn,
                endométriose, arthrose, eczéma, hernie discale, pneumonie, enceinte de,
                suis|est enceinte, grossesse, fausse couche, chimiothérapie, insuline,
                metformine, antidépresseurs, lévothyrox""",
            "BELIEF": """
                catholique, protestant, protestante, chrétien, chrétienne, musulman,
                musulmane, juif, juive, bouddhiste, hindou, hindoue, athée,
                témoin|témoins de jéhovah, socialiste, communiste, syndiqué, syndiquée,
                cgt, cfdt, rassemblement national, france insoumise""",
            "SEXUAL_ORIENTATION": """
                gay, lesbienne, homosexuel, homosexuelle, bisexuel, bisexuelle,
                hétérosexuel, hétérosexuelle, transgenre, trans, non-binaire, queer""",
            "ETHNIC_ORIGIN": """
                arabe, kabyle, berbère, kurde, rom, gitan, gitane, noir, noire, métis,
                métisse, maghrébin, maghrébine, africain, africaine, asiatique,
                algérien, algérienne, marocain, marocaine, tunisien, tunisienne,
                sénégalais, sénégalaise, turc, turque, antillais, antillaise""",
            "CONVICTION": """
                condamné, condamnée, casier judiciaire, en prison, de prison, incarcéré,
                incarcérée, garde à vue, avec sursis, liberté conditionnelle""",
        },
        person=r"\b(?:j'|(?:je|mon|ma|mes|elle|il (?:a|est|souffre|prend)|nous|notre"
        r"|patiente?|cliente?|monsieur|madame|salariée?)\b)",
        trait=r"\b(?:suis|sommes|étais|tant que|(?:fils|fille|mari|femme|frère"
        r"|sœur|père"
        r"|mère|amie?|cliente?|patiente?) est)(?: (?:aussi|une?|d'origine)){0,2}"
        r" _(?: ?(?:[,.!]|$)| (?:et|mais|depuis|je)\b)",
    ),
    names=Names(
        titles="monsieur, madame, mademoiselle, m., mme, mme., mlle, maître, docteur",
        introductions="""
            je m'appelle, je me nomme, mon nom|prénom est, dis|dites|demande à""",
        greetings="bonjour, bonsoir, salut, coucou, cher, chère, je suis, ici, c'est",
        closings="""
            |bien|très cordialement, salutations |distinguées, bien à vous, amitiés,
            amicalement, bisous, bises""",
        others="""ton ta tes mes son sa ses un une qui quel quelle
            le la les et je vous nous mon ma votre pas mal monsieur madame client
            cliente équipe service support directeur directrice président présidente
            maire ministre bovary curie butterfly tussauds tous merci bonjour est sur
            dans incorrect faux très bien à en au""",
    ),
    figures=Figures(
        of_the_world="""histoire historique siècle empereur empire roi reine pape règne
            régné guerre bataille révolution résistance assassiné assassinée exilé sacré
            guillotiné guillotinée président présidence république élu élue ministre
            nobel philosophe philosophie physicien physicienne physique mathématicien
            scientifique inventeur inventé invention découvert découverte théorie
            relativité bible mythologie roman poète poème poésie fable tragédie comédie
            théâtre écrivain littérature personnage héros film acteur actrice oscar
            album chanson chanteur chanteuse chanté compositeur composé symphonie opéra
            peintre peint peinture tableaux sculpteur artiste célèbre olympique champion
            championnat ballon footballeur biographie croisade armée traité dynastie
            trône bûcher abdiqué couronné couronnée gouvernement élection présidentielle
            mondial cinéma réalisateur cinéaste rappeur chimiste astronome explorateur
            mythe déesse recueil impressionnisme""",
        of_a_life="""né née mort morte décédé enterré âge taille marié vécu vie enfance
            carrière écrit auteur livre œuvre oeuvre pièce joué joue rôle réalisé gagné
            remporté marqué but titre club coupe saison série musique intrigue style
            influence importance connu connue premier première monde france europe parti
            politique art football fondé citation discours pensée démissionné brûlé
            brûlée exécuté exécutée vaincu construit conçu créé publié sorti prix
            nationalité origine épouse enfants fortune record équipe médaille
            tué accompli vrai""",
        of_business="""client cliente locataire propriétaire patient patiente employé
            employée salarié salariée collègue candidat candidate voisin voisine élève
            stagiaire facture remboursement paiement salaire réclamation rendez
            réservation colis commande livraison abonnement compte dossier cordialement
            salutations homonyme""",
        of_dealings="""je j me moi mon ma mes nous notre nos tu ton ta vous votre vos
            merci bonjour commandé payé loyer contrat adresse téléphone numéro appeler
            appelé rappeler envoyer envoie envoyé réunion annulé résilié inscrit demande
            service bureau chef ami amie chien classe école vient arrive malade congé
            anniversaire crèche devoir prêté rendu habite travaille chambre aujourd
            demain hier lundi mardi mercredi jeudi vendredi samedi dimanche loué
            emprunté acheté regardé téléchargé examen comptabilité
            félicitations""",
        polite=r"\b(?:(?:peux|sais|pouvez|pourriez|pourrais)[ \-](?:tu|vous)(?: me)?"
        r"|(?:parle|dis|explique|raconte|donne|cite)[sz]?[ \-]moi"
        r"|s'il (?:te|vous) plaît|j'aimerais savoir)\b",
        asks=r"^\W{0,4}(?:(?:en|à|dans|de|pour|avec|et) )?(?:qui|qu|que|quel(?:le)?s?"
        r"|combien|explique[rz]?|décris|résume[rz]?|compare[rz]?)\b"
        r"|\b(?:quand|où|pourquoi|comment|de quoi) (?:est|a|était|_ (?:a|est|était)-)"
        r"|^où joue _ ?\?|^est-ce qu(?:e |')_ a (?:gagné|remporté|écrit|joué)"
        r"|\bparle[rz]?(?:-moi)? d(?:e |')_|^\W{0,4}d(?:e |')_",
        private=r"\b(?:monsieur|madame|m\.|mme|mlle|ch[eè]re?|salut"
        r"|ici|c'est|m'appelle|nom est) _",
    ),
)
