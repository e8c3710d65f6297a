from django import template

from plans.references import References
from plans.seen import node_digest

register = template.Library()
register.filter("seen", node_digest)


@register.filter
def link_to(references: References, name: str) -> str | None:
    return references.links.get(name)
