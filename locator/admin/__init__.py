"""Importing this package registers the admin pages."""

from django.contrib import admin

from locator.admin import accounts, datasets, evaluations, jobs, models

__all__ = ["accounts", "datasets", "evaluations", "jobs", "models"]

admin.site.site_header = admin.site.site_title = "GeoPlace admin"
admin.site.index_title = "Workbench"
admin.site.enable_nav_sidebar = False  # reports need the width; the header has the links
