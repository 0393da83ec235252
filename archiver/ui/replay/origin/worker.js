// Runs before pywb's service worker, and keeps it and the pages that it makes on this origin.
const POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; form-action 'self'";

// An archived page may ask without cookies, but the archive needs its own.
const browserFetch = self.fetch.bind(self);
self.fetch = (resource, options) => browserFetch(resource, {...options, credentials: "same-origin"});

function confined(response) {
  if (!response.status) return response;
  const headers = new Headers(response.headers);
  headers.append("Content-Security-Policy", POLICY);  // pywb's own allows web sockets to any host
  headers.set("X-DNS-Prefetch-Control", "off");
  return new Response(response.body, {status: response.status, statusText: response.statusText, headers});
}

// A browser shows no PDF in a sandbox, so a page that offers it stands in its place.
function showable(request, response) {
  if (request.mode !== "navigate" || !response.headers.get("Content-Type")?.includes("/pdf")) return response;
  const address = request.url.slice(location.origin.length).replace(/[a-z]{2}_\//, "id_/");
  return fetch(`/_/file?${new URLSearchParams({address})}`);
}

// Runs in each archived page, before pywb's script. A frame of another site keeps only cookies of this kind.
function keepCookies() {
  const {get, set} = Object.getOwnPropertyDescriptor(Document.prototype, "cookie");
  Object.defineProperty(Document.prototype, "cookie", {
    get,
    set(cookie) { set.call(this, `${cookie}; SameSite=None; Secure; Partitioned`); },
  });
}

async function withCookies(request, response) {
  if (request.url !== `${location.origin}/static/wombat.js`) return response;
  return new Response(`(${keepCookies})();\n${await response.text()}`, {headers: {"Content-Type": "text/javascript"}});
}

self.addEventListener("fetch", event => {
  const isOurs = event.request.url.startsWith(`${location.origin}/_/`);
  if (isOurs || event.request.destination === "document") return event.stopImmediatePropagation();
  const respondWith = event.respondWith.bind(event);
  event.respondWith = answer => respondWith(
    Promise.resolve(answer)
      .then(response => showable(event.request, response))
      .then(response => withCookies(event.request, response))
      .then(confined),
  );
});
