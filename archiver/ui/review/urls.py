from django.urls import path

from archiver.ui.review import inbox, result, screenshots, why

urlpatterns = [
    path("review/", inbox.inbox, name="inbox"),
    path("review/approve/", inbox.approve_passing, name="approve_passing"),
    path("review/<int:pk>/", result.result, name="result"),
    path("review/<int:pk>/fix/", result.fix, name="fix"),
    path("review/<int:pk>/progress/", result.progress, name="progress"),
    path("review/<int:pk>/screenshot/", screenshots.screenshot, name="screenshot"),
    path("why/", why.why, name="why"),
]
