// A service worker, with which the site works offline after one visit. The host is always asked
// first, so a new export takes the place of the old one at the next visit.

const { version, files } = { version: "", files: [] }; // The export fills this in.
const PREFIX = `tictac ${self.registration.scope} `;
const CACHE = PREFIX + version;

addEventListener("install", (event) => {
  const requests = ["./", ...files].map((name) => new Request(name, { cache: "no-cache" }));
  event.waitUntil(
    caches
      .open(CACHE)
      .then((cache) => cache.addAll(requests))
      .then(() => self.skipWaiting()),
  );
});

addEventListener("activate", (event) => event.waitUntil(dropOtherVersions()));

async function dropOtherVersions() {
  const stale = (await caches.keys()).filter((key) => key.startsWith(PREFIX) && key !== CACHE);
  await Promise.all(stale.map((key) => caches.delete(key)));
  await self.clients.claim();
}

addEventListener("fetch", (event) => {
  const { request } = event;
  const name = new URL(request.url).pathname.slice(
    new URL(self.registration.scope).pathname.length,
  );
  const isOurs = request.url.startsWith(self.registration.scope) && ["", ...files].includes(name);
  if (request.method !== "GET" || !isOurs) return;
  const cached = async () =>
    (await caches.match(request, { cacheName: CACHE, ignoreSearch: true })) ?? Response.error();
  event.respondWith(fetch(request, { cache: "no-cache" }).catch(cached));
});
