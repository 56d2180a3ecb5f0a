"""The admin's workbench: trained models, test sets, evaluations and doubts about ground truth.

Rows hold what a list shows. The bulk of each is in its folder, which goes when the row does.
"""

import shutil
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar, Self

from django.apps import AppConfig
from django.conf import settings
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission, User
from django.db import models, transaction
from django.db.models.signals import post_delete, post_migrate, post_save, pre_delete
from django.dispatch import receiver

from locator.models.accounts import Account
from locator.models.jobs import Job
from locator.models.library import Photo

_REVIEWING = ["view_evaluation", "view_dataset", "view_trainedmodel", "add_truthflag", "delete_truthflag"]
_EVALUATING = [*_REVIEWING, "add_evaluation", "delete_evaluation", "add_dataset", "delete_dataset"]
GROUPS = {
    "Reviewers": _REVIEWING,
    "Evaluators": _EVALUATING,
    "Model keepers": [*_EVALUATING, "add_trainedmodel", "change_trainedmodel", "delete_trainedmodel"],
}


class JobProduct(models.Model):
    """Something that a background job builds."""

    FOLDER: ClassVar[str]

    name = models.CharField(max_length=120)
    key = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    created = models.DateTimeField(auto_now_add=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, editable=False, related_name="+")
    summary = models.JSONField(default=dict, editable=False, help_text="Empty until the job is done.")

    class Meta:
        abstract = True
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def folder(self) -> Path:
        return settings.DATA_DIR / self.FOLDER / self.key.hex

    @property
    def ready(self) -> bool:
        return bool(self.summary)

    def discard(self) -> None:
        """Stop the job and remove the files."""
        Job.objects.filter(pk=self.job_id or 0).delete()
        remove_folder(self.folder)


class TrainedModel(JobProduct):
    """Its folder holds the uploaded corpus until training ends. The model itself is in the model store."""

    FOLDER = "corpora"

    builtin = models.BooleanField(default=False, editable=False)
    server_path = models.TextField(blank=True)
    cell_size = models.PositiveIntegerField(null=True, blank=True)
    test_percent = models.PositiveSmallIntegerField(default=0)
    kept_apart = models.ManyToManyField("Dataset", blank=True, related_name="+")
    last_default = models.DateTimeField(null=True, editable=False, help_text="When it last was the default model.")

    class Meta(JobProduct.Meta):
        verbose_name = "model"
        constraints = [
            models.UniqueConstraint(fields=["builtin"], condition=models.Q(builtin=True), name="one_builtin_model")
        ]

    @property
    def store_name(self) -> str:
        return "builtin" if self.builtin else self.key.hex


class Dataset(JobProduct):
    FOLDER = "test-sets"

    class Meta(JobProduct.Meta):
        verbose_name = "test set"


class EvaluationQuerySet(models.QuerySet["Evaluation"]):
    def visible_to(self, user: Any) -> Self:
        """Without those that hold the library of someone else who is not opted in. Superusers are no exception."""
        return self.exclude(accounts__in=User.objects.filter(account__research_opt_in=False).exclude(pk=user.pk))

    def withdraw(self) -> None:
        """Delete all that these evaluations took from people's libraries, and keep a row that says so."""
        for evaluation in self:
            evaluation.discard()
            evaluation.accounts.clear()
            Evaluation.objects.filter(pk=evaluation.pk).update(withdrawn=True, summary={})


class Evaluation(JobProduct):
    class Source(models.TextChoices):
        DATASET = "dataset", "A test set"
        OWN = "own", "My own library"
        OPTED_IN = "opted-in", "The libraries of accounts that opted in"

    FOLDER = "evaluations"

    source = models.CharField("test data", max_length=10, choices=Source)
    dataset = models.ForeignKey(Dataset, models.CASCADE, null=True, blank=True, verbose_name="test set")
    accounts = models.ManyToManyField(User, editable=False, related_name="evaluated_in")
    model = models.ForeignKey(TrainedModel, models.SET_NULL, null=True)
    model_info = models.JSONField(default=dict, editable=False, help_text="Its name, version and size at the time.")
    runs = models.JSONField(editable=False)
    thresholds = models.JSONField(editable=False)
    withdrawn = models.BooleanField(default=False, editable=False)

    objects = EvaluationQuerySet.as_manager()


class TruthFlag(models.Model):
    """A doubt about where a photo was taken. It holds for every evaluation of the same test set or library."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, null=True)
    photo = models.OneToOneField(Photo, models.CASCADE, null=True)
    test_owner = models.TextField(blank=True)
    test_id = models.TextField()
    note = models.TextField()
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    changed = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "test_owner", "test_id"], name="one_flag_per_photo")]

    def __str__(self) -> str:
        return f"Flag {self.pk}"


def remove_folder(folder: Path) -> None:
    """Moved aside first, so that a job still running cannot add a file half-way."""
    with suppress(FileNotFoundError):
        folder.rename(folder.with_suffix(".removed"))
    for removed in folder.parent.glob("*.removed"):
        shutil.rmtree(removed, ignore_errors=True)


def forget_library(user: User) -> None:
    """Call it when `user` deletes photos or posts: evaluations hold copies of them."""
    Evaluation.objects.filter(accounts=user).withdraw()


@receiver(pre_delete, sender=User)
def _forget_deleted_account(instance: User, **_: Any) -> None:
    forget_library(instance)


@receiver(post_save, sender=Account)
def _honour_opt_out(instance: Account, created: bool, **_: Any) -> None:
    if not created and not instance.research_opt_in:
        Evaluation.objects.filter(accounts=instance.pk, source=Evaluation.Source.OPTED_IN).withdraw()


@receiver(post_delete, sender=TrainedModel)
@receiver(post_delete, sender=Dataset)
@receiver(post_delete, sender=Evaluation)
def _discard(instance: JobProduct, **_: Any) -> None:
    transaction.on_commit(instance.discard)


@receiver(post_migrate)
def _create_groups(app_config: AppConfig, using: str, **_: Any) -> None:
    if app_config.label != "locator":
        return
    create_permissions(app_config, verbosity=0, using=using)  # Django's own receiver has not run yet
    for name, codenames in GROUPS.items():
        group, created = Group.objects.using(using).get_or_create(name=name)
        if created:
            group.permissions.set(Permission.objects.using(using).filter(codename__in=codenames))
