import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from locator.errors import InputError
from locator.models.accounts import Account, SecretLink, account_folder
from locator.models.library import Photo
from locator.services import accounts, links, storage

pytestmark = pytest.mark.django_db

PASSWORD = "a long walk north"
NEW_PASSWORD = "seven herons at dusk"


def signed_in(client):
    return client.get("/account/").status_code == 200


def sign_in(client, password, name="ada", **extra):
    return client.post("/sign-in/", {"username": name, "password": password}, **extra)


def link_in(text):
    return re.search(r"http://testserver(/(?:join|reset)/[^\s\"]+)", text)[1]


def choose_password(client, link):
    form_url = client.get(link).url
    client.post(form_url, {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD})


def join(client, link, name):
    return client.post(link, {"username": name, "password1": NEW_PASSWORD, "password2": NEW_PASSWORD})


@pytest.fixture
def staff_client(client_of):
    return client_of(User.objects.create_superuser("admin"))


@pytest.fixture
def invitation(staff_client):
    return link_in(staff_client.post("/admin/locator/secretlink/add/", {"note": "for a friend"}).text)


def test_the_local_link_signs_in_an_admin_once(settings):
    settings.LOCAL_SERVER = True
    link, first, second = links.new_sign_in_path(), Client(), Client()
    first.get(link)
    assert first.get("/admin/").status_code == 200
    assert second.get(link).status_code == 403
    assert not signed_in(second)


def test_the_local_link_works_only_under_start(client):
    assert client.get(links.new_sign_in_path()).status_code == 403
    assert not User.objects.exists()


def test_a_new_local_link_ends_the_old_one(settings, client):
    settings.LOCAL_SERVER = True
    old, _ = links.new_sign_in_path(), links.new_sign_in_path()
    assert client.get(old).status_code == 403


def test_the_local_account_never_takes_over_a_namesake():
    namesake = User.objects.create_user("local")
    assert accounts.local_user() == accounts.local_user() != namesake


def test_an_invitation_makes_one_ordinary_account(invitation, client):
    join(client, invitation, "cleo")
    assert signed_in(client)
    assert join(Client(), invitation, "dan").status_code == 404
    assert list(User.objects.filter(is_staff=False).values_list("username", flat=True)) == ["cleo"]


def test_a_mistake_in_the_form_does_not_use_up_the_invitation(invitation, client, user):
    assert "already exists" in join(client, invitation, "ADA").text
    assert join(client, invitation, "cleo").status_code == 302


def test_an_invitation_expires(invitation, client):
    SecretLink.objects.update(expires=timezone.now() - timedelta(seconds=1))
    assert join(client, invitation, "cleo").status_code == 404


def test_an_invitation_is_no_admin_sign_in(invitation, settings, client):
    settings.LOCAL_SERVER = True
    assert client.get(invitation.replace("join/", links.SIGN_IN_PREFIX)).status_code == 403


def test_five_wrong_passwords_lock_out_that_address_only(user, client):
    for _ in range(5):
        sign_in(client, "a guess")
    assert sign_in(client, PASSWORD).status_code == 429
    assert client.post("/admin/login/", {"username": "ada", "password": PASSWORD}).status_code == 429
    assert not signed_in(client)
    sign_in(client, PASSWORD, REMOTE_ADDR="127.0.0.2")
    assert signed_in(client)


def test_changing_the_password_needs_the_old_one_and_signs_out_other_devices(user, client_of):
    here, elsewhere = client_of(user), client_of(user)
    new = {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}
    assert here.post("/account/password/", {"old_password": "a guess", **new}).status_code == 200
    here.post("/account/password/", {"old_password": PASSWORD, **new})
    assert (signed_in(here), signed_in(elsewhere)) == (True, False)


def test_a_password_is_reset_by_email(user, user_client, client, settings, mailoutbox):
    settings.SENDS_EMAIL = True
    user_client.post("/account/email/", {"email": "ada@example.org", "password": PASSWORD})
    client.post("/reset/", {"email": "ada@example.org"})
    link = link_in(mailoutbox[0].body)
    choose_password(client, link)
    assert User.objects.get().check_password(NEW_PASSWORD)
    assert "no longer works" in Client().get(link).text


def test_a_stranger_cannot_flood_an_account_with_reset_mails(user, client, settings, mailoutbox):
    settings.SENDS_EMAIL = True
    User.objects.update(email="ada@example.org")
    answers = {client.post("/reset/", {"email": "ada@example.org"}).url for _ in range(3)}
    assert (len(mailoutbox), answers) == (1, {"/reset/sent/"})
    Account.objects.update(reset_mailed=timezone.now() - timedelta(minutes=11))
    client.post("/reset/", {"email": "ada@example.org"})
    assert len(mailoutbox) == 2


def test_without_email_an_admin_hands_out_the_reset_link(user, staff_client, client):
    assert "sends no email" in client.get("/reset/").text
    page = staff_client.post("/admin/auth/user/", {"action": "make_reset_links", "_selected_action": user.pk})
    choose_password(client, link_in(page.text))
    assert User.objects.get(pk=user.pk).check_password(NEW_PASSWORD)


def test_both_privacy_choices_are_off_until_the_owner_turns_them_on(user, user_client):
    choices = Account.objects.values_list("street_tiles", "research_opt_in")
    assert choices.get() == (False, False)
    user_client.post("/account/", {"street_tiles": "on", "research_opt_in": "on", "quota_mb": 10**6})
    assert choices.get() == (True, True)
    assert Account.objects.get().quota_mb is None
    user_client.post("/account/", {"street_tiles": "on"})
    assert choices.get() == (True, False)


def test_an_admin_can_set_a_quota_but_cannot_opt_someone_in(user, staff_client):
    page = staff_client.get(f"/admin/auth/user/{user.pk}/change/").text
    assert 'name="account-0-quota_mb"' in page
    assert 'name="account-0-research_opt_in"' not in page


def test_the_admins_deletion_page_shows_nothing_of_the_library(user, staff_client):
    Photo.objects.create(owner=user, source_id="1", title="Our front door")
    url = f"/admin/auth/user/{user.pk}/delete/"
    assert "front door" not in staff_client.get(url).text
    staff_client.post(url, {"post": "yes"})
    assert not Photo.objects.exists()


def test_the_quota_counts_files_and_rows(user, settings):
    settings.STORAGE_QUOTA_MB = 1
    (folder := account_folder(user.pk) / "thumbnails").mkdir(parents=True)
    (folder / "a.jpg").write_bytes(bytes(1_000_000))
    Photo.objects.create(owner=user, source_id="1")
    free = 2**20 - 1_000_000 - storage.BYTES_PER_PHOTO
    storage.require_room(user, free)
    with pytest.raises(InputError, match="of your 1 MB"):
        storage.require_room(user, free + 1)
    user.account.quota_mb = 2
    storage.require_room(user, free + 1)


@pytest.mark.parametrize("answers", [{"name": "ada", "password": "a guess"}, {"name": "ben", "password": PASSWORD}])
def test_deleting_the_account_needs_its_name_and_password(user_client, answers):
    user_client.post("/account/delete/", answers)
    assert signed_in(user_client)
