"""The data page's list of sources, written from the registry."""

from lymphlib.datasets.registry import Source, studies


def data_page() -> str:
    """Markdown with a section per study: credit, limits and files."""
    sections = []
    for study in studies():
        files = "\n".join(
            f"- `{file.name}`: {file.content}. From {_origin(file)}; licence: {file.licence}."
            for file in study.files
        )
        sections.append(
            f"### {study.title}\n\n**Credit.** {study.credit}\n\n"
            f"**Limits.** {study.limits}\n\n{files}\n"
        )
    return "\n".join(sections)


def _origin(file: Source) -> str:
    if file.package:
        return f"the package {file.package} (embedded)"
    return f"[{file.repo}](https://github.com/{file.repo}/blob/{file.commit}/{file.path})"
