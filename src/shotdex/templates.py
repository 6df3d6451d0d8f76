"""The templates of pages that stand by themselves. All that is put into one stays text."""

from collections.abc import Callable

from jinja2 import Environment, PackageLoader, StrictUndefined, Template


def load_template(package: str, name: str, **filters: Callable[..., object]) -> Template:
    environment = Environment(
        loader=PackageLoader(package, ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(filters)
    return environment.get_template(name)
