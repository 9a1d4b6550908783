// Says why the page cannot start. This is no module, so it runs where modules do not. If even this
// script cannot run, the words that index.html begins with stay on show.
{
  const PATIENCE_MS = 20_000;
  const LOADING = "Loading…";
  const $ = (id) => document.getElementById(id);
  const isLoading = () => $("status").textContent === LOADING;
  let said = null;

  const parsed = new Promise((resolve) => {
    document.addEventListener("readystatechange", resolve, { once: true });
  }).then(() => {
    $("status").textContent = LOADING;
    $("caption").textContent = "";
  });

  const say = (text) => {
    said = text;
    $("status").textContent = "The page did not load";
    $("error").firstElementChild.textContent = text;
    $("error").hidden = $("retry").hidden = false;
  };

  /** The first failure stays on show, whatever else arrives. */
  const giveUp = (text) => {
    if (!document.body.dataset.broken) say(text);
    document.body.dataset.broken = true;
  };

  /** A browser does not tell a page why a file failed, so this asks for the main script again. */
  const causeOfFailure = async (address) => {
    if (location.protocol === "file:") {
      return "This page needs a web server. In its folder, run python -m http.server and open http://localhost:8000/.";
    }
    const script = await fetch("main.js").catch(() => null);
    const type = script?.headers.get("Content-Type") ?? "no type";
    if (!script && window.origin === "null") {
      return "In a sandboxed frame, this page needs allow-same-origin, or a host that sends CORS headers.";
    }
    if (script?.ok && !/(java|ecma)script/i.test(type)) {
      return `The host sends scripts as ${type}. It must send .js files as text/javascript.`;
    }
    const name = address.endsWith(".js") ? "the page's scripts" : address.split("/").pop();
    return `Cannot load ${name}: a download failed.`;
  };

  const onError = async ({ target, message, reason }) => {
    await parsed;
    if (target === window) {
      // The error may be a browser extension's, so the page is still free to start.
      if (isLoading()) say(`This browser may be too old for the page. ${message ?? reason}`);
    } else if (target.matches("[data-needed]")) {
      giveUp(await causeOfFailure(target.src ?? target.href));
    }
  };
  addEventListener("error", onError, { capture: true });
  addEventListener("unhandledrejection", onError);
  setTimeout(() => isLoading() && say("The host is slow, or does not answer."), PATIENCE_MS);

  // A browser remembers that a module has failed for as long as the page lives.
  const onClick = (event) => {
    if (event.target !== $("retry") || $("error").firstElementChild.textContent !== said) return;
    event.stopPropagation();
    location.reload();
  };
  addEventListener("click", onClick, { capture: true });
}
