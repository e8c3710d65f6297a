from django import template

from plans.seen import node_digest

register = template.Library()
register.filter("seen", node_digest)
