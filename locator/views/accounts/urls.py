from django.contrib.auth import views as auth
from django.urls import path

from locator.services.jobs import cancel, dismiss, retry
from locator.views.accounts import jobs

urlpatterns = [
    path("account/", auth.PasswordChangeView.as_view(), name="account"),
    path("sign-in/", auth.LoginView.as_view(), name="login"),
    path("sign-out/", auth.LogoutView.as_view(), name="logout"),
    path("jobs/<int:pk>/", jobs.status, name="job"),
    path("jobs/<int:pk>/cancel/", jobs.act, {"action": cancel}, name="job-cancel"),
    path("jobs/<int:pk>/retry/", jobs.act, {"action": retry}, name="job-retry"),
    path("jobs/<int:pk>/dismiss/", jobs.act, {"action": dismiss}, name="job-dismiss"),
]
