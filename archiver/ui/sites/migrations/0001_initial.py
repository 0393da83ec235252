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
            name="KnownCollection",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                ("path", models.TextField(editable=False, unique=True)),
                ("problem", models.TextField(db_default="", default="", editable=False)),
                ("jobs", models.TextField(db_default="", default="", editable=False)),
                ("has_register", models.BooleanField(db_default=False, default=False, editable=False)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Site",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("url", models.TextField(verbose_name="address")),
                ("bare", models.BooleanField(default=False, editable=False)),
                ("name", models.CharField(blank=True, max_length=200, verbose_name="name")),
                ("category", models.CharField(blank=True, max_length=200, verbose_name="category")),
                ("notes", models.TextField(blank=True, verbose_name="notes")),
                ("metadata", models.JSONField(default=dict, editable=False)),
                (
                    "scope",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("", "The usual: everything in the address's folder"),
                            ("page", "Only this page"),
                            ("prefix", "Everything in the address's folder"),
                            ("host", "The whole site"),
                            ("domain", "The whole site with its subdomains"),
                        ],
                        max_length=10,
                        verbose_name="scope",
                    ),
                ),
                (
                    "max_pages",
                    models.PositiveBigIntegerField(blank=True, null=True, verbose_name="most pages"),
                ),
                (
                    "max_bytes",
                    models.PositiveBigIntegerField(blank=True, null=True, verbose_name="most data"),
                ),
                (
                    "max_depth",
                    models.PositiveIntegerField(
                        blank=True, null=True, verbose_name="most clicks from the address"
                    ),
                ),
                (
                    "extra_hops",
                    models.PositiveIntegerField(
                        blank=True, null=True, verbose_name="clicks beyond the scope"
                    ),
                ),
                ("delay", models.FloatField(blank=True, null=True, verbose_name="seconds between requests")),
                ("exclude", models.TextField(blank=True, verbose_name="leave out")),
                (
                    "not_traps",
                    models.TextField(blank=True, db_default="", default="", verbose_name="not traps"),
                ),
                (
                    "robots",
                    models.CharField(
                        blank=True,
                        choices=[("", "The usual: obey it"), ("obey", "Obey it"), ("ignore", "Ignore it")],
                        max_length=10,
                        verbose_name="robots.txt",
                    ),
                ),
                (
                    "render",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("", "The usual: where a page needs it"),
                            ("auto", "Where a page needs it"),
                            ("always", "For every page"),
                            ("never", "Never"),
                        ],
                        max_length=10,
                        verbose_name="use a browser",
                    ),
                ),
                (
                    "frequency",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("", "Only on request"),
                            ("daily", "Daily"),
                            ("weekly", "Weekly"),
                            ("monthly", "Monthly"),
                            ("quarterly", "Quarterly"),
                            ("biannual", "Twice a year"),
                            ("yearly", "Yearly"),
                        ],
                        max_length=50,
                        verbose_name="frequency",
                    ),
                ),
                (
                    "permission",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("", "Not needed, or not recorded"),
                            ("notified", "The owner was given notice"),
                            ("asked", "Asked, but no answer yet"),
                            ("granted", "Permission given"),
                            ("refused", "Permission refused"),
                        ],
                        max_length=10,
                        verbose_name="permission",
                    ),
                ),
                (
                    "permission_date",
                    models.DateField(blank=True, null=True, verbose_name="date of the notice or answer"),
                ),
                (
                    "permission_note",
                    models.TextField(
                        blank=True, db_default="", default="", verbose_name="note on the permission"
                    ),
                ),
                ("embargo_until", models.DateField(blank=True, null=True, verbose_name="embargo until")),
                ("reading_room_only", models.BooleanField(default=False, verbose_name="reading room only")),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sites",
                        to="sites.knowncollection",
                        verbose_name="collection",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FormerAddress",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("url", models.TextField()),
                ("bare", models.BooleanField()),
                ("scope", models.CharField(max_length=10)),
                (
                    "permission",
                    models.CharField(
                        choices=[
                            ("", "Not needed, or not recorded"),
                            ("notified", "The owner was given notice"),
                            ("asked", "Asked, but no answer yet"),
                            ("granted", "Permission given"),
                            ("refused", "Permission refused"),
                        ],
                        db_default="",
                        default="",
                        max_length=10,
                        verbose_name="permission",
                    ),
                ),
                ("embargo_until", models.DateField(null=True, verbose_name="embargo until")),
                ("reading_room_only", models.BooleanField(default=False, verbose_name="reading room only")),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="former_addresses",
                        to="sites.knowncollection",
                    ),
                ),
                (
                    "site",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="former_addresses",
                        to="sites.site",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("time", models.DateTimeField(auto_now_add=True)),
                ("name", models.TextField()),
                ("reading", models.JSONField()),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to="sites.knowncollection"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="site",
            constraint=models.UniqueConstraint(fields=("collection", "url"), name="one_site_for_an_address"),
        ),
        migrations.AddConstraint(
            model_name="formeraddress",
            constraint=models.UniqueConstraint(
                fields=("site", "collection", "url", "scope"), name="one_former_address"
            ),
        ),
    ]
