from django.urls import path

from archiver.ui.notifications import views

urlpatterns = [
    path("settings/notifications/", views.recipients, name="settings"),
    path("settings/notifications/<int:pk>/test/", views.test, name="test"),
    path("settings/notifications/<int:pk>/remove/", views.remove, name="remove"),
]
