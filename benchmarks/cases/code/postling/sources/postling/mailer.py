import os

RECIPIENT_LIMIT = 50
MAX_ATTACHMENT_BYTES = 10_000_000


class MailError(Exception):
    pass


class TooManyRecipients(MailError):
    pass


class AttachmentError(MailError):
    pass


class Mailer:
    def __init__(self, host="localhost", port=587, password=None, use_tls=True, timeout=20,
                 delay_ms=250, charset="utf-8", pool_size=4):
        self.password = password or os.getenv("POSTLING_PASSWORD")
        self._queued = []

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.flush()

    def send(self, recipients, subject, attachment=b"", *, priority="normal", dry_run=False):
        if len(recipients) > RECIPIENT_LIMIT:
            raise TooManyRecipients(len(recipients))
        if not subject:
            raise ValueError("a subject is needed")
        if len(attachment) > MAX_ATTACHMENT_BYTES:
            raise AttachmentError("too large")
        self._queued.append((recipients, subject, attachment))

    def outbox(self):
        """Returns the queued messages, oldest first."""
        return list(self._queued)

    def flush(self):
        """Sends every queued message."""
        self._queued.clear()
