import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=255)),
                ("size", models.BigIntegerField(default=0)),
                (
                    "digest",
                    models.CharField(help_text="Recognises the same file when it is given again.", max_length=64),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("unconfirmed", "Unconfirmed"),
                            ("refused", "Refused"),
                            ("done", "Done"),
                            ("removing", "Removing"),
                        ],
                        default="waiting",
                        max_length=12,
                    ),
                ),
                ("message", models.TextField(blank=True, help_text="Why it was refused or needs confirming.")),
                (
                    "confirmed",
                    models.BooleanField(default=False, help_text="The owner said that the account in it is theirs."),
                ),
                ("is_sample", models.BooleanField(default=False)),
                (
                    "accounts",
                    models.JSONField(default=dict, help_text="For each service, the names and ids of the account."),
                ),
                ("people", models.JSONField(default=list, help_text="Up to two of the owners that its tables name.")),
                ("summary", models.JSONField(default=dict)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="uploads", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="UploadPart",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=12)),
                ("data", models.BinaryField()),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="parts", to="locator.upload"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Photo",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "staged",
                    models.BooleanField(default=False, help_text="Written by an import that has not completed."),
                ),
                ("key", models.TextField(default="", help_text="Ties the row to its records in the uploads.")),
                (
                    "fingerprint",
                    models.BigIntegerField(
                        default=0, help_text="Of the merged record, to find what an import changes."
                    ),
                ),
                (
                    "source",
                    models.CharField(default="", help_text="flickr, twitter, file, table and so on.", max_length=12),
                ),
                ("source_id", models.TextField(default="", help_text="The id in the file that it came from.")),
                ("source_owner", models.TextField(blank=True, default="", help_text="A table's owner column.")),
                ("lat", models.FloatField(blank=True, null=True)),
                ("lon", models.FloatField(blank=True, null=True)),
                ("accuracy_km", models.FloatField(blank=True, null=True)),
                ("home_town", models.TextField(blank=True, default="")),
                (
                    "taken",
                    models.DateTimeField(
                        blank=True, help_text="The camera's wall clock, stored as if it were UTC.", null=True
                    ),
                ),
                ("utc_offset", models.SmallIntegerField(blank=True, null=True)),
                ("date_precision", models.CharField(default="second", max_length=6)),
                ("title", models.TextField(blank=True, default="")),
                ("description", models.TextField(blank=True, default="")),
                ("tags", models.TextField(blank=True, default="", help_text="One a line.")),
                ("albums", models.TextField(blank=True, default="", help_text="One a line.")),
                ("camera", models.TextField(blank=True, default="")),
                ("file_name", models.TextField(blank=True, default="")),
                ("preview_url", models.TextField(blank=True, default="")),
                (
                    "thumbnail",
                    models.CharField(blank=True, default="", help_text="Empty when there is no image.", max_length=80),
                ),
                (
                    "thumbnail_turn",
                    models.SmallIntegerField(default=0, help_text="Degrees clockwise that the file still needs."),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["owner", "staged", "taken"], name="locator_pho_owner_i_1ac604_idx")],
            },
        ),
        migrations.CreateModel(
            name="Post",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "staged",
                    models.BooleanField(default=False, help_text="Written by an import that has not completed."),
                ),
                ("key", models.TextField(default="", help_text="Ties the row to its records in the uploads.")),
                (
                    "fingerprint",
                    models.BigIntegerField(
                        default=0, help_text="Of the merged record, to find what an import changes."
                    ),
                ),
                (
                    "source",
                    models.CharField(default="", help_text="flickr, twitter, file, table and so on.", max_length=12),
                ),
                ("source_id", models.TextField(default="", help_text="The id in the file that it came from.")),
                ("source_owner", models.TextField(blank=True, default="", help_text="A table's owner column.")),
                ("lat", models.FloatField(blank=True, null=True)),
                ("lon", models.FloatField(blank=True, null=True)),
                ("accuracy_km", models.FloatField(blank=True, null=True)),
                ("home_town", models.TextField(blank=True, default="")),
                ("posted", models.DateTimeField(blank=True, null=True)),
                ("day_only", models.BooleanField(default=False)),
                ("text", models.TextField(blank=True, default="")),
                ("repost", models.BooleanField(default=False)),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["owner", "staged", "posted"], name="locator_pos_owner_i_c23f8e_idx")],
            },
        ),
        migrations.AddConstraint(
            model_name="upload",
            constraint=models.UniqueConstraint(fields=("owner", "digest"), name="one_upload_per_file"),
        ),
    ]
