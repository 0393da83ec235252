from django.db import migrations, models

import archiver.ui.base.models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Installation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("secret_key", models.TextField(default=archiver.ui.base.models.new_secret, editable=False)),
                ("name", models.CharField(blank=True, max_length=100, verbose_name="name of the archive")),
                (
                    "contact",
                    models.CharField(blank=True, max_length=200, verbose_name="contact for site owners"),
                ),
                (
                    "time_zone",
                    models.CharField(default="Europe/Amsterdam", max_length=64, verbose_name="time zone"),
                ),
                (
                    "reading_room",
                    models.TextField(blank=True, verbose_name="the reading room's network addresses"),
                ),
            ],
        ),
    ]
