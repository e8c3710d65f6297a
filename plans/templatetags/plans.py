from django import template

from plans.seen import node_state

register = template.Library()
register.filter("seen", node_state)
