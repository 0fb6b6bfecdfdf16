import textwrap


def wrap(text, width=78):
    return textwrap.fill(text, width)


def render(template, **values):
    return template.format(**values)


def is_valid(address):
    if not address:
        return False
    return "@" in address
