import os
import subprocess
from contextlib import ExitStack

from tests.support.desk import Visitor
from tests.support.helpers import COATCHECK, free_port, is_listening, wait_for
from tests.support.mail import mail


def test_one_replica_polls_and_sends_and_the_other_takes_over_when_it_is_killed(make_bench, imap, smtp):
    bench = make_bench(imap.settings() | {"poll_seconds": 0.1})
    bench.user()
    (watching := bench.desk.database.backend.duty("mail")).is_ours()

    with ExitStack() as stack:

        def replica(**variables):
            command = [*COATCHECK, "desk", "serve", "--port", str(port := free_port())]
            process = stack.enter_context(subprocess.Popen(command, env=os.environ | bench.as_variables() | variables))
            stack.callback(process.kill)
            wait_for(lambda: is_listening(port), 90)
            return process, f"http://127.0.0.1:{port}"

        imap.put(mail(subject="First", files=[("a.txt", b"shared by both")]))
        first, _ = replica()
        waiting = bench.take(mail(subject="Waiting", sender="joris@elders.nl"))
        bench.queue(waiting)
        wait_for(bench.desk.drafts.count)
        assert (bench.desk.cases.count(), smtp.received) == (1, [])  # it drafts, but the duty is not its own

        watching.give_up()
        wait_for(lambda: bench.desk.cases.count() == 2 and smtp.received)
        _, second = (
            replica(COATCHECK_HOME="second", COATCHECK_MASTER_KEY=_key(bench))
            if bench.gate.settings.database_url
            else replica()
        )
        first.kill()
        imap.put(mail(subject="Second", sender="ann@elders.nl"))
        bench.queue(waiting, "And once more.")
        wait_for(lambda: bench.desk.cases.count() == 3 and len(smtp.received) == 2)
        assert (
            Visitor(second, "ann").get(f"/attachments/{bench.desk.attachments.first().id}").content == b"shared by both"
        )
    assert (bench.desk.messages.count(), len(smtp.received)) == (5, 2)


def _key(bench):
    return (bench.gate.settings.home / "master.key").read_text()
