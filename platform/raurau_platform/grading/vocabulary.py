"""The words by which headings, titles and lines that are no students are known.

Each pattern is matched against `folded` text: lower case, without accents or punctuation.
"""

import re
import unicodedata
from functools import lru_cache


@lru_cache(maxsize=4096)
def folded(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text[:200].casefold())
    plain = "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf"))
    words = re.findall(r"[^\W_]+", re.sub(r"\((s|n|en|in|e|a)\)|[*:/_]-?in(nen)?\b", "", plain))
    return unicodedata.normalize("NFC", " ".join(words))


class Words:
    """A cell is `in` these if all of it matches one of the patterns."""

    def __init__(self, *patterns: str) -> None:
        self._pattern = re.compile("|".join(f"(?:{pattern})" for pattern in patterns))

    def __contains__(self, cell: str) -> bool:
        return bool(self._pattern.fullmatch(folded(cell)))


_GIVEN = (
    "(first|given|fore|christian) ?names?|first|vornamen?|prenoms?|voornaam|roepnaam|fornamn"
    "|fornavn|etunimi|imie|imiona|primeiro nome|nome proprio|nombre de pila|keresztnev"
    "|krestni jmeno|имя|名|名字"
)
_FAMILY = (
    "(last|family|sur) ?names?|last|(nach|familien|zu)name|nom de famille|cognome|cognoms?"
    "|(primer |segundo )?apellidos?( paterno| materno)?|sobrenome|apelido|ultimo nome|achternaam"
    "|efternamn|e[ft]ternavn|sukunimi|nazwisko|prijmeni|vezeteknev|soyad.?|фамилия|姓|姓氏"
)
_NAME = "names?|namen|noms?|nombres?|nome|naam|namn|navn|nimi|jmeno|ad[i\u0131]?"
_STUDENT = (
    "students?|pupils?|learners?|participants?|members?|studierender?|studentin|schuler(in)?"
    "|teilnehmer(in)?|eleves?|etudiante?s?|estudiantes?|alumn[oa]s?|alun[oa]s?|estudantes?"
    "|studente|alunno|leerling|deelnemer|cursist|elev|uczen|студент|ученик|学生"
)
_ANY_NAME = f"{_GIVEN}|{_FAMILY}|{_NAME}"
_OWNED = "(?:(?:student|pupil|legal|user)(?: s)? ?)?"

GIVEN = Words(f"{_OWNED}({_GIVEN})")
FAMILY = Words(f"{_OWNED}({_FAMILY})")
MIDDLE = Words(f"{_OWNED}middle ?names?|tussenvoegsels?|voorvoegsels?|segundo nombre|отчество")
# Beside a given name this is the family name, and the other way round.
NAME = Words(_NAME)
FULL = Words(
    rf"({_STUDENT})( \d)?",
    rf"({_STUDENT}|full|display|sortable|complete)( s| full)? ?name|name \d",
    f"({_NAME}) (de l|del?|d[oa]|des|der|of) ({_STUDENT})s?",
    # "First name" is two such words as well, but names only a part.
    f"(?!({_GIVEN}|{_FAMILY})$)({_ANY_NAME}) ((and|und|et|y|e|en|i) )?({_ANY_NAME})",
    f"({_NAME}) ({_ANY_NAME}) ({_ANY_NAME})",
    "vollstandiger name|anzeigename|nom complet|(nombre|nome) completo|volledige naam",
    "nominativo|фио|姓名|氏名|名前|이름|성명",
)
_EMAIL = r"(.* )?(e ?mail|mail|courriel|correo|emailadres|e post)( .*)?|emailaddress"
_PLATFORM_ID = "(canvas |moodle )?(user ?)?id|identifiant|identifier"
_STUDENT_NUMBER = (
    "(sis (user )?|student ?|org ?defined ?|s)id( number| nummer)?|id ?(number|nummer)"
    "|(student|candidate|roll|registration|matriculation) (number|no|nr)|matrikel ?(nummer|nr)?"
    "|matricul[ae]|matricola|studentnummer|numero d (identification|etudiant)|numero de id"
    "|numero de identificacao|codice identificativo|numer (id|indeksu|albumu)"
)
_LOGIN = (
    "(sis )?login( ?id)?|net ?id|user ?name|benutzername|anmeldename|gebruikersnaam"
    "|nombre de usuario|nom d utilisateur|nome (utente|de usuario)|nazwa uzytkownika|логин"
)
EMAIL = Words(_EMAIL, "адрес электроннои почты")
PLATFORM_ID, STUDENT_NUMBER, LOGIN = map(Words, (_PLATFORM_ID, _STUDENT_NUMBER, _LOGIN))
# What tells one student from another.
IDENTIFIER = Words(_EMAIL, _PLATFORM_ID, _STUDENT_NUMBER, _LOGIN)
OF_SOMEONE_ELSE = Words(".*(parent|guardian|eltern|teacher|tutor|advis[eo]r|supervisor).*")
GROUP = Words(
    "groups?|sections?|class|teams?|gruppen?|klasse|kurs|groupes?|classe|grupos?|grupp[oi]",
    "groep(en)?|klas|turma|course|period",
)
_GROUP_NAME = "(group|gruppe|groupe|grupo|team|section|class|klasse|kurs|lab) .*"
GROUP_NAME = Words(_GROUP_NAME)
ROLE = Words("roles?|rollen?|rol|ruol[oi]|papel|papeis|user type|type")
_RUNNING_NUMBER = "n[or]?|num(ber|mer|ero)?|lfd nr"
RUNNING_NUMBER = Words(_RUNNING_NUMBER)
OTHER_HEADING = Words(_RUNNING_NUMBER, "gender|sex|geschlecht|status|notes?|comments?|grade|bot")
# In a gradebook: the row or column with the most points, and columns that take none.
MAXIMUM = Words(
    "points( possibles?)?|mogliche punkte|puntos posibles|max(imum)? (points|grade)|bestwertung"
)
NO_GRADE = Words(
    "end of line indicator|last (downloaded|access|modified).*|zuletzt .*|availability|institution",
    "department|abteilung|integration id|root account|status|grade can be changed|maximum grade",
    "bestwertung",
)

STAFF = Words(
    "(non editing |editing |co )?teacher|instructor|lecturer|professor|ta|teaching assistant",
    "(course )?(designer|builder)|observer|grader|manager|owner|(kurs)?(tutor|administrator)(in)?",
    "(lehrer|trainer|dozent)(in)?( ohne bearbeitungsrecht)?|lehrkraft|enseignante?( non editeur)?",
    "profesora?( sin permiso de edicion)?|docente?|leraar",
)
LEARNER = Words(_STUDENT, "kursmitglied|mitglied|guest")
# What fills a column that has no heading and is no part of a name.
ATTRIBUTE = Words(
    "[mfwdx]|(fe)?male|mannlich|weiblich|divers|true|false|n a|none",
    "(in)?active|aktiv|enrolled|present|absent|freshman|sophomore|senior|(under)?graduate",
    _GROUP_NAME,
)

# Platforms put these among the students.
NOT_A_STUDENT = Words(
    "points possibles?|mogliche punkte|puntos posibles|points|date|punkte|datum|max(imum)? points",
    "(class |overall |group )?(average|mean|median)|total|summe?|gesamt|anzahl",
    "durchschnitt|moyenne",
    "test student|student test|testteilnehmer|(zz)?demo (zz)?student|(zz)?student (zz)?demo",
    ".*previewuser.*",
)
TITLE = Words(
    r"(.* )?((class|student|name|course) ?list|\w+liste|roster|gradebook|attendance|semester"
    r"|schuljahr|students|participants|teilnehmende|informatik|programming|introduction"
    r"|computer science|list of|list[ea] de[sl]?)( .*)?",
    r"(class|klasse|kurs|course|group|gruppe|section|period|year|grade|lab|classe|groupe|grupo)"
    r" ([a-z]|.*\d.*)",
    r"(total|anzahl|stand|page|seite|exported|printed|created|generated|spring|fall) .*\d.*",
)
# Headings, roles and attributes that are also people's names.
ALSO_A_NAME = Words(
    "first|last|nimi|adi?|elev|schuler|leerling|lehrer|trainer|guest|member|senior|male|true"
)
SUFFIX = Words("jr|sr|ii|iii|iv")


def is_name_heading(cell: str) -> bool:
    return "@" not in cell and any(cell in words for words in (GIVEN, FAMILY, NAME, FULL))


def is_heading(cell: str) -> bool:
    others = MIDDLE, IDENTIFIER, GROUP, ROLE, OTHER_HEADING
    return is_name_heading(cell) or ("@" not in cell and any(cell in words for words in others))


def is_role(cell: str) -> bool:
    return (cell in STAFF and cell != "Ta") or cell in LEARNER  # Ta is a name, and TA a role


def is_detail(cell: str) -> bool:
    """A number, a class or an address, rather than part of a name."""
    return bool(re.search(r"[\d@]", cell))


def is_word(cell: str) -> bool:
    return bool(cell) and not is_detail(cell)
