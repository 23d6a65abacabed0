"""Mail that comes through a relay, and a look at the database that does not use the product's own search."""

from coatcheck.desk.cases import actions, recipients
from coatcheck.desk.learning import articles
from tests.support.helpers import sql
from tests.support.mail import DESK, mail

RELAYS = ("own address", "no-reply", "form service", "group")


def relayed(relay, text, name, address, **options):
    person = f"{name} <{address}>"
    if relay == "group":
        headers = {"X_Original_Sender": address, "X_Original_From": person, "List_ID": "<support.groups.shop.test>"}
        return mail(text, f"\"'{name}' via Support\" <support@groups.shop.test>", Reply_To=person, **headers, **options)
    senders = {"own address": DESK, "no-reply": "noreply@shop.test", "form service": "wordpress@forms.test"}
    return mail(text, f"Web form <{senders[relay]}>", Reply_To=person, **options)


def default_recipients(bench, case_id):
    return recipients.default_for(bench.desk, bench.case(case_id), bench.messages(case_id))


def publish_article(bench, case_id):
    actions.set_status(bench.desk, bench.user(), case_id, "resolved")
    for article in bench.desk.articles.all(bench.desk.articles.c.case_id == case_id):
        articles.approve(bench.desk, bench.user(), article.id, article.title, article.body)


def everything_readable(gate):
    """Every sealed row decrypted, and every clear text, in lower case."""
    tables = sql()
    keys = gate.vault.keys_of(row["id"] for row in tables["vault_scopes"])
    found = []
    for table, rows in tables.items():
        for row in rows:
            found += [cell for cell in row.values() if isinstance(cell, str)]
            for column in {"sealed", "content"} & row.keys():
                opened = keys[row["scope_id"]].unseal_bytes(row.get("token", table), row[column])
                found.append(opened.decode(errors="replace"))
    return "\n".join(found).lower()
