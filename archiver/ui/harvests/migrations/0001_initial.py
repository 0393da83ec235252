import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("sites", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Harvest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("crawl", models.TextField()),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("sites", "Chosen sites"),
                            ("trial", "Trial"),
                            ("national", "National domain"),
                            ("focused", "Topic or event"),
                            ("refresh", "Refresh"),
                            ("imported", "Imported"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting to start"),
                            ("running", "Running"),
                            ("paused", "Paused"),
                            ("stopped", "Stopped"),
                            ("finished", "Finished"),
                            ("failed", "Failed"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("problem", models.TextField(blank=True)),
                ("started", models.DateTimeField(db_index=True)),
                ("ended", models.DateTimeField(null=True)),
                ("urls", models.BigIntegerField(default=0)),
                ("size", models.BigIntegerField(default=0)),
                ("revision", models.TextField(blank=True)),
                ("checked_revision", models.TextField(blank=True)),
                ("verdict", models.CharField(blank=True, max_length=10)),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="harvests",
                        to="sites.knowncollection",
                    ),
                ),
                (
                    "started_by",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "ordering": ["-started"],
            },
        ),
        migrations.CreateModel(
            name="SeedResult",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("seed", models.TextField(blank=True, db_index=True)),
                ("outcome", models.CharField(blank=True, max_length=20)),
                ("finding", models.TextField(blank=True)),
                ("failures", models.JSONField(default=list)),
                ("severity", models.FloatField(default=0)),
                ("urls", models.BigIntegerField(default=0)),
                ("size", models.BigIntegerField(null=True)),
                (
                    "decision",
                    models.CharField(
                        blank=True,
                        choices=[("", "To review"), ("approved", "Approved"), ("rejected", "Rejected")],
                        max_length=10,
                    ),
                ),
                ("note", models.TextField(blank=True, verbose_name="note")),
                ("decided", models.DateTimeField(null=True)),
                (
                    "decided_by",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "harvest",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="results",
                        to="harvests.harvest",
                    ),
                ),
                (
                    "site",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="results",
                        to="sites.site",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="harvest",
            constraint=models.UniqueConstraint(fields=("collection", "crawl"), name="one_row_for_a_crawl"),
        ),
        migrations.AddIndex(
            model_name="seedresult",
            index=models.Index(fields=["decision", "-severity"], name="harvests_se_decisio_6c15b1_idx"),
        ),
        migrations.AddIndex(
            model_name="seedresult",
            index=models.Index(fields=["site", "harvest", "severity"], name="harvests_se_site_id_91b561_idx"),
        ),
        migrations.AddConstraint(
            model_name="seedresult",
            constraint=models.UniqueConstraint(fields=("harvest", "seed"), name="one_result_for_a_seed"),
        ),
    ]
