"""What an operator can do to a case. Each action writes its audit row in the same transaction."""

import time
from collections.abc import Collection

from coatcheck.desk import schema
from coatcheck.desk.cases import conversation, intake, triage
from coatcheck.desk.desk import Desk
from coatcheck.desk.learning import articles
from coatcheck.desk.records import Case, Composition, Content, Status, User
from coatcheck.detect import DENIED
from coatcheck.errors import ConflictError, InputError
from coatcheck.settings.desk import Priority
from coatcheck.vault import destroy_scopes


def claim(desk: Desk, user: User, case_id: int) -> None:
    with desk.write():
        case = desk.cases.one(case_id)
        if case.assignee_id not in (None, user.id):
            raise ConflictError("A colleague has just claimed this case.")
        assign(desk, user, case_id, user.id)


def assign(desk: Desk, user: User, case_id: int, assignee_id: int | None) -> None:
    with desk.write():
        case = desk.cases.one(case_id)
        assignee_id = desk.users.one(assignee_id).id if assignee_id else None
        desk.cases.set(
            case,
            assignee_id=assignee_id,
            status="open" if case.status == "new" and assignee_id else case.status,
        )
        desk.audit(user.actor, "assign", case)


def set_status(
    desk: Desk,
    user: User,
    case_id: int,
    status: Status,
    seen_revision: int | None = None,
) -> None:
    with desk.write():
        case = desk.cases.one(case_id)
        if seen_revision not in (None, case.revision):
            raise ConflictError("A new message has arrived. Read it first.")
        changes = (
            intake.reopening(desk, case, time.time())
            if status in ("new", "open")
            else {"alert": "", "draft_at": None}
        )
        resolved_at = (
            (case.resolved_at or time.time()) if status == "resolved" else None
        )
        desk.cases.set(
            case,
            **changes
            | {"status": status, "resolved_at": resolved_at, "updated_at": time.time()},
        )
        desk.audit(user.actor, f"mark {status}", case)
        if status == "resolved":
            articles.propose(desk, case)


def set_triage(
    desk: Desk, actor: str, case_id: int, topic: str, priority: Priority
) -> None:
    """The due time moves by the difference between the two priorities."""
    with desk.write():
        case = desk.cases.one(case_id)
        if topic not in (*desk.settings.topics, triage.OTHER, case.topic):
            raise InputError("That is not one of the desk's topics.")
        shift = triage.allowed_seconds(
            priority, desk.settings
        ) - triage.allowed_seconds(case.priority, desk.settings)
        desk.cases.set(
            case,
            topic=topic,
            priority=priority,
            due_at=case.due_at + shift,
            is_triaged=True,
        )
        desk.audit(actor, "triage", case)


def add_note(desk: Desk, user: User, case_id: int, text: str) -> None:
    if not text.strip():
        raise InputError("The note is empty.")
    with desk.write():
        case = desk.cases.one(case_id)
        thread_id = conversation.thread_for(desk, case, case.channel)
        conversation.append(
            desk,
            case,
            Content(text=text),
            thread_id=thread_id,
            direction="note",
            author_id=user.id,
        )
        desk.audit(user.actor, "note", case)


def keep_composition(desk: Desk, user: User, case_id: int, text: str) -> None:
    with desk.write():
        case, columns = desk.cases.one(case_id), desk.compositions.c
        desk.compositions.delete(columns.case_id == case.id, columns.user_id == user.id)
        if text.strip():
            desk.compositions.add(
                Composition(
                    scope_id=case.scope_id, case_id=case.id, user_id=user.id, text=text
                )
            )


def redraft(desk: Desk, case_id: int) -> None:
    desk.cases.set(desk.cases.one(case_id), draft_at=time.time())
    desk.wake_workers()


def hide(desk: Desk, user: User, case_id: int, value: str) -> None:
    with desk.write():
        case = desk.cases.one(case_id)
        scope = desk.scope(case)
        scope.hide(value)
        for message in conversation.messages_of(desk, case):
            conversation.index(desk, scope, message)
        desk.cases.set(case, hidden_by_hand=case.hidden_by_hand + 1)
        desk.audit(user.actor, "hide by hand", case)


def _carry_hidden(desk: Desk, source: Case, target: Case) -> None:
    scope = desk.scope(target)
    for value in desk.scope(source).values(DENIED):
        scope.hide(value)


def merge(desk: Desk, user: User, source_id: int, target_id: int) -> None:
    """The source's messages join the target, and its key is destroyed."""
    if source_id == target_id:
        raise InputError("Choose another case to merge with.")
    with desk.write() as connection:
        source, target = desk.cases.one(source_id), desk.cases.one(target_id)
        is_same_customer = source.customer_hash == target.customer_hash
        if is_same_customer:
            desk.scope(target).absorb(desk.scope(source))
        _carry_hidden(desk, source, target)
        connection.execute(
            schema.threads.update()
            .where(schema.threads.c.case_id == source.id)
            .values(case_id=target.id)
        )
        connection.execute(
            schema.articles.update()
            .where(schema.articles.c.case_id == source.id)
            .values(case_id=target.id)
        )
        for message in desk.messages.all(desk.messages.c.case_id == source.id):
            conversation.move(desk, message, target, message.thread_id)
        for draft in desk.drafts.all(desk.drafts.c.case_id == source.id):
            # Another customer's evidence must not reach this one; the row stays for the dashboard.
            emptied = {
                "state": "withdrawn",
                "prompt": "",
                "reply": "",
                "evidence": [],
                "hypotheses": [],
                "problem": "",
            }
            desk.drafts.move(
                draft,
                target.scope_id,
                case_id=target.id,
                revision=-1,
                **{} if is_same_customer else emptied,
            )
        for unsent in desk.compositions.all(desk.compositions.c.case_id == source.id):
            add_note(desk, desk.users.one(unsent.user_id), target.id, unsent.text)
        destroy_scopes(connection, [source.scope_id])
        conversation.touch(desk, target, **_combined(desk, source, target))
        desk.audit(user.actor, f"merge case {source.id}", target)
    desk.wake_workers()


def _combined(desk: Desk, source: Case, target: Case) -> dict[str, object]:
    replies = [
        at for at in (source.first_reply_at, target.first_reply_at) if at is not None
    ]
    combined: dict[str, object] = {
        "created_at": min(source.created_at, target.created_at),
        "first_reply_at": min(replies, default=None),
        "hidden_by_hand": source.hidden_by_hand + target.hidden_by_hand,
        "alert": target.alert or source.alert,
    }
    if source.status in ("new", "open"):
        combined |= intake.reopening(desk, target, time.time()) | {
            "due_at": min(source.due_at, target.due_at),
            "draft_at": time.time(),
        }
    return combined


def split(desk: Desk, user: User, case_id: int, message_ids: Collection[int]) -> Case:
    """The messages become a case of their own, whose customer is the first of their senders."""
    with desk.write():
        source = desk.cases.one(case_id)
        messages, channels = (
            conversation.messages_of(desk, source),
            conversation.channels_of(desk, source),
        )
        leaving = [message for message in messages if message.id in message_ids]
        first = next(
            (message for message in leaving if message.direction == "in"), None
        )
        if first is None or len(leaving) == len(messages):
            raise InputError(
                "Choose at least one of the customer's messages, and leave at least one message here."
            )
        target = conversation.open_case(desk, first, channels[first.thread_id])
        _carry_hidden(desk, source, target)
        threads = {
            old: conversation.new_thread(desk, target, channels[old])
            for old in {message.thread_id for message in leaving}
        }
        for message in leaving:
            conversation.move(desk, message, target, threads[message.thread_id])
        for case, held in (
            (target, leaving),
            (source, [message for message in messages if message not in leaving]),
        ):
            first_reply_at = min(
                (message.at for message in held if message.state == "sent"),
                default=None,
            )
            conversation.touch(
                desk,
                case,
                first_reply_at=first_reply_at,
                draft_at=time.time() if case.status in ("new", "open") else None,
            )
        desk.audit(user.actor, f"split from case {source.id}", target)
    desk.wake_workers()
    return target
