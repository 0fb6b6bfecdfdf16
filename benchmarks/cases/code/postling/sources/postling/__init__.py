from .mailer import AttachmentError, Mailer, MailError, TooManyRecipients
from .text import is_valid, render, wrap

__version__ = "4.2.0"
