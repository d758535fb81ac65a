"""Takes the commands, links and anchors out of a page of the manual."""
import re

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```\n", re.M | re.S)


def commands(text):
    """Each command in order, with the lines shown as its output, or None.

    In a `console` block, a command starts with "$ " and its output follows. An `sh` block has only
    commands. Inline code is a command if it gives tezlens more than a subcommand's name.
    """
    found = []
    parts = BLOCK.split(text) + ["", ""]
    for prose, language, block in zip(parts[::3], parts[1::3], parts[2::3]):
        found += [(" ".join(code.split()), None) for code in re.findall(r"`([^`]+)`", prose)
                  if re.search(r"\btezlens\s+(?!partitions \w+$)\S+\s+\S", code)]
        for line in block.replace("\\\n", "").splitlines():
            if language == "console" and line.startswith("$ "):
                found.append((line[2:], []))
            elif language == "console":
                found[-1][1].append(line)
            elif language == "sh" and line and not line.startswith("#"):
                found.append((line, None))
            elif language != "sh" and line.startswith(("tezlens ", "$ ")):
                raise ValueError(f"a command belongs in an sh or console block: {line}")
    return found


def shows(lines, output):
    """Whether the output is these lines, in which one that is only "…" stands for any number."""
    pattern = "".join(r"(?:.*\n)*" if line == "…" else re.escape(line + "\n") for line in lines)
    return re.fullmatch(pattern, output) is not None


def links(text):
    """The file and the anchor of each link into the project. Either may be empty."""
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", text))


def anchors(text):
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", BLOCK.sub("", text), re.M)}
