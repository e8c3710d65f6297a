"""What every form gets from the server, in a browser without scripts."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from html import unescape
from pathlib import Path

import httpx2
import pytest
from django.contrib.sessions.models import Session
from django.template.loader import get_template

from accounts.actions.invitations import invite
from accounts.actions.links import sign_in_link
from accounts.authentication import person_principal
from accounts.models import EncryptedValue, Role, Team, Token
from accounts.submissions import repeats
from accounts.submissions.drafts import SECRET_FIELD
from streams import log
from tests.stoat_server.access_table import World
from tests.stoat_server.page_table import TEAM_PAGES
from tests.stoat_server.test_page_access import address
from tests.support.visitors import PASSWORD, with_password

ONCE, NOT_SENT = "counted once", "has not been sent yet"
NOTE = {"title": "The port", "body": "It is 5432", "kind": "gotcha", "place": "global:"}


def hidden(page):
    """The hidden fields of the page's last form."""
    fields = re.findall(
        r'<input type="hidden" name="([^"]+)" value="([^"]*)"', page.text.rpartition("<form")[2]
    )
    return {name: unescape(value) for name, value in fields}


def secret_on(page):
    return re.search(r"stoat_[0-9a-f]{48}", page.text)[0]


class Browser(httpx2.Client):
    def send_form(self, page, to=None, **fields):
        return self.post(to or page.url, data=hidden(page) | fields, headers={"Referer": str(page.url)})

    def sign_in(self, member, page=None):
        page = page or self.get(self.base_url.join("/account/login/"))
        return self.send_form(page, login=with_password(member), password=PASSWORD)

    def lose_sign_in(self):
        Session.objects.filter(pk=self.cookies["stoat_login"]).delete()


@pytest.fixture
def new_browser(server_url, team):
    options = {"base_url": f"{server_url}/t/{team.slug}/", "follow_redirects": True, "trust_env": False}
    with ExitStack() as browsers:
        yield lambda: browsers.enter_context(Browser(timeout=120, **options))


@pytest.fixture
def browser(new_browser, team):
    signed_in = new_browser()
    signed_in.sign_in(team.member("owner"))
    return signed_in


def with_includes(source):
    return re.sub(r'{% include "([^"]+)"', lambda found: get_template(found[1]).template.source, source)


def test_every_form_in_a_template_has_the_tag_and_is_sent_as_a_plain_form():
    templates = [path.read_text() for path in Path(__file__).parents[2].glob("*/templates/**/*.html")]
    forms = re.findall(r'(?s)<form[^>]*method="post".*?</form>', "".join(map(with_includes, templates)))
    assert len(forms) > 40
    for form in forms:
        assert "{% csrf_token %}" in form, form
        assert not re.match(r"<form[^>]*(enctype|hx-post)", form), form


def test_every_password_field_on_a_page_is_kept_out_of_drafts(team, browser):
    pages = [route for route, page in TEAM_PAGES.items() if page.post and route.count("<") == 1]
    urls = [address(route, team=team.slug) for route in pages] + ["/account/password/change/"]
    text = "".join(browser.get(browser.base_url.join(url)).text for url in urls)
    names = re.findall(r'<input type="password" name="([^"]+)"', text)
    assert {"token", "oldpassword"} <= set(names)
    assert [name for name in names if not SECRET_FIELD.fullmatch(name)] == []


def test_every_route_that_takes_a_form_acts_once_and_keeps_a_draft(team, browser, sign_in):
    world, stamped = World(team), browser.get("memories/-/new/")
    world.caller = team.member("owner")
    routes = {route: page for route, page in TEAM_PAGES.items() if page.post}
    urls = [
        browser.base_url.join(address(route, team=team.slug, **page.path(world)))
        for route, page in routes.items()
    ]
    login = browser.cookies["stoat_login"]
    for url in urls:
        browser.cookies.delete("stoat_login")
        asked = browser.post(url, data=hidden(stamped) | {"unknown": "Kept"}, follow_redirects=False)
        browser.cookies.delete("stoat_login")
        browser.cookies.set("stoat_login", login, domain=url.host)
        back = browser.get(url.join(asked.next_request.url.params["next"]))
        assert (back.status_code, NOT_SENT in back.text, hidden(back)["unknown"]) == (200, True, "Kept"), url
        assert "<h1>" in browser.get(url).text or "preview" in url.path, url

        browser.post(url, data=hidden(back), follow_redirects=False)
        head = log.head(team.id)
        browser.post(url, data=hidden(back), follow_redirects=False)
        assert log.head(team.id) == head, url


def test_requests_that_race_make_one_token_and_all_show_its_secret(team, browser):
    form = browser.get("settings/tokens/")
    fields = {"name": "laptop", "access": "write"}
    with ThreadPoolExecutor(3) as pool:
        pages = list(pool.map(lambda _: browser.send_form(form, **fields), range(3)))
    [secret] = {secret_on(page) for page in pages}
    assert sorted(ONCE in page.text for page in pages) == [False, True, True]
    assert Token.objects.filter(team_id=team.id, name="laptop").count() == 1
    assert not EncryptedValue.objects.filter(value__contains=secret).exists()


def test_a_secret_is_shown_again_only_briefly_and_to_its_person(team, browser, owner, monkeypatch):
    page = browser.get(f"settings/tokens/{owner.principal.actor.token}/")
    rotate = page.url.join("rotate/")
    secret, head = secret_on(browser.send_form(page, rotate)), log.head(team.id)
    assert secret_on(browser.send_form(page, rotate)) == secret

    with monkeypatch.context() as patch:
        now = repeats.time.time()
        patch.setattr(repeats.time, "time", lambda: now + 601)
        late = browser.send_form(page, rotate)
    assert (late.url, ONCE in late.text, secret in late.text) == (page.url, True, False)

    browser.lose_sign_in()
    signed_out = browser.send_form(page, rotate)
    assert "draft" not in str(signed_out.url)
    browser.sign_in(team.member("admin"), signed_out)
    assert secret not in browser.send_form(page, rotate).text
    assert log.head(team.id) == head + 1  # the admin joined


def test_a_refused_form_can_be_sent_again(team, browser, owner):
    form, fields = browser.get("settings/tokens/"), {"name": owner.name, "access": "read"}
    assert "errorlist" in browser.send_form(form, **fields).text
    browser.send_form(form, f"settings/tokens/{owner.principal.actor.token}/revoke/")
    assert ONCE not in browser.send_form(form, **fields).text
    assert Token.objects.get(team_id=team.id, name=owner.name, revoked_at=None).access == "read"


def test_a_second_join_signs_in_the_browser_that_dropped_the_first_answer_and_no_other(team, new_browser):
    inviter = person_principal(team.member("owner").person, team.slug)
    _, link = invite(inviter, team.email("new"), Role.MEMBER, by_mail=False)
    browser, stranger = new_browser(), new_browser()
    form = browser.send_form(browser.get(link), secret=link)
    cookies = httpx2.Cookies(browser.cookies)
    browser.send_form(form, password=PASSWORD)
    browser.cookies = cookies

    again = browser.send_form(form, password=PASSWORD)

    assert (again.url.path, ONCE in again.text) == (browser.base_url.path, True)
    stranger.get("")
    stranger.send_form(form, password=PASSWORD)
    assert stranger.get("").url.path == "/account/login/"


def test_a_draft_comes_back_after_a_sign_in_link_and_is_gone_once_sent(team, browser, owner):
    editor = browser.get("memories/-/new/")
    browser.lose_sign_in()
    browser.send_form(editor, **NOTE)
    link = sign_in_link(team.email("owner"))
    back = browser.send_form(browser.send_form(browser.get(link), secret=link), password="")
    assert (back.url.path, NOT_SENT in back.text) == (editor.url.path, True)
    assert "It is 5432</textarea>" in browser.get(back.url).text
    assert owner.refusal("get_memory", slug="the-port")["status"] == 404
    browser.send_form(back, **NOTE)
    assert "5432" not in browser.get(back.url).text
    assert browser.get(browser.base_url.join("/")).url == browser.base_url


def test_a_draft_has_no_secret_and_is_for_one_person_browser_and_team(team, browser, new_browser, make_team):
    key, page = "ghp_" + "Zk3Qw8Lm2Xv7Rt5Yb9Nc4Hd6Jf1Gs0PaUe8W", browser.get("settings/redact/")
    browser.lose_sign_in()
    login = browser.send_form(page, secret="hunter-two", reason=f"Leaked {key} today")
    url = login.url.join(login.url.params["next"])

    assert "Leaked" not in browser.sign_in(team.member("admin"), login).text
    assert browser.send_form(page, reason="Leaked").status_code == 403
    elsewhere = new_browser()
    elsewhere.sign_in(team.member("owner"))
    assert "Leaked" not in elsewhere.get(url).text

    browser.lose_sign_in()
    browser.sign_in(team.member("owner"))
    back = browser.get(url).text
    assert ("Leaked" in back, key in back, "hunter-two" in back) == (True, False, False)

    other = make_team()
    Team.objects.get(pk=other.id).memberships.create(person=team.member("owner").person, role="owner")
    Team.objects.filter(pk=team.id).update(slug=f"{team.slug}-old")
    Team.objects.filter(pk=other.id).update(slug=team.slug)
    taken_over = browser.get(url)
    assert (taken_over.status_code, "Leaked" in taken_over.text) == (200, False)


def test_a_form_from_before_the_last_sign_in_comes_back_at_once(team, browser, owner):
    page = browser.get(f"memories/{owner.record()}/")
    browser.lose_sign_in()
    browser.sign_in(team.member("owner"))
    offered = browser.send_form(page, page.url.join("vouch/"), version="1")
    assert (NOT_SENT in offered.text, "<h1>Vouch</h1>" in offered.text) == (True, True)
    assert "you vouch for this wording" in browser.send_form(offered).text


@pytest.mark.parametrize(
    "referer", ["settings/members/?page=3", "https://example.com/t/{}/settings/members/?page=3"]
)
def test_a_form_returns_to_the_page_of_the_list_that_it_was_on(team, browser, referer):
    fields = hidden(browser.get("settings/members/")) | {
        "email": team.member("viewer").person.email,
        "role": "member",
    }
    page = browser.base_url.join(referer.format(team.slug))
    back = browser.post("settings/members/role/", data=fields, headers={"Referer": str(page)})
    assert back.url == (
        page if page.host == browser.base_url.host else browser.base_url.join("settings/members/")
    )
