from django.urls import path

from archiver.ui.access.downloads import views as downloads
from archiver.ui.access.search import views as search
from archiver.ui.access.takedowns import views as takedowns

urlpatterns = [
    path("search/", search.search, name="search"),
    path("takedowns/", takedowns.entries, name="takedowns"),
    path("takedowns/new/", takedowns.take_down, name="take_down"),
    path("takedowns/entry/", takedowns.entry, name="takedown"),
    path("takedowns/undo/", takedowns.show_again, name="show_again"),
    path("downloads/", downloads.downloads, name="downloads"),
    path("downloads/new/", downloads.new, name="new_download"),
    path("downloads/<int:pk>/file/", downloads.file, name="download"),
    path("downloads/<int:pk>/again/", downloads.again, name="download_again"),
    path("downloads/<int:pk>/remove/", downloads.remove, name="remove_download"),
]
