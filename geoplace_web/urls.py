from django.contrib import admin
from django.urls import include, path

import locator.admin  # noqa: F401  (registers the admin pages)

urlpatterns = [
    path("admin/", admin.site.urls),
    path("", include("locator.views.accounts.urls")),
    path("", include("locator.views.uploads.urls")),
    path("", include("locator.views.review.urls")),
    path("export/", include("locator.views.exports.urls")),
]
