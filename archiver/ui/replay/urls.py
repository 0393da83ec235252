from django.urls import path

from archiver.ui.replay import views

urlpatterns = [
    path("view/", views.view, name="view"),
    path("view/banner/", views.banner, name="banner"),
    path("view/frame/", views.frame, name="frame"),
    path("view/versions/", views.versions, name="versions"),
]
