// Runs in each page before its own scripts. tab.py asks it what the page shows, and has it go on.
(() => {
  if (window !== top) return;
  const SHORT_TIMER = 5000; // milliseconds; a longer one is no part of loading
  const TIMER_CHAIN = 10; // timers that set each other for longer are a clock
  const THIN = 300; // characters
  const SCREENS = 40; // that one scroll passes through
  const PLACEHOLDER =
    /^\W*(?:(?:loading|please wait|(?:正在)?(?:加载|加載|载入|載入|读取|讀取)中?)\W*|.{0,30}(?:loading|fetching|wait|加载|加載|载入|載入).{0,30}(?:…|\.\.\.))$/i;
  const SAYS_MORE = /\b(?:more|older|earlier|show all)\b|更多|全部|展[开開]/i;
  const CONTROLS = "button, a, summary, input[type=button], [role=button], [role=tab], [onclick], div, span";
  const AWAY = "nav, header, footer, dialog, [role=dialog], [aria-haspopup], pre";

  const later = window.setTimeout.bind(window);
  const timers = new Set();
  const listened = new Set();
  let chain = 0;

  const { setTimeout, clearTimeout, fetch, IntersectionObserver } = window;
  window.setTimeout = (work, wait, ...rest) => {
    if (typeof work !== "function") return setTimeout(work, wait, ...rest);
    const place = chain + 1;
    const id = setTimeout(() => {
      timers.delete(id);
      chain = place;
      try { work(...rest); } finally { chain = 0; }
    }, wait);
    if (!(wait > SHORT_TIMER) && place <= TIMER_CHAIN) timers.add(id);
    return id;
  };
  window.clearTimeout = (id) => { timers.delete(id); clearTimeout(id); };
  // Only a beacon needs to outlive its page.
  window.fetch = (resource, options) =>
    options?.keepalive && options.body ? Promise.resolve(new Response()) : fetch(resource, options);
  window.IntersectionObserver = class extends IntersectionObserver {
    observe(element) { listened.add("scroll"); super.observe(element); }
  };
  const { addEventListener } = EventTarget.prototype;
  EventTarget.prototype.addEventListener = function (type, ...rest) {
    listened.add(type);
    return addEventListener.call(this ?? window, type, ...rest);
  };
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    return attachShadow.call(this, { ...options, mode: "open" });
  };
  const listensTo = (type) => listened.has(type) || Boolean(window[`on${type}`]);

  function roots(root = document) {
    const hosts = [...root.querySelectorAll("*")].filter((element) => element.shadowRoot);
    return [root, ...hosts.flatMap((host) => roots(host.shadowRoot))];
  }
  const all = (selector) => roots().flatMap((root) => [...root.querySelectorAll(selector)]);
  const isShown = (element) => element.checkVisibility({ visibilityProperty: true });
  const labelOf = (element) =>
    (element.innerText || element.value || element.ariaLabel || "").trim();

  // Rules that a script inserts are not in the markup. A copy of them goes into a sibling,
  // since a change to the element's own text would take the sheet away from that script.
  const copiesOfStyles = new Map();
  function writeOutStyles() {
    for (const style of document.querySelectorAll("style")) {
      if (style.textContent.trim() || !style.sheet?.cssRules.length) continue;
      if (!copiesOfStyles.has(style)) copiesOfStyles.set(style, style.cloneNode());
      const copy = copiesOfStyles.get(style);
      const text = [...style.sheet.cssRules].map((rule) => rule.cssText).join("\n");
      if (copy.textContent !== text) copy.textContent = text.replaceAll("</", "<\\/");
      if (!copy.isConnected) style.before(copy);
    }
  }

  function lines() {
    const parts = [document.body, ...roots().slice(1).flatMap((root) => [...root.children])];
    const texts = parts.filter((part) => part && isShown(part)).map((part) => part.innerText);
    return texts.join("\n").split("\n").map((line) => line.trim()).filter(Boolean);
  }
  const links = () =>
    all("a[href]").filter((a) => typeof a.href === "string").map((a) => [a.href, labelOf(a)]);

  const everyLink = new Map();
  const everyLine = new Set();
  const pressed = new Set(); // the labels of controls that brought nothing
  const labels = new Set(); // and of all that were pressed
  let candidates = [];
  let kept = null;

  function gather() {
    for (const [url, label] of links()) everyLink.set(url, everyLink.get(url) || label);
    for (const line of lines()) if (!/\d:\d\d:\d\d/.test(line)) everyLine.add(line);
  }

  function isAList(element) {
    const tags = [...element.children].map((child) => child.tagName);
    const alike = tags.filter((tag) => tag === tags[tags.length >> 1] && tag !== "P");
    return alike.length >= 3;
  }

  function followsAList(control) {
    for (let node = control, up = 0; node && up < 3; node = node.parentElement, up++) {
      if (node !== control && labelOf(node).length > labelOf(control).length + 80) {
        return isAList(node) && node.lastElementChild.contains(control);
      }
      let before = node.previousElementSibling;
      for (let back = 0; before && back < 3; before = before.previousElementSibling, back++) {
        if (isAList(before) || [...before.children].some(isAList)) return true;
      }
    }
    return false;
  }

  function isAnEmptyTab(element) {
    const panel = document.getElementById(element.getAttribute("aria-controls"));
    const hasAPanelOfItsOwn = panel?.textContent.trim() && !isShown(panel);
    return element.matches("[role=tab]") && !hasAPanelOfItsOwn;
  }

  function canBePressed(element) {
    const label = labelOf(element);
    if (!label || label.length > 60 || element.disabled || pressed.has(label)) return false;
    if (element.form && element.type !== "button") return false;
    if (element.closest(`${AWAY}, [aria-expanded=true], [aria-selected=true]`) || !isShown(element)) return false;
    const link = element.closest("a[href]") || element.querySelector("a[href]");
    if (link && !/^(?:#!?$|javascript:|$)/.test(link.getAttribute("href"))) return false;
    if (!element.matches("div, span") || element.matches("[role], [onclick]")) return true;
    const hasAHand = (node) => getComputedStyle(node).cursor === "pointer";
    return hasAHand(element) && !hasAHand(element.parentElement ?? document.body);
  }

  function routes() {
    if (!listensTo("hashchange") && !listensTo("popstate")) return [];
    const leadsNowhere = (name) => name && name !== "top" && !/^[/!]/.test(name) &&
      !document.getElementById(name) && !document.getElementsByName(name).length;
    const fragments = all("a[href^='#']").map((a) => [a.getAttribute("href"), labelOf(a)]);
    return fragments.filter(([href]) => {
      try { return leadsNowhere(decodeURIComponent(href.slice(1))); } catch { return false; }
    });
  }

  Object.defineProperty(window, "__dowser", { value: {
    look() {
      const shown = lines();
      const text = shown.join("").replace(/[\d\s]/g, "");
      return {
        size: [text.length, shown.length, all("a[href]").length],
        is_parsed: document.readyState !== "loading",
        is_empty: !shown.length && !all("img, canvas, svg, video, iframe").length,
        is_thin: text.length < THIN,
        says_loading: shown.some((line) => line.length < 80 && PLACEHOLDER.test(line)) ||
          all("[aria-busy=true], [role=progressbar]:not([aria-valuenow])").some(isShown),
        has_timers: timers.size > 0,
      };
    },

    // Keeps the page as it is now, unless it has put other content in the place of what was kept.
    keep() {
      gather();
      const shown = lines();
      const now = new Set(shown);
      const lost = kept ? kept.lines.filter((line) => !now.has(line)).length : 0;
      const is_kept = !kept || lost <= Math.max(2, kept.lines.length / 10);
      if (is_kept) {
        writeOutStyles();
        const root = document.documentElement;
        const start = root.cloneNode(false).outerHTML.replace(/<\/[^<]*>$/, "");
        const html = `<!DOCTYPE html>${start}${root.getHTML({ shadowRoots: roots().slice(1) })}`;
        kept = { html, lines: shown, links: new Set(links().map(([url]) => url)), routes: routes() };
      }
      return { is_kept, lines: everyLine.size, links: everyLink.size };
    },

    result(withRoutes) {
      const others = [...everyLink].filter(([url]) => !kept.links.has(url));
      const isOwn = (line) => !PLACEHOLDER.test(line) && !labels.has(line) && !kept.lines.includes(line);
      const anchors = new Set(everyLink.values());
      const replaced = labels.size ? [...everyLine].filter((line) => isOwn(line) && !anchors.has(line)) : [];
      return { html: kept.html, replaced, links: [...others, ...(withRoutes ? kept.routes : [])] };
    },

    async scroll() {
      const scrolls = (box) => box.scrollHeight > box.clientHeight + 50 && box.clientHeight > 150 &&
        /auto|scroll/.test(getComputedStyle(box).overflowY) && !box.closest(AWAY);
      const boxes = all("div, main, section, ul").filter(scrolls);
      if (!listensTo("scroll") && !boxes.some((box) => box.onscroll)) return false;
      for (const box of [document.scrollingElement, ...boxes]) {
        const step = Math.max(innerHeight * 0.9, (box.scrollHeight - box.scrollTop) / SCREENS);
        const end = box.scrollHeight - box.clientHeight;
        for (let top = box.scrollTop; top < end; top += step) {
          box.scrollTo({ top: top + step, behavior: "instant" });
          await new Promise((done) => later(done, 40));
          for (const [url, label] of links()) everyLink.set(url, everyLink.get(url) || label);
        }
      }
      window.dispatchEvent(new Event("scroll"));
      return true;
    },

    // Gives the labels of the controls that may bring more, the likeliest first.
    controls() {
      const found = all(CONTROLS).filter((e) => e.textContent.length < 200).filter(canBePressed);
      const uses = Object.groupBy(found, labelOf);
      const saysMore = (element) => SAYS_MORE.test(labelOf(element));
      const isOneOfAKind = (element) => uses[labelOf(element)].length <= 2;
      const mayBringMore = (e) => (e.closest("[role=tablist]") ? isAnEmptyTab(e) : saysMore(e) || followsAList(e));
      candidates = found.filter((e) => isOneOfAKind(e) && mayBringMore(e));
      candidates.reverse().sort((a, b) => saysMore(b) - saysMore(a));
      return candidates.map((e) => [labelOf(e), saysMore(e) || isAnEmptyTab(e)]);
    },

    press(place) {
      const control = candidates[place];
      labels.add(labelOf(control));
      if (control.matches("[role=tab]")) pressed.add(labelOf(control));
      control.click();
    },
    passOver(label) { pressed.add(label); },
  } });
})();
