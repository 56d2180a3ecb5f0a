from django.contrib.auth import views as auth
from django.urls import path

from locator.services.jobs import cancel, dismiss, retry
from locator.services.links import SIGN_IN_PREFIX
from locator.views.accounts import account, entry, health, jobs

urlpatterns = [
    path("healthz", health.healthz, name="healthz"),
    path("sign-in/", entry.SignInView.as_view(), name="login"),
    path(f"{SIGN_IN_PREFIX}<str:secret>/", entry.local_sign_in, name="local-sign-in"),
    path("sign-out/", auth.LogoutView.as_view(), name="logout"),
    path("join/<str:secret>/", entry.join, name="join"),
    path("reset/", entry.reset_password, name="password_reset"),
    path(
        "reset/sent/",
        auth.PasswordResetDoneView.as_view(template_name="accounts/reset_sent.html"),
        name="password_reset_done",
    ),
    path(
        "reset/<uidb64>/<token>/",
        auth.PasswordResetConfirmView.as_view(
            template_name="accounts/reset_confirm.html",
            post_reset_login=True,
            post_reset_login_backend=entry.BACKEND,
            success_url="/",
        ),
        name="password_reset_confirm",
    ),
    path("account/", account.overview, name="account"),
    path("account/password/", account.change_password, name="password_change"),
    path("account/email/", account.change_email, name="account-email"),
    path("account/delete/", account.delete, name="account-delete"),
    path("jobs/<int:pk>/", jobs.status, name="job"),
    path("jobs/<int:pk>/cancel/", jobs.act, {"action": cancel}, name="job-cancel"),
    path("jobs/<int:pk>/retry/", jobs.act, {"action": retry}, name="job-retry"),
    path("jobs/<int:pk>/dismiss/", jobs.act, {"action": dismiss}, name="job-dismiss"),
]
