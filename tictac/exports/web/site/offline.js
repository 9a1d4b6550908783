// A service worker, with which the site works after one visit, whatever becomes of its host.
// Each visit begins by asking which export the host has, so that it never mixes the files of two.

const { version, files } = { version: "", files: [] }; // The export fills this in.
const { scope } = self.registration;
const PREFIX = `tictac ${scope} `;
const CACHE = PREFIX + version;
const PATIENCE_MS = 2500;

/** Whether the host has the "same" export as the cache, has "changed", or is "down". */
let host = "same";

addEventListener("install", (event) => event.waitUntil(install()));
addEventListener("activate", (event) => event.waitUntil(dropOtherVersions()));
addEventListener("fetch", (event) => {
  const { request } = event;
  const [address] = request.url.split(/[?#]/);
  const name = address === scope ? "index.html" : files.find((each) => scope + each === address);
  if (name && request.method === "GET") event.respondWith(answer(request, name));
});

async function install() {
  const cache = await caches.open(CACHE);
  await cache.addAll(files.map((name) => new Request(name, { cache: "no-cache" })));
  // The folder's address without its last slash is beyond the reach of a service worker. But hosts
  // redirect it for good, and a browser that has once seen them do so needs no host to do it again.
  if (new URL(scope).pathname !== "/") await fromHost(scope.slice(0, -1), "default");
  await self.skipWaiting();
}

async function dropOtherVersions() {
  const stale = (await caches.keys()).filter((key) => key.startsWith(PREFIX) && key !== CACHE);
  await Promise.all(stale.map((key) => caches.delete(key)));
  await self.clients.claim();
}

/** The host's own copy comes first, since its owner may have edited it. */
async function answer(request, name) {
  if (request.mode === "navigate") host = await stateOfHost();
  if (host === "same") {
    const fresh = await fromHost(name);
    if (fresh?.ok) return fresh;
    if (!fresh) host = "down";
  }
  const cached = host !== "changed" && (await caches.match(name, { cacheName: CACHE }));
  return cached ? copyOf(cached) : fetch(request, { cache: "no-cache" });
}

/** A host that no longer has this script has changed too: another site may be in its place. */
async function stateOfHost() {
  const script = await fromHost(location.href);
  if (!script?.ok) return [404, 410].includes(script?.status) ? "changed" : "down";
  return (await script.text()).includes(version) ? "same" : "changed";
}

/** The host's whole answer, or null if it does not come promptly. */
function fromHost(address, cache = "no-cache") {
  return fetch(address, { cache, signal: AbortSignal.timeout(PATIENCE_MS) })
    .then(copyOf)
    .catch(() => null);
}

/** A browser shows no page that was reached by a redirect, as index.html often is, but for a copy. */
const copyOf = async (response) => new Response(await response.blob(), response);
