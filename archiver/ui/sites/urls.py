from django.urls import path

from archiver.ui.sites.views import adding, collections, listing, many, site

urlpatterns = [
    path("sites/", listing.listing, name="list"),
    path("sites/add/", adding.add, name="add"),
    path("sites/add/<int:pk>/", adding.preview, name="preview"),
    path("sites/download/", listing.download, name="download"),
    path("sites/change/", many.change, name="change"),
    path("sites/move/", many.move, name="move"),
    path("sites/remove/", many.remove, name="remove"),
    path("sites/<int:pk>/", site.site_page, name="site"),
    path("sites/<int:pk>/edit/", site.edit, name="edit"),
    path("collections/", collections.collections, name="collections"),
    path("collections/new/", collections.name_collection, name="new_collection"),
    path("collections/<int:pk>/rename/", collections.name_collection, name="rename"),
    path("collections/<int:pk>/forget/", collections.forget, name="forget"),
    path("collections/rules/", collections.rules, name="rules"),
    path("collections/rules/<int:pk>/lift/", collections.lift, name="lift"),
]
