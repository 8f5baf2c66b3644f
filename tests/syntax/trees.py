"""Ways to look at a parsed tree."""

from shellhook.syntax import nodes, parse


def descendants(root):
    pending = [root]
    while pending:
        item = pending.pop()
        if isinstance(item, list | tuple):
            pending += reversed(item)
        elif type(item).__module__ == nodes.__name__:
            yield item
            pending += reversed(vars(item).values())


def of_type(kind, text, shell="bash"):
    return [node for node in descendants(parse(text, shell)) if isinstance(node, kind)]


def commands(text, shell="bash"):
    """Each simple command's words; one that can expand reads as it was written."""
    return [
        [text[word.start : word.end] if word.plain is None else word.plain for word in command.words]
        for command in of_type(nodes.Simple, text, shell)
        if command.words
    ]


def programs(text, shell="bash"):
    return [words[0] for words in commands(text, shell)]
