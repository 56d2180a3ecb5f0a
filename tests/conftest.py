import os
import re
import shutil
import threading

import pytest
from django.db import connection
from django.test import Client

from locator.services import jobs
from tests.servers import clean_up_on_sigterm

CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")


def pytest_sessionstart():
    clean_up_on_sigterm()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_skip_in_ci((yield))


def _fail_skip_in_ci(report):
    if report.skipped and os.environ.get("CI") == "true" and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in CI. {report.longrepr[2]}"
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("django_db") or {"db", "transactional_db", "live_server"} & {*item.fixturenames}:
            item.add_marker("database")


@pytest.fixture(autouse=True)
def data_dir(settings, tmp_path_factory):
    """An empty data folder for each test, which commands run as subprocesses use too."""
    settings.DATA_DIR = tmp_path_factory.mktemp("data")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GEOPLACE_DATA", str(settings.DATA_DIR))
        patch.setenv("DATABASE_URL", "")
        yield settings.DATA_DIR


@pytest.fixture
def user(django_user_model):
    return django_user_model.objects.create_user("ada", password="a long walk north")


@pytest.fixture
def other_user(django_user_model):
    return django_user_model.objects.create_user("ben", password="a short ride south")


@pytest.fixture
def client_of():
    def signed_in(user):
        client = Client()
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        return client

    return signed_in


@pytest.fixture
def user_client(client_of, user):
    return client_of(user)


@pytest.fixture
def other_client(client_of, other_user):
    return client_of(other_user)


@pytest.fixture
def run_jobs(db):
    """Call it to run every queued job to its end. An InputError fails its job; any other error is raised."""
    return lambda: jobs.run_pending(raise_bugs=True)


@pytest.fixture
def worker(transactional_db):
    """Runs jobs in the background as they are queued, for browser tests."""
    over = threading.Event()

    def work():
        while not over.wait(0.05):
            jobs.run_pending()
        connection.close()

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    yield
    over.set()
    thread.join()


@pytest.fixture(scope="session")
def browser():
    executable = next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)
    if not executable:
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright keeps an event loop in this thread, which Django takes for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        yield playwright.chromium.launch(executable_path=executable, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def open_page(browser, live_server, client_of, settings):
    """Opens a tab on the live server, signed in as the given user, with Playwright's context options.

    A console error, or a request to another host, fails the test. Clear `page.errors` of those that it expects.
    """
    pages = []

    def open_as(user=None, **options):
        context = browser.new_context(base_url=live_server.url, **options)
        if user:
            session = client_of(user).cookies[settings.SESSION_COOKIE_NAME]
            context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])
        page = context.new_page()
        page.errors = []

        def refuse(route):
            page.errors.append(f"Outside request: {route.request.url}")
            route.abort()

        context.route(re.compile(rf"^https?://(?!{re.escape(live_server.url.removeprefix('http://'))}/)"), refuse)
        page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        pages.append(page)
        return page

    yield open_as
    errors = [error for page in pages for error in page.errors]
    for page in pages:
        page.context.close()
    assert errors == []


@pytest.fixture
def page(open_page, user):
    return open_page(user)
