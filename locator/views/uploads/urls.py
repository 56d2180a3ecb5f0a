from django.urls import path

from locator.views.uploads import pages, thumbnails

urlpatterns = [
    path("upload/", pages.upload, name="upload"),
    path("upload/status/", pages.status, name="upload-status"),
    path("upload/sample/", pages.sample, name="upload-sample"),
    path("upload/posts/delete/", pages.delete_posts, name="delete-posts"),
    path("upload/<int:pk>/confirm/", pages.confirm, name="upload-confirm"),
    path("upload/<int:pk>/delete/", pages.delete, name="upload-delete"),
    path("thumbnails/<int:pk>.jpg", thumbnails.thumbnail, name="thumbnail"),
]
