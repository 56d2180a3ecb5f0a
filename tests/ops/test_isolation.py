"""Walks the URL configuration, so that a new address is checked whether or not anyone thought of it."""

import io
import re
import subprocess
import zipfile

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.urls import URLResolver, get_resolver, reverse

from locator.evaluation.runs import parse_run
from locator.models.accounts import Account, account_folder
from locator.models.estimates import Action, CameraRule, SavedPlace
from locator.models.evaluations import Evaluation
from locator.models.library import Photo
from locator.services import housekeeping, importing, shared_models
from locator.services.evaluating import running
from locator.services.exporting.formats import FORMATS

pytestmark = pytest.mark.django_db

OPEN_TO_ALL = {
    "healthz",
    "login",
    "admin:login",
    "local-sign-in",
    "join",
    "password_reset",
    "password_reset_done",
    "password_reset_confirm",
}
# Enough for every page to answer with all that it has.
QUERY = "?view=-90,-180,90,180&zoom=2&offset=0"


def routes(patterns=None, namespace=""):
    """Each address's name and the names of its arguments."""
    for pattern in patterns or get_resolver().url_patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, f"{pattern.namespace}:" if pattern.namespace else namespace)
        elif pattern.name:
            yield namespace + pattern.name, list(pattern.pattern.regex.groupindex)
        else:
            assert namespace == "admin:", f"Give {pattern.pattern} a name, so that it can be checked"


def any_address(name, arguments):
    return reverse(name, kwargs={each: "locator" if each == "app_label" else 1 for each in arguments})


def fill_library(user, client, run_jobs):
    """One of everything that an account can hold. Returns the arguments that address it, by the address's name."""
    upload = importing.load_sample(user)
    run_jobs()
    photo = Photo.objects.of(user).exclude(thumbnail="").exclude(camera="").filter(lat=None).first()
    spot = {"lat": -54.8, "lon": -68.3, "radius_km": 1, "save_as": "Hideaway"}
    client.post("/photos/decide/", {"action": "confirm", "scope": "ids", "ids": photo.pk, **spot})
    client.post("/cameras/", {"camera": photo.camera, "kind": "ignore_dates"})
    run_jobs()
    rows = {
        photo: ["photo", "photo-alternative", "thumbnail", "export-photo-map"],
        upload: ["upload-confirm", "upload-delete"],
        upload.job: ["job", "job-cancel", "job-retry", "job-dismiss"],
        Action.objects.filter(owner=user).first(): ["undo"],
        SavedPlace.objects.get(owner=user): ["place-delete"],
        CameraRule.objects.get(owner=user): ["camera-rule-remove"],
    }
    return {name: {"pk": row.pk} for row, names in rows.items() for name in names}


def answer(client, method, address, data=None):
    """Whatever the request changes is rolled back."""
    with transaction.atomic():
        response = getattr(client, method)(address, data)
        transaction.set_rollback(True)
    return response


def own_pages():
    """The addresses that name no row, and so show what belongs to whoever asks."""
    plain = [reverse(name) for name, arguments in routes() if not arguments and not name.startswith("admin:")]
    return plain + [reverse("export-download", args=[each.file_name]) for each in FORMATS.values()]


def all_seen_by(client):
    seen = {}
    for address in own_pages():
        response = answer(client, "get", address + QUERY)
        content = response.getvalue()
        if zipfile.is_zipfile(io.BytesIO(content)):
            content = " ".join(zipfile.ZipFile(io.BytesIO(content)).namelist()).encode()
        # Without CSRF tokens and the random ids in saved maps.
        seen[address] = (response.status_code, re.sub(rb"[A-Za-z0-9]{64}|[0-9a-f]{32}", b"", content))
    return seen


def all_rows():
    return {model.__name__: list(model.objects.values()) for model in apps.get_app_config("locator").get_models()}


def is_in_sqlite_files(content):
    # Read by another process: closing the file in this one would drop SQLite's locks on it.
    files = [f"{connection.settings_dict['NAME']}{suffix}" for suffix in ("", "-wal")]
    return content in subprocess.run(["cat", *files], capture_output=True).stdout


def test_a_stranger_is_sent_to_sign_in_from_every_address(client):
    for name, arguments in routes():
        for method in ("get", "post") if name not in OPEN_TO_ALL else ():
            response = answer(client, method, any_address(name, arguments))
            assert response.status_code == 302, name
            assert response.url.startswith(("/sign-in/", "/admin/")), name


def test_the_admin_is_closed_to_ordinary_accounts(user_client):
    for name, arguments in routes():
        for method in ("get", "post") if name.startswith("admin:") and name not in OPEN_TO_ALL else ():
            response = answer(user_client, method, any_address(name, arguments))
            assert response.status_code == 302, name
            assert response.url == "/admin/" or response.url.startswith("/admin/login/"), name


def test_no_address_shows_or_changes_one_accounts_data_for_another(user, user_client, client_of, run_jobs):
    # Not even a superuser, on these pages.
    snoop = client_of(User.objects.create_superuser("snoop"))
    seen_by_owner_before, seen_before = all_seen_by(user_client), all_seen_by(snoop)
    owned = fill_library(user, user_client, run_jobs)
    assert all_seen_by(user_client) != seen_by_owner_before
    assert all_seen_by(snoop) == seen_before

    for name, arguments in routes():
        if not arguments or name in OPEN_TO_ALL or name == "export-download" or name.startswith("admin:"):
            continue
        assert name in owned, f"Add a row for {name} to fill_library"
        address = reverse(name, kwargs=owned[name])
        assert min(answer(user_client, method, address).status_code for method in ("get", "post")) < 400, name
        assert {answer(snoop, method, address).status_code for method in ("get", "post")} <= {404, 405}, name

    before = all_rows()
    form = {"action": "no_place", "scope": "ids", "ids": owned["photo"]["pk"], "owner": user.pk, "user": user.pk}
    for address in own_pages():
        if address != reverse("logout"):
            snoop.post(address, form)
    for table, rows in all_rows().items():
        assert [row for row in before[table] if row not in rows and row.get("user_id", user.pk) == user.pk] == []


def test_every_page_forbids_inline_script_and_shared_caching(user_client):
    for address in own_pages():
        response = answer(user_client, "get", address + QUERY)
        assert "script-src 'self';" in response["Content-Security-Policy"] + ";", address
        assert "private" in response["Cache-Control"], address


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("cut_short", [False, True])
def test_deleting_an_account_removes_all_that_derives_from_it(user, user_client, run_jobs, data_dir, cut_short):
    admin = User.objects.create_superuser("admin")
    model = shared_models.builtin()
    before = all_rows()
    fill_library(user, user_client, run_jobs)
    user.uploads.update(is_sample=False)
    user_client.post("/account/", {"research_opt_in": "on"})
    running.start(Evaluation(source="opted-in"), admin, model, [parse_run("paper: method=paper")])
    run_jobs()
    assert list(account_folder(user.pk).rglob("*.jpg"))
    assert Evaluation.objects.get().ready
    assert is_in_sqlite_files(b"Hideaway") == (connection.vendor == "sqlite")

    if cut_short:
        Account.objects.filter(user=user).update(deleting=True)
        housekeeping.tidy()
    else:
        user_client.post("/account/delete/", {"name": "ada", "password": "a long walk north"})

    [evaluation] = (left := all_rows()).pop("Evaluation")
    assert (evaluation["withdrawn"], evaluation["summary"]) == (True, {})
    assert {table for table, rows in left.items() if any(row not in before[table] for row in rows)} == set()
    assert [path for path in data_dir.rglob("*") if path.is_file()] == []
    assert list(User.objects.all()) == [admin]
    assert not is_in_sqlite_files(b"Hideaway")
