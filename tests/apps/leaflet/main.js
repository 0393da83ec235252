import L from "leaflet";
import "leaflet/dist/leaflet.css";

document.getElementById("app").style = "width: 1200px; height: 700px";
const map = L.map("app").setView([52.1, 5.1], 8);
L.tileLayer("/tegels/{z}/{x}/{y}.png", { attribution: "Eigen tegels" }).addTo(map);
fetch("/api/werken").then(async (response) => {
  for (const { id, title } of await response.json()) {
    L.circleMarker([52.1, 4 + id / 2]).bindTooltip(title, { permanent: true }).addTo(map);
  }
});
