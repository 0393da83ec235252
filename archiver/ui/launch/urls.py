from django.urls import path

from archiver.ui.launch import agenda, views

urlpatterns = [
    path("harvests/new/", views.new, name="new"),
    path("harvests/new/sites/", views.sites, name="sites"),
    path("harvests/new/national/", views.national, name="national"),
    path("harvests/new/topic/", views.focused, name="focused"),
    path("harvests/<int:pk>/continue/", views.resume, name="resume"),
    path("harvests/<int:pk>/patch/", views.patch, name="patch"),
    path("harvests/<int:pk>/cancel/", views.cancel, name="cancel"),
    path("harvests/<int:pk>/discard/", views.discard, name="discard"),
    path("schedule/", agenda.schedule, name="schedule"),
]
