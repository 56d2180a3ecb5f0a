"""Users, their quotas, and invitations."""

from collections.abc import Iterable
from typing import Any

from axes.admin import AccessAttemptAdmin  # noqa: F401  (registers the page on which a lock-out is lifted)
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import filesizeformat
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from locator.models.accounts import Account, SecretLink
from locator.services import accounts, links, storage


def _show_links(request: HttpRequest, title: str, lifetime: str, paths: dict[str, str]) -> HttpResponse:
    """On a page of their own: a message would put the secret in a cookie."""
    urls = {label: request.build_absolute_uri(path) for label, path in paths.items()}
    context = {**admin.site.each_context(request), "title": title, "lifetime": lifetime, "urls": urls}
    return TemplateResponse(request, "accounts/admin_links.html", context)


class AccountInline(admin.StackedInline):
    model = Account
    can_delete = False
    fields = ["quota_mb", "space_used", "research_opt_in"]
    readonly_fields = ["space_used", "research_opt_in"]  # consent is the owner's to give

    def space_used(self, account: Account) -> str:
        return filesizeformat(storage.used_bytes(account.user))


admin.site.unregister(User)


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin):
    list_display = ["username", "email", "is_staff", "opted_in", "last_login"]
    list_select_related = ["account"]
    actions = ["make_reset_links"]

    @admin.display(boolean=True, ordering="account__research_opt_in")
    def opted_in(self, user: User) -> bool:
        return user.account.research_opt_in

    def get_inlines(self, request: HttpRequest, obj: User | None = None) -> list[Any]:
        return [AccountInline] if obj else []

    @admin.action(description="Make a password reset link", permissions=["change"])
    def make_reset_links(self, request: HttpRequest, users: QuerySet[User]) -> HttpResponse:
        paths = {}
        for user in users:
            key = urlsafe_base64_encode(str(user.pk).encode())
            token = default_token_generator.make_token(user)
            paths[user.username] = reverse("password_reset_confirm", args=[key, token])
            self.log_change(request, user, "Made a password reset link.")
        return _show_links(request, "Password reset", "three days", paths)

    def get_deleted_objects(self, objs: Iterable[User], request: HttpRequest) -> Any:  # type: ignore[override]
        """Names only: Django would list the title of every photo."""
        names = [f"{user.username}, with everything in their library" for user in objs]
        return names, {"accounts": len(names)}, set(), []

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        accounts.delete_account(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        for user in queryset:
            accounts.delete_account(user)


@admin.register(SecretLink)
class InvitationAdmin(admin.ModelAdmin):
    list_display = ["__str__", "expires"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[SecretLink]:
        return SecretLink.objects.filter(purpose=links.Purpose.INVITATION)

    def has_change_permission(self, request: HttpRequest, obj: SecretLink | None = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.secret = links.issue(obj, links.Purpose.INVITATION)

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: str | None = None) -> HttpResponse:
        lifetime = f"{links.LIFETIME[links.Purpose.INVITATION].days} days"
        return _show_links(request, "Invitation", lifetime, {str(obj): reverse("join", args=[obj.secret])})
