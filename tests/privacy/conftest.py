from tests.support.desk import _dovecot, bench, imap, make_bench, serve, smtp  # noqa: F401
