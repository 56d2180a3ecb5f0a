from django.urls import path

from locator.views.review import cameras, decisions, maps, photo, trips, workspace

urlpatterns = [
    path("", workspace.home, name="home"),
    path("map/", workspace.gallery, {"layout": "map"}, name="map"),
    path("map/clusters/", maps.clusters, name="map-clusters"),
    path("map/cells/", maps.cells, name="map-cells"),
    path("map/towns/", maps.towns, name="map-towns"),
    path("map/streets/", maps.streets, name="map-streets"),
    path("photos/", workspace.gallery, {"layout": "photos"}, name="photos"),
    path("photos/cards/", workspace.more_cards, name="photo-cards"),
    path("photos/range/", workspace.photo_range, name="photo-range"),
    path("photos/decide/", decisions.decide, name="decide"),
    path("photos/estimate/", decisions.estimate_again, name="estimate-again"),
    path("photos/<int:pk>/", photo.detail, name="photo"),
    path("photos/<int:pk>/alternative/", photo.alternative, name="photo-alternative"),
    path("actions/<int:pk>/undo/", decisions.undo, name="undo"),
    path("places/", maps.places, name="places"),
    path("places/<int:pk>/delete/", decisions.forget_place, name="place-delete"),
    path("trips/", trips.travel_timeline, name="trips"),
    path("cameras/", cameras.cameras, name="cameras"),
    path("cameras/rules/<int:pk>/remove/", cameras.remove_rule, name="camera-rule-remove"),
]
