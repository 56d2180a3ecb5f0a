import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Digest",
            fields=[
                (
                    "owner",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "edition",
                    models.CharField(help_text="Names the code and the gazetteer that it holds for.", max_length=100),
                ),
                ("periods", models.BinaryField()),
                ("mentions", models.BinaryField()),
                ("tallies", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Photo",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "staged",
                    models.BooleanField(default=False, help_text="Hidden while a job is adding or deleting it."),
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
        ),
        migrations.CreateModel(
            name="SecretLink",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "purpose",
                    models.CharField(
                        choices=[("sign-in", "Sign In"), ("invitation", "Invitation")], editable=False, max_length=12
                    ),
                ),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                (
                    "note",
                    models.CharField(
                        blank=True,
                        help_text="A reminder, seen only by admins.",
                        max_length=200,
                        verbose_name="for whom",
                    ),
                ),
                ("expires", models.DateTimeField(editable=False)),
            ],
            options={
                "verbose_name": "invitation",
            },
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("name", models.CharField(max_length=200, primary_key=True, serialize=False)),
                ("quick_only", models.BooleanField()),
                ("seen", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Workspace",
            fields=[
                (
                    "owner",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "imported",
                    models.UUIDField(default=uuid.uuid4, help_text="Changes when the photos or posts themselves do."),
                ),
                (
                    "generation",
                    models.UUIDField(default=uuid.uuid4, help_text="Changes with them, and with the camera rules."),
                ),
                ("revision", models.BigIntegerField(default=0, help_text="Counts every change, to places too.")),
                (
                    "forgotten",
                    models.BigIntegerField(
                        default=0, help_text="Evidence read before this revision held deleted data."
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Account",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="account",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "research_opt_in",
                    models.BooleanField(default=False, help_text="Staff may see and evaluate this library."),
                ),
                (
                    "street_tiles",
                    models.BooleanField(default=False, help_text="Pages may load street maps and Flickr previews."),
                ),
                (
                    "quota_mb",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Leave empty for this site's default.",
                        null=True,
                        verbose_name="storage quota (MB)",
                    ),
                ),
                ("is_local", models.BooleanField(default=False, editable=False)),
                ("deleting", models.BooleanField(default=False, editable=False)),
                ("reset_mailed", models.DateTimeField(editable=False, null=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("is_local", True)), fields=("is_local",), name="one_local_account"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Action",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("label", models.TextField()),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("owner", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name="CameraRule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("camera", models.TextField(blank=True, help_text="Empty for photos that name no camera.")),
                ("first_day", models.DateField(blank=True, null=True)),
                ("last_day", models.DateField(blank=True, null=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("shift", "Shift its clock"),
                            ("ignore_dates", "Ignore its dates"),
                            ("someone_else", "These are someone else's photos"),
                        ],
                        max_length=12,
                    ),
                ),
                ("shift_minutes", models.BigIntegerField(default=0)),
                (
                    "action",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="rules_added", to="locator.action"
                    ),
                ),
                ("owner", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
                (
                    "removed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="rules_removed",
                        to="locator.action",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "status",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("estimate", "To review"),
                            ("unsure", "Not enough to go on"),
                            ("accepted", "Accepted"),
                            ("confirmed", "Confirmed"),
                            ("geotag", "Geotagged"),
                            ("no_place", "Has no place"),
                            ("waiting", "Not placed yet"),
                        ],
                        max_length=10,
                    ),
                ),
                ("lat", models.FloatField(null=True)),
                ("lon", models.FloatField(null=True)),
                ("radius_km", models.FloatField(null=True)),
                ("place", models.TextField(blank=True)),
                ("action", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="locator.action")),
                ("owner", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
                ("photo", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="locator.photo")),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=40)),
                ("params", models.JSONField(default=dict)),
                ("step", models.CharField(blank=True, max_length=200)),
                ("quick", models.BooleanField(default=False)),
                ("turn", models.CharField(blank=True, max_length=40)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("split", "Running in parts"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("attempt", models.UUIDField(blank=True, null=True)),
                ("worker", models.CharField(blank=True, max_length=200)),
                ("heartbeat", models.DateTimeField(blank=True, null=True)),
                ("interruptions", models.PositiveSmallIntegerField(default=0)),
                ("progress", models.FloatField(default=0)),
                ("parts_end_at", models.FloatField(default=1)),
                ("message", models.CharField(blank=True, max_length=200)),
                ("result", models.JSONField(default=dict)),
                ("error", models.TextField(blank=True)),
                ("dismissed", models.BooleanField(default=False)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("started", models.DateTimeField(blank=True, null=True)),
                ("finished", models.DateTimeField(blank=True, null=True)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="jobs", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="parts",
                        to="locator.job",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Dataset",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=120)),
                ("key", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("summary", models.JSONField(default=dict, editable=False, help_text="Empty until the job is done.")),
                (
                    "job",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="locator.job",
                    ),
                ),
            ],
            options={
                "verbose_name": "test set",
                "ordering": ["-pk"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Post",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "staged",
                    models.BooleanField(default=False, help_text="Hidden while a job is adding or deleting it."),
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
        ),
        migrations.CreateModel(
            name="SavedPlace",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("lat", models.FloatField()),
                ("lon", models.FloatField()),
                ("radius_km", models.FloatField()),
                ("place", models.TextField(blank=True)),
                ("name", models.CharField(max_length=60)),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="TrainedModel",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=120)),
                ("key", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("summary", models.JSONField(default=dict, editable=False, help_text="Empty until the job is done.")),
                ("builtin", models.BooleanField(default=False, editable=False)),
                ("server_path", models.TextField(blank=True)),
                ("cell_size", models.PositiveIntegerField(blank=True, null=True)),
                ("test_percent", models.PositiveSmallIntegerField(default=0)),
                (
                    "last_default",
                    models.DateTimeField(editable=False, help_text="When it last was the default model.", null=True),
                ),
                (
                    "job",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="locator.job",
                    ),
                ),
                ("kept_apart", models.ManyToManyField(blank=True, related_name="+", to="locator.dataset")),
            ],
            options={
                "verbose_name": "model",
                "ordering": ["-pk"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Evaluation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=120)),
                ("key", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("summary", models.JSONField(default=dict, editable=False, help_text="Empty until the job is done.")),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("dataset", "A test set"),
                            ("own", "My own library"),
                            ("opted-in", "The libraries of accounts that opted in"),
                        ],
                        max_length=10,
                        verbose_name="test data",
                    ),
                ),
                (
                    "model_info",
                    models.JSONField(default=dict, editable=False, help_text="Its name, version and size at the time."),
                ),
                ("runs", models.JSONField(editable=False)),
                ("thresholds", models.JSONField(editable=False)),
                ("withdrawn", models.BooleanField(default=False, editable=False)),
                (
                    "accounts",
                    models.ManyToManyField(editable=False, related_name="evaluated_in", to=settings.AUTH_USER_MODEL),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="locator.dataset",
                        verbose_name="test set",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="locator.job",
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, to="locator.trainedmodel"
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="TruthFlag",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("test_owner", models.TextField(blank=True)),
                ("test_id", models.TextField()),
                ("note", models.TextField()),
                ("changed", models.DateTimeField(auto_now=True)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to="locator.dataset"),
                ),
                (
                    "photo",
                    models.OneToOneField(null=True, on_delete=django.db.models.deletion.CASCADE, to="locator.photo"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=255)),
                (
                    "digest",
                    models.CharField(help_text="Recognises the same file when it is given again.", max_length=64),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "state",
                    models.CharField(
                        choices=[("waiting", "Waiting"), ("unconfirmed", "Unconfirmed"), ("done", "Done")],
                        default="waiting",
                        max_length=12,
                    ),
                ),
                ("token", models.CharField(help_text="Names its folders.", max_length=32)),
                ("question", models.TextField(blank=True, help_text="What the owner has to confirm.")),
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
                    "job",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="locator.job"
                    ),
                ),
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
            name="Change",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("revision", models.BigIntegerField()),
                ("photo_ids", models.JSONField()),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("owner", "revision"), name="one_change_per_revision")],
            },
        ),
        migrations.CreateModel(
            name="Estimate",
            fields=[
                ("lat", models.FloatField()),
                ("lon", models.FloatField()),
                ("radius_km", models.FloatField()),
                ("place", models.TextField(blank=True)),
                (
                    "photo",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="locator.photo",
                    ),
                ),
                ("model", models.CharField(max_length=200)),
                ("basis", models.BigIntegerField(help_text="The workspace's revision when the evidence was read.")),
                (
                    "packed_reasons",
                    models.BinaryField(help_text="Compressed JSON: regions, evidence, terms and ignored terms."),
                ),
                ("owner", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddIndex(
            model_name="photo",
            index=models.Index(fields=["owner", "staged", "taken"], name="locator_pho_owner_i_1ac604_idx"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["state"], name="locator_job_state_55edb2_idx"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["owner", "heartbeat"], name="locator_job_owner_i_31b619_idx"),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(
                    ("finished__isnull", True), ("started__isnull", False), models.Q(("turn", ""), _negated=True)
                ),
                fields=("owner", "turn"),
                name="one_job_per_turn",
            ),
        ),
        migrations.AddIndex(
            model_name="post",
            index=models.Index(fields=["owner", "staged", "posted"], name="locator_pos_owner_i_c23f8e_idx"),
        ),
        migrations.AddConstraint(
            model_name="savedplace",
            constraint=models.UniqueConstraint(fields=("owner", "name"), name="one_saved_place_per_name"),
        ),
        migrations.AddConstraint(
            model_name="trainedmodel",
            constraint=models.UniqueConstraint(
                condition=models.Q(("builtin", True)), fields=("builtin",), name="one_builtin_model"
            ),
        ),
        migrations.AddConstraint(
            model_name="truthflag",
            constraint=models.UniqueConstraint(fields=("dataset", "test_owner", "test_id"), name="one_flag_per_photo"),
        ),
        migrations.AddConstraint(
            model_name="upload",
            constraint=models.UniqueConstraint(fields=("owner", "digest"), name="one_upload_per_file"),
        ),
    ]
