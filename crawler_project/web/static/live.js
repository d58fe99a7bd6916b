// Keeps the overview up with the crawl. It asks less often where an answer takes long.
async function update() {
  const began = performance.now();
  try {
    const answer = document.hidden ? null : await fetch(location.href);
    const page = answer?.ok && new DOMParser().parseFromString(await answer.text(), "text/html");
    const shown = document.getElementById("live");
    const fresh = page && page.getElementById("live");
    if (fresh && fresh.innerHTML !== shown.innerHTML) {
      const focused = shown.contains(document.activeElement) && document.activeElement.href;
      shown.replaceWith(fresh);
      [...fresh.querySelectorAll("a")].find((link) => link.href === focused)?.focus({ preventScroll: true });
    }
  } catch {
    // The server has stopped, and may start again.
  }
  setTimeout(update, 1000 + 4 * (performance.now() - began));
}
setTimeout(update, 1000);
