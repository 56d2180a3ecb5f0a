from django.urls import path

from locator.views.exports import downloads, page

urlpatterns = [
    path("", page.overview, name="export"),
    path("photos/<int:pk>.html", downloads.photo_map, name="export-photo-map"),
    path("<str:file_name>", downloads.download, name="export-download"),
]
