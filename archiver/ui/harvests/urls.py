from django.urls import path

from archiver.ui.harvests import listing, progress, queue, report, steering

urlpatterns = [
    path("harvests/", listing.harvests, name="list"),
    path("harvests/<int:pk>/", progress.progress, name="harvest"),
    path("harvests/<int:pk>/queue/", queue.queue, name="queue"),
    path("harvests/<int:pk>/exclude/", queue.exclude, name="exclude"),
    path("harvests/<int:pk>/changes/", steering.changes, name="changes"),
    path("harvests/<int:pk>/steer/", steering.steer, name="steer"),
    path("harvests/<int:pk>/undo/", steering.undo, name="undo"),
    path("harvests/<int:pk>/limit/", steering.limit, name="limit"),
    path("harvests/<int:pk>/delay/", steering.delay, name="delay"),
    path("harvests/<int:pk>/report/", report.report, name="report"),
]
