// A browser runs no modules in a page that was opened as a file. This is no module, so it can say so.
if (location.protocol === "file:") {
  document.getElementById("status").textContent = "This page needs a web server";
  document.getElementById("caption").textContent =
    "In its folder, run python -m http.server and open http://localhost:8000/.";
}
