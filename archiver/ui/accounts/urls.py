from django.urls import path

from archiver.ui.accounts import archive, logins, trail, users

urlpatterns = [
    path("login/", logins.login, name="login"),
    path("logout/", logins.logout, name="logout"),
    path("welcome/<int:pk>/<token>/", logins.welcome, name="welcome"),
    path("account/", logins.account, name="account"),
    path("settings/", archive.settings, name="settings"),
    path("settings/users/", users.users, name="users"),
    path("settings/users/new/", users.invite, name="invite"),
    path("settings/users/<int:pk>/", users.user, name="user"),
    path("settings/users/<int:pk>/link/", users.new_link, name="new_link"),
    path("settings/users/<int:pk>/switch/", users.switch, name="switch"),
    path("settings/audit/", trail.trail, name="trail"),
]
