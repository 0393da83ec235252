import django.db.models.deletion
from django.db import migrations, models

import archiver.ui.launch.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("harvests", "0001_initial"),
        ("sites", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Launch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField(default=archiver.ui.launch.models.new_name, unique=True)),
                ("crawl", models.TextField()),
                ("spider", models.TextField()),
                ("arguments", models.JSONField(default=dict)),
                ("files", models.JSONField(default=dict)),
                ("settings", models.JSONField(default=dict)),
                ("lane", models.TextField()),
                ("fingerprint", models.TextField(blank=True)),
                ("state_before", models.TextField(blank=True)),
                ("runs_before", models.PositiveIntegerField(default=0)),
                ("stops_before", models.PositiveIntegerField(default=0)),
                ("admitted", models.DateTimeField(null=True)),
                ("is_cancelled", models.BooleanField(default=False)),
                ("is_discarded", models.BooleanField(default=False)),
                ("is_open", models.BooleanField(default=True)),
                (
                    "harvest",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="launches",
                        to="harvests.harvest",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Round",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("frequency", models.TextField()),
                ("since", models.FloatField()),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="sites.knowncollection",
                    ),
                ),
                (
                    "harvest",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="harvests.harvest",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("collection", "frequency"), name="one_round")
                ],
            },
        ),
    ]
