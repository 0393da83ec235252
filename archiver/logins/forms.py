"""Finds the login form among a page's forms, and fills it in as a browser would."""

import re
from dataclasses import dataclass
from urllib.parse import urlencode

from w3lib.encoding import resolve_encoding

from archiver.web.markup.tree import Document, Element
from archiver.web.urls import resolve

_PASSWORD = "input[type=password i][name]"
_TEXT = "input[name]:is(:not([type]), [type=text i], [type=email i], [type=tel i], [type=number i])"
_SUBMIT = "button:not([type]), button[type=submit i], input[type=submit i], input[type=image i]"
_UNSEEN = "[hidden], [aria-hidden=true], [tabindex='-1'], [style*='display:none'], [style*='display: none']"
_NAME = re.compile("user|log|mail|account|gebruiker|benutzer|na[am]", re.IGNORECASE)
_FOR_LOGIN = re.compile("(?:log|sign).?(?:in|on)|inlog|a[an]?nmeld|conne|session|auth|identif", re.IGNORECASE)
_FOR_OTHER = re.compile(
    "regist|sign.?up|create|new-password|subscri|newsletter|nieuwsbrief|search|zoek|reset|forgot|vergeten",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Form:
    action: str | None
    is_post: bool
    fields: list[tuple[str, str]]
    name_field: str
    password_field: str  # "" where the password is asked for on the next page
    encoding: str

    def filled(self, username: str, password: str) -> bytes:
        ours = {self.name_field: username, self.password_field: password}
        fields = [(name, ours.get(name, value)) for name, value in self.fields]
        return urlencode(fields, encoding=self.encoding, errors="xmlcharrefreplace").encode()


def find_form(tree: Document, url: str, encoding: str | None) -> Form | None:
    _adopt_controls(tree)
    forms = [form for form in tree.select("form") if _is_for_login(form)]
    if not forms:
        return None
    form = max(forms, key=_likeness)
    base = (tag := tree.select_one("base[href]")) and resolve(tag.attr("href") or "", url)
    buttons = form.select(_SUBMIT)
    button = next((each for each in buttons if _FOR_LOGIN.search(each.html)), buttons[0] if buttons else None)
    action = (button and button.attr("formaction")) or form.attr("action")
    fields = form.form_data()
    if button and (name := button.attr("name")):
        is_image = (button.attr("type") or "").lower() == "image"
        fields += (
            [(f"{name}.x", "1"), (f"{name}.y", "1")] if is_image else [(name, button.attr("value") or "")]
        )
    accepted = (form.attr("accept-charset") or "").replace(",", " ").split()
    name_field, passwords = _name_field(form), _seen(form, _PASSWORD)
    return Form(
        action=resolve(action, base or url, encoding) if action else url,
        is_post=(form.attr("method") or "").lower() == "post",
        fields=fields,
        name_field=(name_field and name_field.attr("name")) or "",
        password_field=(passwords[0].attr("name") or "") if passwords else "",
        encoding=next(
            filter(None, map(resolve_encoding, filter(str.isascii, accepted))), encoding or "utf-8"
        ),
    )


def _adopt_controls(tree: Document) -> None:
    """A control may name its form, and one that starts between a table's rows is empty once parsed."""
    forms = {form.attr("id"): form for form in tree.select("form[id]")}
    emptied = None
    for element in tree.select("form, input, button, select"):
        if element.tag == "form":
            emptied = None if element.select_one("input, button") else element
        elif owner := forms.get(element.attr("form")) or (None if element.closest("form") else emptied):
            owner.append(element.extract())


def _is_for_login(form: Element) -> bool:
    """Sending another form would register an account, or subscribe to a newsletter."""
    passwords, purpose = _seen(form, _PASSWORD), _purpose(form)
    is_named, is_other = bool(_FOR_LOGIN.search(purpose)), bool(_FOR_OTHER.search(purpose))
    if passwords:
        return len(passwords) == 1 and (is_named or not is_other)
    return is_named and not is_other and len(_seen(form, _TEXT)) == 1 and not form.select_one("textarea")


def _likeness(form: Element) -> tuple[bool, bool, bool, int]:
    purpose = _purpose(form)
    is_named, is_other = bool(_FOR_LOGIN.search(purpose)), bool(_FOR_OTHER.search(purpose))
    return bool(_seen(form, _PASSWORD)), not is_other, is_named, -abs(len(_seen(form, _TEXT)) - 1)


def _purpose(form: Element) -> str:
    words = [form.attr(name) or "" for name in ("action", "id", "name", "class")]
    words += [button.html for button in form.select(_SUBMIT)]
    words += [each.attr("autocomplete") or "" for each in form.select(_PASSWORD)]
    return " ".join(words + ["login"] * bool(form.select_one("input[autocomplete~=username]")))


def _name_field(form: Element) -> Element | None:
    def likeness(field: Element) -> tuple[bool, bool]:
        return "username" in (field.attr("autocomplete") or ""), bool(_NAME.search(field.attr("name") or ""))

    return max(_seen(form, _TEXT), key=likeness, default=None)


def _seen(form: Element, selector: str) -> list[Element]:
    """Sites hide a field that only a spammer would fill in. A form in a dialog is hidden as a whole."""
    fields = form.select(selector)
    return [field for field in fields if not field.closest(_UNSEEN)] or fields
