import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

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
                ("scope", models.CharField(blank=True, max_length=10, verbose_name="scope")),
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
                ("robots", models.CharField(blank=True, max_length=10, verbose_name="robots.txt")),
                ("render", models.CharField(blank=True, max_length=10, verbose_name="use a browser")),
                ("frequency", models.CharField(blank=True, max_length=50, verbose_name="frequency")),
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
                ("embargo_until", models.DateField(blank=True, null=True, verbose_name="embargo until")),
                ("reading_room_only", models.BooleanField(default=False, verbose_name="reading room only")),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sites",
                        to="sites.knowncollection",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("collection", "url"), name="one_site_for_an_address")
                ],
            },
        ),
    ]
