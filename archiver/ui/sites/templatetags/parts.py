from typing import Any

from django import template

register = template.Library()


@register.simple_tag(takes_context=True)
def part(context: Any, name: str) -> Any:
    try:
        found = context.template.engine.get_template(name)
    except template.TemplateDoesNotExist:
        return ""
    return found.render(context)
