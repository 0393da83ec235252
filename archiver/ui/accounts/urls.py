from django.urls import path

from archiver.ui.accounts import views

urlpatterns = [
    path("login/", views.login, name="login"),
    path("logout/", views.logout, name="logout"),
    path("welcome/<int:pk>/<token>/", views.welcome, name="welcome"),
]
